"""Compiles a cartridge's translated program for this processor, and loads it."""

import hashlib
import os
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from mario_a3c.machine import compiling
from mario_a3c.nes.blocks import find_blocks
from mario_a3c.nes.compiling import CONSOLE_SOURCES, CacheFile
from mario_a3c.nes.decoding import Program
from mario_a3c.nes.translation import ENTRY, translate
from mario_a3c.nes.trial import visited_locations

_ENGINES: list[Any] = []  # each owns code, which a cartridge may call for as long as Python runs


def _target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple = llvm.get_process_triple()
    if os.name == "nt":
        triple += "-elf"  # there LLVM loads only ELF objects
    # The small code model makes jumps between blocks direct.
    target = llvm.Target.from_triple(triple)
    return target.create_target_machine(opt=1, reloc="pic", codemodel="small", jit=True)


@global_compiler_lock
def _object_code(text: str) -> bytes:
    machine = _target_machine()
    module = llvm.parse_assembly(text, llvm.create_context())
    module.triple = machine.triple
    module.data_layout = str(machine.target_data)
    module.verify()
    passes = llvm.create_new_module_pass_manager()
    passes.add_instruction_combine_pass()
    passes.add_new_gvn_pass()
    passes.add_dead_store_elimination_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    return machine.emit_object(module)


@global_compiler_lock
def _entry_address(object_code: bytes) -> int:
    machine = _target_machine()
    empty = llvm.parse_assembly("")
    empty.triple = machine.triple
    # llvmlite's memory manager keeps code and data together, as the small code model needs.
    engine = llvm.create_mcjit_compiler(empty, machine, use_lmm=True)
    engine.add_object_file(llvm.ObjectFileRef.from_data(object_code))
    engine.finalize_object()
    _ENGINES.append(engine)
    return engine.get_function_address(ENTRY)


def load_native(cartridge: np.ndarray) -> int:
    """Return the address, in this process, of the function that runs this cartridge's blocks."""
    program = Program(cartridge)
    name = f"program-{cartridge['mapper'][0]}-{hashlib.sha256(program.bytes).hexdigest()[:16]}"
    cache = CacheFile(load_native, name, CONSOLE_SOURCES)
    key = (name, llvm.get_process_triple(), llvmlite.__version__)
    object_code = cache.load(key)
    if object_code is None:
        with compiling():
            visited = visited_locations(cartridge) if program.is_banked else []
            object_code = _object_code(translate(program, find_blocks(cartridge, visited)))
        cache.save(key, object_code)
    return _entry_address(object_code)

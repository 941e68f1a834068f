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
from mario_a3c.nes.translation import ENTRY, translate

_ENGINES: list[Any] = []  # each owns code, which a cartridge may call for as long as Python runs


def _target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    # On Windows LLVM loads only ELF objects, which llvmlite sees to for its default code model.
    target = llvm.Target.from_triple(llvm.get_process_triple() + "-elf" * (os.name == "nt"))
    # The small code model makes jumps between blocks direct.
    return target.create_target_machine(opt=1, reloc="pic", codemodel="small", jit=True)


@compiling()
def _object_code(cartridge: np.ndarray, machine: Any) -> bytes:
    module = llvm.parse_assembly(translate(find_blocks(cartridge)), llvm.create_context())
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    passes = llvm.create_new_module_pass_manager()
    passes.add_instruction_combine_pass()
    passes.add_new_gvn_pass()
    passes.add_dead_store_elimination_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    return machine.emit_object(module)


@global_compiler_lock
def load_native(cartridge: np.ndarray) -> int:
    """Return the address, in this process, of the function that runs this cartridge's blocks."""
    machine = _target_machine()
    name = hashlib.sha256(cartridge["program"].tobytes()).hexdigest()[:16]
    cache = CacheFile(_target_machine, f"program-{name}", CONSOLE_SOURCES)
    key = (name, machine.triple, llvmlite.__version__)
    code = cache.load(key)
    if code is None:
        code = _object_code(cartridge, machine)
        cache.save(key, code)
    empty = llvm.parse_assembly("")
    empty.triple = machine.triple
    # llvmlite's memory manager keeps code and data together, as the small code model needs.
    engine = llvm.create_mcjit_compiler(empty, machine, use_lmm=True)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _ENGINES.append(engine)
    return engine.get_function_address(ENTRY)

"""Reads iNES files."""

import functools
import threading
from pathlib import Path
from typing import Any, SupportsIndex

import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.nes.native import load_native
from mario_a3c.nes.opcodes import decode
from mario_a3c.nes.patches import HEADER_SIZE, patched_program
from mario_a3c.nes.regions import is_pal
from mario_a3c.nes.state import CARTRIDGE

_PROGRAM_BANK, _PATTERN_BANK = 0x4000, 0x2000
_VERTICAL_MIRRORING, _BATTERY, _TRAINER, _FOUR_SCREEN = 1, 2, 4, 8

ExtraCode = tuple[tuple[int, bytes], ...]  # 6502 routines, each with its address

_LOADING = threading.Lock()


def parse_cartridge(image: bytes, name: str) -> np.ndarray:
    """Return a one-element CARTRIDGE array to interpret, or say why the console cannot run it."""
    if len(image) < HEADER_SIZE or image[:4] != b"NES\x1a":
        raise InputError(f"{name} is not an iNES ROM")
    program_banks, pattern_banks, flags, more_flags = image[4:8]
    mapper = (more_flags & 0xF0) | (flags >> 4)
    if mapper != 0:
        raise InputError(
            f"{name} uses mapper {mapper}, and the built-in console runs only mapper 0; "
            "use --emulator nes-py"
        )
    extras = flags & (_BATTERY | _TRAINER | _FOUR_SCREEN)
    if extras or program_banks not in (1, 2) or pattern_banks != 1:
        raise InputError(
            f"{name} needs cartridge memory that the built-in console lacks; use --emulator nes-py"
        )
    program_size = program_banks * _PROGRAM_BANK
    body = np.frombuffer(image, np.uint8, offset=HEADER_SIZE)
    if len(body) < program_size + _PATTERN_BANK:
        raise InputError(f"{name} is shorter than its header says")

    cartridge = np.zeros(1, CARTRIDGE)
    cartridge["program"] = np.tile(body[:program_size], 2 // program_banks)
    cartridge["instructions"] = decode(cartridge["program"][0])
    cartridge["patterns"] = body[program_size : program_size + _PATTERN_BANK]
    cartridge["wide_patterns"] = (np.unpackbits(cartridge["patterns"][0]) * 0xFF).view(np.int64)
    cartridge["name_table_bit"] = 10 if flags & _VERTICAL_MIRRORING else 11
    cartridge["is_pal"] = is_pal(image)
    return cartridge


class _Loaded(np.ndarray):
    """It holds an address in this process, so a pickle of it loads the file again."""

    path: Path
    extra_code: ExtraCode

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if hasattr(self, "path"):
            return load_cartridge, (self.path, self.extra_code)
        return np.asarray(self).__reduce_ex__(protocol)  # one of its fields

    def __deepcopy__(self, _: Any) -> Any:
        return self if hasattr(self, "path") else np.array(self)


def load_cartridge(path: Path, extra_code: ExtraCode = ()) -> np.ndarray:
    """Parse a file and translate its program. Consoles share the result."""
    with _LOADING:
        return _load(path.absolute(), extra_code)


@functools.cache
def _load(path: Path, extra_code: ExtraCode) -> np.ndarray:
    cartridge = parse_cartridge(path.read_bytes(), path.name).view(_Loaded)
    cartridge["native"], cartridge.path = load_native(cartridge), path
    cartridge.extra_code = extra_code
    if extra_code:
        # Patches cannot add instructions, so any that they lead to are decoded here. These lie
        # over the ROM's data, which is still read as it was.
        program = patched_program(cartridge["program"][0].data, dict(extra_code))
        cartridge["instructions"] = decode(np.frombuffer(program, np.uint8))
    return cartridge

"""Reads iNES files."""

from pathlib import Path

import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.games.mario.nes.opcodes import decode
from mario_a3c.games.mario.nes.patches import HEADER_SIZE
from mario_a3c.games.mario.nes.state import CARTRIDGE

_PROGRAM_BANK, _PATTERN_BANK = 0x4000, 0x2000
_VERTICAL_MIRRORING, _BATTERY, _TRAINER, _FOUR_SCREEN = 1, 2, 4, 8

_LOADED: dict[Path, np.ndarray] = {}


def parse_cartridge(image: bytes, name: str) -> np.ndarray:
    """Return a one-element CARTRIDGE array, or say why the console cannot run this image."""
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
    cartridge["name_table_bit"] = 10 if flags & _VERTICAL_MIRRORING else 11
    return cartridge


def load_cartridge(path: Path) -> np.ndarray:
    """Consoles share one copy, which keeps it in the processor's cache."""
    path = path.absolute()
    if path not in _LOADED:
        _LOADED.setdefault(path, parse_cartridge(path.read_bytes(), path.name))
    return _LOADED[path]


def path_of(cartridge: np.ndarray) -> Path:
    for path, loaded in list(_LOADED.items()):
        if loaded is cartridge:
            return path
    raise TypeError("a console whose cartridge is not from a file cannot be pickled or copied")

"""Makes a ROM into a cartridge: the one-element CARTRIDGE array that consoles run."""

import functools
import threading
from pathlib import Path
from typing import Any, SupportsIndex

import numpy as np

from mario_a3c.nes import mappers
from mario_a3c.nes.memory_map import PATTERNS_SIZE, PROGRAM_BANK_SIZE, PROGRAM_SIZE, VIDEO_BANK_SIZE
from mario_a3c.nes.native import load_native
from mario_a3c.nes.rom_file import Rom, RomSource, parse_rom, rom_in
from mario_a3c.nes.state import CARTRIDGE

_LOADING = threading.Lock()


def _filled(chip: bytes, least: int) -> np.ndarray:
    """Repeat a ROM up to a power of two, as the unwired address lines of a cartridge would.

    Its last bank stays last, because programs start there.
    """
    size = 1 << (len(chip) - 1).bit_length()
    missing = size - len(chip)
    whole = chip + chip[len(chip) - missing :]
    return np.resize(np.frombuffer(whole, np.uint8), max(size, least))


def interpreted_cartridge(rom: Rom) -> np.ndarray:
    """Return a cartridge with no translation, which is slower to run but is ready at once."""
    cartridge = np.zeros(1, CARTRIDGE)
    cartridge["mapper"] = rom.mapper
    cartridge["is_banked"] = rom.mapper in mappers.WITH_PROGRAM_BANKS
    cartridge["mirroring"] = rom.mirroring
    cartridge["is_pal"] = rom.is_pal
    cartridge["trainer"][0, : len(rom.trainer)] = list(rom.trainer)

    program = _filled(rom.program, PROGRAM_SIZE)
    cartridge["program"][0, : len(program)] = program
    cartridge["last_program_bank"] = len(program) // PROGRAM_BANK_SIZE - 1

    patterns = _filled(rom.patterns or bytes(rom.pattern_ram_size), PATTERNS_SIZE)
    cartridge["patterns"][0, : len(patterns)] = patterns
    cartridge["last_pattern_bank"] = len(patterns) // VIDEO_BANK_SIZE - 1
    cartridge["pattern_ram_size"] = 0 if rom.patterns else len(patterns)

    cartridge["has_four_screens"] = rom.has_four_screens
    own_name_tables = 2 if rom.has_four_screens else 0
    cartridge["video_ram_size"] = cartridge["pattern_ram_size"] + own_name_tables * VIDEO_BANK_SIZE
    return cartridge


def parse_cartridge(image: bytes, name: str) -> np.ndarray:
    """Return a cartridge that is only interpreted, from the bytes of a .nes file."""
    return interpreted_cartridge(parse_rom(image, name))


class _Translated(np.ndarray):
    """It holds an address in this process, so a pickle of it loads the ROM again."""

    source: RomSource  # a view of one of its fields has none

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if hasattr(self, "source"):
            return load_cartridge, (self.source,)
        return np.asarray(self).__reduce_ex__(protocol)

    def __deepcopy__(self, _: Any) -> Any:
        return self if hasattr(self, "source") else np.array(self)


def load_cartridge(source: RomSource) -> np.ndarray:
    """Read a ROM and translate its program. Consoles share the result.

    Raises InputError if the console cannot run it. A ROM's translation is kept on disk.
    """
    rom = rom_in(source)
    with _LOADING:
        return _load(source.absolute() if isinstance(source, Path) else source, rom)


@functools.cache
def _load(source: RomSource, rom: Rom) -> np.ndarray:
    cartridge = interpreted_cartridge(rom).view(_Translated)
    cartridge["native"] = load_native(cartridge)
    cartridge.source = source
    return cartridge

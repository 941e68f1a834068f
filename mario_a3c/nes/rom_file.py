"""Reads a ROM file: iNES or NES 2.0, alone or in a zip. Nothing here needs the compiler."""

import hashlib
import io
import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple

from mario_a3c.errors import InputError
from mario_a3c.nes.memory_map import (
    CARTRIDGE_RAM_SIZE,
    HORIZONTAL_MIRRORING,
    PATTERNS_SIZE,
    PROGRAM_SIZE,
    VERTICAL_MIRRORING,
)

NROM, MMC1, UXROM, CNROM, MMC3 = range(5)  # the mappers that the console has, by their numbers

KB = 1024
LARGEST_PROGRAM = 1024 * KB
LARGEST_PATTERN_ROM = 256 * KB
LARGEST_PATTERN_RAM = 32 * KB
_LARGEST_FILE = 16 * 1024 * KB
# The most program that each mapper can reach.
_PROGRAM_LIMITS = {
    NROM: PROGRAM_SIZE,
    MMC1: 512 * KB,
    UXROM: LARGEST_PROGRAM,
    CNROM: PROGRAM_SIZE,
    MMC3: LARGEST_PROGRAM,
}

HEADER_SIZE = 16
TRAINER_SIZE = 512
_PROGRAM_UNIT = 16 * KB
_PATTERN_UNIT = 8 * KB

# How files begin.
_INES = b"NES\x1a"
_ZIP = b"PK"
_OTHER_FORMATS = {
    b"FDS\x1a": "a Famicom disk",
    b"\x01*NINTENDO-HVC*": "a Famicom disk",
    b"NESM\x1a": "NSF music",
    b"UNIF": "in the UNIF format",
}

# The header's bytes. The last nine mean what is said here only in NES 2.0.
PROGRAM_UNITS = 4
_PATTERN_UNITS = 5
_FLAGS = 6
_MORE_FLAGS = 7
_MAPPER_HIGH = 8
_SIZES_HIGH = 9  # in iNES, 1 here means PAL
_CARTRIDGE_RAM = 10
_PATTERN_RAM = 11
_TIMING = 12

# The bits of _FLAGS, then of _MORE_FLAGS. The upper half of each is part of the mapper's number.
_IS_VERTICAL = 0x01
_HAS_TRAINER = 0x04
_HAS_FOUR_SCREENS = 0x08
_FORMAT_BITS = 0x0C
_NES_2 = 0x08

_PAL = 1
# Few headers say that they are PAL, so such ROMs are also known by the CRC-32 of their contents.
_PAL_CHECKSUMS = {0x9A2DB086}


class Rom(NamedTuple):
    """What is on a cartridge."""

    mapper: int
    program: bytes
    patterns: bytes  # empty if the cartridge has pattern RAM instead
    trainer: bytes  # empty, or what a copier put in cartridge RAM before the game began
    pattern_ram_size: int
    mirroring: int
    has_four_screens: bool  # the cartridge has memory for two more name tables
    is_pal: bool

    @property
    def digest(self) -> str:
        """The SHA-256 of the contents, in hex. A new name, header or zip does not change it."""
        return hashlib.sha256(self.trainer + self.program + self.patterns).hexdigest()


RomSource = Path | Rom  # a file, or what has already been read from one


def rom_in(source: RomSource) -> Rom:
    return source if isinstance(source, Rom) else read_rom(source)


def read_rom(path: Path) -> Rom:
    """Read a ROM, or raise InputError with one line that says why the console cannot run it."""
    if not path.is_file():
        raise InputError(f"{path} is not a file" if path.exists() else f"{path} does not exist")
    try:
        _check_file_size(path.stat().st_size, path.name)
        image = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if image.startswith(_ZIP):
        image = _only_rom_in(image, path.name)
    return parse_rom(image, path.name)


def parse_rom(image: bytes, name: str) -> Rom:
    """Like `read_rom`, for the bytes of a .nes file. `name` is for messages."""
    header = _header_of(image, name)
    mapper = (header[_MAPPER_HIGH] & 0x0F) << 8 | header[_MORE_FLAGS] & 0xF0 | header[_FLAGS] >> 4
    if mapper not in _PROGRAM_LIMITS:
        raise InputError(
            f"{name} uses mapper {mapper}, and the built-in console runs only mappers 0 to 4"
        )
    program_start, patterns_start, end = _layout(header)
    if len(image) < end:
        raise InputError(
            f"{name} is cut short: it has {len(image):,} bytes, and its header says {end:,}"
        )
    program = image[program_start:patterns_start]
    patterns = image[patterns_start:end]
    if not program:
        raise InputError(f"{name} holds no program")
    pattern_ram_size = 0 if patterns else max(PATTERNS_SIZE, _ram_size(header[_PATTERN_RAM]))
    for part, size, limit in (
        ("program", len(program), _PROGRAM_LIMITS[mapper]),
        ("patterns", len(patterns), LARGEST_PATTERN_ROM),
        ("pattern RAM", pattern_ram_size, LARGEST_PATTERN_RAM),
        ("cartridge RAM", _ram_size(header[_CARTRIDGE_RAM]), CARTRIDGE_RAM_SIZE),
    ):
        if size > limit:
            raise InputError(
                f"{name} has {size // KB} KB of {part}, and on mapper {mapper} "
                f"the built-in console takes {limit // KB} KB at most"
            )
    return Rom(
        mapper=mapper,
        program=program,
        patterns=patterns,
        trainer=image[HEADER_SIZE:program_start],
        pattern_ram_size=pattern_ram_size,
        mirroring=VERTICAL_MIRRORING if header[_FLAGS] & _IS_VERTICAL else HORIZONTAL_MIRRORING,
        has_four_screens=bool(header[_FLAGS] & _HAS_FOUR_SCREENS),
        is_pal=header[_TIMING] & 3 == _PAL or zlib.crc32(program + patterns) in _PAL_CHECKSUMS,
    )


def _check_file_size(size: int, name: str) -> None:
    if size > _LARGEST_FILE:
        raise InputError(f"{name} is too large to be an NES ROM: it has {size:,} bytes")


def _only_rom_in(zipped: bytes, name: str) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(zipped)) as archive:
            roms = [entry for entry in archive.infolist() if _is_rom(archive, entry)]
            if len(roms) != 1:
                raise InputError(f"{name} must hold one NES ROM, and it holds {len(roms)}")
            _check_file_size(roms[0].file_size, roms[0].filename)
            return archive.read(roms[0])
    except InputError:
        raise
    except Exception as error:  # each way of compressing has errors of its own
        raise InputError(f"{name} is a zip that cannot be read: {error}") from error


def _is_rom(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bool:
    with archive.open(entry) as file:
        return file.read(len(_INES)) == _INES


def _header_of(image: bytes, name: str) -> bytes:
    """Return the header as NES 2.0 would have it, whichever kind the file has."""
    for start, kind in _OTHER_FORMATS.items():
        if image.startswith(start):
            raise InputError(f"{name} is {kind}, and the built-in console reads only iNES ROMs")
    if not image.startswith(_INES):
        raise InputError(f"{name} is not an NES ROM: it does not begin with an iNES header")
    if len(image) < HEADER_SIZE:
        raise InputError(f"{name} is cut short: it ends inside its header")
    header = image[:HEADER_SIZE]
    format_bits = header[_MORE_FLAGS] & _FORMAT_BITS
    # Junk can look like NES 2.0's mark, but then it gives sizes that the file does not have.
    has_sound_sizes = header[_SIZES_HIGH] == 0 or _layout(header)[-1] <= len(image)
    if format_bits == _NES_2 and has_sound_sizes:
        return header
    cleaned = bytearray(header[:_MORE_FLAGS].ljust(HEADER_SIZE, b"\0"))
    # Old tools signed their work in the last nine bytes, most often with "DiskDude!".
    has_junk = format_bits != 0 or any(header[_TIMING:])
    if not has_junk:
        cleaned[_MORE_FLAGS] = header[_MORE_FLAGS]
        cleaned[_TIMING] = header[_SIZES_HIGH] == _PAL
    return bytes(cleaned)


def _layout(header: bytes) -> tuple[int, int, int]:
    """Return where in the file the program starts, where the patterns start, and where they end."""
    program_start = HEADER_SIZE + (TRAINER_SIZE if header[_FLAGS] & _HAS_TRAINER else 0)
    program_size = _rom_size(header[PROGRAM_UNITS], header[_SIZES_HIGH] & 0x0F, _PROGRAM_UNIT)
    patterns_size = _rom_size(header[_PATTERN_UNITS], header[_SIZES_HIGH] >> 4, _PATTERN_UNIT)
    patterns_start = program_start + program_size
    return program_start, patterns_start, patterns_start + patterns_size


def _rom_size(low: int, high: int, unit: int) -> int:
    if high == 0x0F:  # then `low` is an exponent and a small odd multiplier
        return 2 ** (low >> 2) * (2 * (low & 3) + 1)
    return (high << 8 | low) * unit


def _ram_size(shifts: int) -> int:
    """Each half of the byte gives a size: one for plain RAM, and one for RAM with a battery."""
    return sum(64 << shift for shift in divmod(shifts, 16) if shift)

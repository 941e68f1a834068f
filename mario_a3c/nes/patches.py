"""Writes a caller's bytes over a copy of a cartridge's program."""

from collections.abc import Mapping

from mario_a3c.errors import InputError
from mario_a3c.nes.memory_map import PROGRAM_SIZE, PROGRAM_START
from mario_a3c.nes.rom_file import HEADER_SIZE, PROGRAM_UNITS


def patched_program(program: bytes | memoryview, patches: Mapping[int, bytes]) -> bytearray:
    """Patch the 32 KB that the CPU sees from $8000 on. The keys are CPU addresses."""
    patched = bytearray(program)
    for address, data in patches.items():
        start = address - PROGRAM_START
        if start < 0 or start + len(data) > PROGRAM_SIZE:
            raise InputError(f"a patch of {len(data)} bytes at ${address:04X} is outside the ROM")
        patched[start : start + len(data)] = data
    return patched


def patched_image(image: bytes, patches: Mapping[int, bytes]) -> bytes:
    """Patch a whole iNES file."""
    if patches and image[PROGRAM_UNITS] != 2:
        raise InputError("on nes-py, only a ROM with 32 KB of program can be patched")
    end = HEADER_SIZE + PROGRAM_SIZE
    return image[:HEADER_SIZE] + patched_program(image[HEADER_SIZE:end], patches) + image[end:]

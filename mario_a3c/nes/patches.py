"""Writes a caller's bytes over a copy of a cartridge's program."""

from collections.abc import Mapping

from mario_a3c.errors import InputError

HEADER_SIZE = 16
_PROGRAM_START, _PROGRAM_SIZE = 0x8000, 0x8000
_BANK_COUNT = 4  # the place in the header


def patched_program(program: bytes | memoryview, patches: Mapping[int, bytes]) -> bytearray:
    """`program` is the 32 KB that the CPU sees from $8000 on."""
    patched = bytearray(program)
    for address, data in patches.items():
        start = address - _PROGRAM_START
        if start < 0 or start + len(data) > _PROGRAM_SIZE:
            raise InputError(f"a patch of {len(data)} bytes at ${address:04X} is outside the ROM")
        patched[start : start + len(data)] = data
    return patched


def patched_image(image: bytes, patches: Mapping[int, bytes]) -> bytes:
    """`image` is a whole iNES file."""
    if patches and image[_BANK_COUNT] != 2:
        raise InputError("on nes-py, only a ROM with 32 KB of program can be patched")
    end = HEADER_SIZE + _PROGRAM_SIZE
    return image[:HEADER_SIZE] + patched_program(image[HEADER_SIZE:end], patches) + image[end:]

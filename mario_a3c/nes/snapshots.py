"""Snapshots: all that changes in a console, as a flat array of bytes.

A snapshot holds the machine twice, before and after its last frame, so that the screen can be
drawn again. It holds no address and no part of the ROM, except what the game has copied to RAM.
Its parts, in order:

    the live fields        always
    video RAM              if the cartridge has any
    cartridge RAM          once the game has written to it
"""

import zlib

import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.nes.frame import FRAME_CYCLES
from mario_a3c.nes.memory_map import CARTRIDGE_RAM_SIZE, CARTRIDGE_RAM_START, TRAINER_START
from mario_a3c.nes.ppu import DOTS_PER_CYCLE
from mario_a3c.nes.rom_file import TRAINER_SIZE
from mario_a3c.nes.state import LIVE_SIZE, MACHINE, REGISTERS

_FORMAT = b"NES state 1\n"  # a change to the live fields needs a new number

_LOWEST = np.array([lowest for lowest, _ in REGISTERS.values()])
_SPANS = np.array([highest - lowest for lowest, highest in REGISTERS.values()], np.uint64)
_CLOCKS = [list(REGISTERS).index(name) for name in ("frame_end", "clock", "half_frame_clock")]
_DOTS = list(REGISTERS).index("dots")
_USES_CARTRIDGE_RAM = list(REGISTERS).index("uses_cartridge_ram")
# A device whose clock is far behind would take as long to catch up.
_FURTHEST_APART = 100 * FRAME_CYCLES

_TRAINER = slice(
    TRAINER_START - CARTRIDGE_RAM_START, TRAINER_START - CARTRIDGE_RAM_START + TRAINER_SIZE
)


class Memories:
    """The parts of one machine that its snapshots hold."""

    def __init__(self, state: np.ndarray, cartridge: np.ndarray) -> None:
        video_size = int(cartridge["video_ram_size"][0])
        self._always = [state["before_and_now"][0]]
        if video_size:
            self._always += [state[n][0, :video_size] for n in ("video_ram_before", "video_ram")]
        self._cartridge_ram = [state["cartridge_ram_before"][0], state["cartridge_ram"][0]]
        self._uses_cartridge_ram = state["uses_cartridge_ram"]
        self._least_size = sum(map(len, self._always))
        self._trainer = cartridge["trainer"][0]

    def switch_on(self) -> None:
        """Clear them all, and load any trainer."""
        for memory in self._always + self._cartridge_ram:
            memory[:] = 0
        for memory in self._cartridge_ram:
            memory[_TRAINER] = self._trainer
        self._uses_cartridge_ram[0] = self._trainer.any()

    def save(self) -> np.ndarray:
        if not self._uses_cartridge_ram[0]:
            return np.concatenate(self._always)
        snapshot = np.concatenate(self._always + self._cartridge_ram)
        # A trainer is part of the ROM, so only what differs from it is kept.
        snapshot[self._least_size :].reshape(2, -1)[:, _TRAINER] ^= self._trainer
        return snapshot

    def load(self, snapshot: np.ndarray) -> None:
        """Raise InputError, and change nothing, unless the snapshot is safe to run."""
        has_cartridge_ram = self._check(snapshot)
        if not has_cartridge_ram and self._uses_cartridge_ram[0]:
            for memory in self._cartridge_ram:
                memory[:] = 0
        start = 0
        for memory in self._always + self._cartridge_ram if has_cartridge_ram else self._always:
            memory[:] = snapshot[start : start + len(memory)]
            start += len(memory)
        if has_cartridge_ram:
            for memory in self._cartridge_ram:
                memory[_TRAINER] ^= self._trainer

    def _check(self, snapshot: np.ndarray) -> bool:
        """Return whether it holds cartridge RAM."""
        is_bytes = isinstance(snapshot, np.ndarray) and snapshot.dtype == np.uint8
        shapes = [(self._least_size,), (self._least_size + 2 * CARTRIDGE_RAM_SIZE,)]
        if not is_bytes or snapshot.shape not in shapes:
            raise InputError("the saved state is not one of this ROM's on the built-in console")
        has_cartridge_ram = len(snapshot) > self._least_size
        live = np.ascontiguousarray(snapshot[: 2 * LIVE_SIZE])
        registers = live.view(np.int64).reshape(2, -1)[:, : len(REGISTERS)]
        # As an unsigned number, one that is below its range is far above it.
        is_out_of_range = ((registers - _LOWEST).view(np.uint64) > _SPANS).any()
        before, now = registers.tolist()
        is_sound = _clocks_agree(before) and _clocks_agree(now)
        if is_out_of_range or not is_sound or now[_USES_CARTRIDGE_RAM] != has_cartridge_ram:
            raise InputError("the saved state is damaged")
        return has_cartridge_ram


def _clocks_agree(registers: list[int]) -> bool:
    clocks = [registers[index] for index in _CLOCKS] + [registers[_DOTS] // DOTS_PER_CYCLE]
    return max(clocks) - min(clocks) <= _FURTHEST_APART


def to_bytes(snapshot: np.ndarray) -> bytes:
    """Return a snapshot compressed, with its format and a checksum, to keep in memory or a file."""
    return _FORMAT + zlib.compress(snapshot.tobytes(), level=1)


def from_bytes(data: bytes) -> np.ndarray:
    """Return the snapshot that `to_bytes` was given, or raise InputError."""
    if not data.startswith(_FORMAT):
        raise InputError("the saved state is not in a format that this console reads")
    decompressor = zlib.decompressobj()
    try:
        # No snapshot is as long as a whole machine.
        snapshot = decompressor.decompress(data[len(_FORMAT) :], MACHINE.itemsize)
    except zlib.error as error:
        raise InputError("the saved state is damaged") from error
    if not decompressor.eof:
        raise InputError("the saved state is damaged")
    return np.frombuffer(snapshot, np.uint8)

"""The audio unit's fifth channel, which plays sampled sounds from ROM, one bit at a time."""

from collections.abc import Callable

from mario_a3c.nes import audio_registers as registers
from mario_a3c.nes.memory_map import PROGRAM_START
from mario_a3c.nes.regions import Region

_FIRST_SAMPLE = 0xC000
_HIGHEST_LEVEL = 127


class SampleChannel:
    """Each bit moves the output's level up or down by 2. Times are shares of a frame."""

    def __init__(self, region: Region, read_rom: Callable[[int], int]) -> None:
        self._region = region
        self._read_rom = read_rom
        self.level = 0
        self._control = 0
        self._first_address = _FIRST_SAMPLE
        self._length = 1
        self._address = _FIRST_SAMPLE
        self._bytes_left = 0
        self._bits: list[int] = []  # the rest of the current byte, with the next bit last
        self._next_bit_at = 0.0

    def write(self, address: int, value: int) -> None:
        if address == registers.SAMPLE_CONTROL:
            self._control = value
        elif address == registers.OUTPUT_LEVEL:
            self.level = value & _HIGHEST_LEVEL
        elif address == registers.SAMPLE_ADDRESS:
            self._first_address = _FIRST_SAMPLE + 64 * value
        elif address == registers.SAMPLE_LENGTH:
            self._length = 16 * value + 1

    def enable(self, is_enabled: bool) -> None:
        if not is_enabled:
            self._bytes_left = 0
        elif not self._bytes_left:
            self._restart()

    def _restart(self) -> None:
        self._address = self._first_address
        self._bytes_left = self._length

    def run(self, until: float) -> list[tuple[float, int]]:
        """Play the bits before a time. Return each level that has ended, after its end's time."""
        period = self._region.sample_periods[self._control & registers.SAMPLE_RATE_BITS]
        bit_time = period * self._region.frames_per_second / self._region.cycles_per_second
        ended = []
        while self._next_bit_at < until and (self._bits or self._bytes_left):
            ended.append((self._next_bit_at, self.level))
            moved = self.level + (2 if self._next_bit() else -2)
            if 0 <= moved <= _HIGHEST_LEVEL:
                self.level = moved
            self._next_bit_at += bit_time
        self._next_bit_at = max(self._next_bit_at, until)
        return ended

    def _next_bit(self) -> int:
        if not self._bits:
            byte = self._read_rom(self._address)
            self._bits = [byte >> bit & 1 for bit in reversed(range(8))]
            self._address = (self._address + 1) & 0xFFFF | PROGRAM_START
            self._bytes_left -= 1
            if not self._bytes_left and self._control & registers.SAMPLE_LOOPS:
                self._restart()
        return self._bits.pop()

    def end_frame(self) -> None:
        self._next_bit_at -= 1

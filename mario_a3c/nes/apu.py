"""The audio unit's logic: it turns a frame's writes to its registers into notes.

Nothing here reaches the CPU, so it runs only for a listener. `synthesiser` makes the notes heard.
"""

from collections.abc import Iterable

import numpy as np

from mario_a3c.nes.regions import Region

# From $4000, each channel has these four registers.
CONTROL, SWEEP, PERIOD_LOW, PERIOD_HIGH = range(4)
FIRST_REGISTER, OUTPUT_LEVEL, ENABLE, SEQUENCER = 0x4000, 0x4011, 0x4015, 0x4017
HALT, CONSTANT_VOLUME, TRIANGLE_HALT = 0x20, 0x10, 0x80  # in CONTROL
SWEEP_ENABLED, SWEEP_NEGATED = 0x80, 0x08
SHORT_NOISE = 0x80  # in the noise's PERIOD_LOW
FIVE_STEPS = 0x80  # in SEQUENCER

# In half frames, by the top five bits of PERIOD_HIGH.
_LENGTHS = (
    *(10, 254, 20, 2, 40, 4, 80, 6, 160, 8, 60, 10, 14, 12, 26, 14),
    *(12, 16, 24, 18, 48, 20, 96, 22, 192, 24, 72, 26, 16, 28, 32, 30),
)
_SHORTEST_PULSE, _LONGEST_PULSE, _FULL_VOLUME = 8, 0x7FF, 15

# What each step of the sequencer clocks. A half frame is a quarter frame too.
_NOTHING, _QUARTER_FRAME, _HALF_FRAME = range(3)
_FOUR_STEPS = (_QUARTER_FRAME, _HALF_FRAME, _QUARTER_FRAME, _HALF_FRAME)
_FIVE_STEPS = (_QUARTER_FRAME, _HALF_FRAME, _QUARTER_FRAME, _NOTHING, _HALF_FRAME)

# Waveforms 0 to 3 are the pulse's duties.
TRIANGLE_WAVE, LONG_NOISE_WAVE, SHORT_NOISE_WAVE = 4, 5, 6
TONE = np.dtype([("wave", np.intp), ("steps_per_second", float), ("volume", float)])
# A frame's sound is an array of these, one for each stretch in which nothing changes.
NOTES = np.dtype(
    [
        ("until", float),  # as a share of the frame
        ("tones", TONE, 4),  # pulse 1, pulse 2, triangle, noise
        ("level", float),  # of the sample channel, which Mario sets to soften the last two
    ]
)
Tone = tuple[int, float, int]


class _Channel:
    """The length counter and the envelope."""

    halt_bit = HALT

    def __init__(self, region: Region) -> None:
        self.region = region
        self.control = self.period = self.length = 0
        self._is_enabled = self._restarts = False
        self._decay = self._decay_wait = 0

    def enable(self, is_enabled: bool) -> None:
        self._is_enabled = is_enabled
        if not is_enabled:
            self.length = 0

    def write(self, register: int, value: int) -> None:
        if register == CONTROL:
            self.control = value
        elif register == PERIOD_LOW:
            self.period = self.period & 0x700 | value
        elif register == PERIOD_HIGH:
            self.period = (value & 7) << 8 | self.period & 0xFF
            self.length = _LENGTHS[value >> 3] if self._is_enabled else 0
            self._restarts = True

    def quarter_frame(self) -> None:
        if self._restarts:
            self._restarts, self._decay, self._decay_wait = False, _FULL_VOLUME, self.control & 15
        elif self._decay_wait:
            self._decay_wait -= 1
        else:
            self._decay_wait = self.control & 15
            if self._decay:
                self._decay -= 1
            elif self.control & HALT:  # which also loops the envelope
                self._decay = _FULL_VOLUME

    def half_frame(self) -> None:
        if self.length and not self.control & self.halt_bit:
            self.length -= 1

    @property
    def volume(self) -> int:
        if not self.length:
            return 0
        return self.control & 15 if self.control & CONSTANT_VOLUME else self._decay

    def tone(self) -> Tone:
        raise NotImplementedError


class _Pulse(_Channel):
    def __init__(self, region: Region, borrow: int) -> None:
        super().__init__(region)
        self._borrow = borrow  # a negated sweep takes one more from the first pulse's period
        self._sweep = self._sweep_wait = 0
        self._reloads_sweep = False

    def write(self, register: int, value: int) -> None:
        super().write(register, value)
        if register == SWEEP:
            self._sweep, self._reloads_sweep = value, True

    def _target(self) -> int:
        change = self.period >> (self._sweep & 7)
        return self.period + (-change - self._borrow if self._sweep & SWEEP_NEGATED else change)

    def _is_muted(self) -> bool:
        # A target that is out of range mutes the pulse even while the sweep is off.
        return self.period < _SHORTEST_PULSE or self._target() > _LONGEST_PULSE

    def half_frame(self) -> None:
        super().half_frame()
        is_sweeping = self._sweep & SWEEP_ENABLED and self._sweep & 7
        if is_sweeping and not self._sweep_wait and not self._is_muted():
            self.period = self._target()
        if self._reloads_sweep or not self._sweep_wait:
            self._sweep_wait, self._reloads_sweep = self._sweep >> 4 & 7, False
        else:
            self._sweep_wait -= 1

    def tone(self) -> Tone:
        rate = self.region.cycles_per_second / (2 * (self.period + 1))
        return self.control >> 6, rate, 0 if self._is_muted() else self.volume


class _Triangle(_Channel):
    """It has no volume. In place of the envelope is a second, finer length: the linear counter."""

    halt_bit = TRIANGLE_HALT
    _linear = 0

    def quarter_frame(self) -> None:
        self._linear = self.control & 0x7F if self._restarts else max(0, self._linear - 1)
        if not self.control & TRIANGLE_HALT:
            self._restarts = False

    def tone(self) -> Tone:
        # Stopped, it holds its level. The two shortest periods are above hearing, so they stop too.
        is_running = self.length and self._linear and self.period > 1
        rate = self.region.cycles_per_second / (self.period + 1) if is_running else 0.0
        return TRIANGLE_WAVE, rate, 1


class _Noise(_Channel):
    def tone(self) -> Tone:
        wave = SHORT_NOISE_WAVE if self.period & SHORT_NOISE else LONG_NOISE_WAVE
        period = self.region.noise_periods[self.period & 15]
        return wave, self.region.cycles_per_second / period, self.volume


class AudioUnit:
    def __init__(self, region: Region) -> None:
        self._channels = [_Pulse(region, 1), _Pulse(region, 0), _Triangle(region), _Noise(region)]
        self._level = 0
        self._steps: tuple[int, ...] = _FOUR_STEPS
        self._step_frames = (
            region.sequencer_step * region.frames_per_second / region.cycles_per_second
        )
        self._step, self._next_step_at = 0, self._step_frames

    def play(self, writes: Iterable[tuple[float, int, int]]) -> np.ndarray:
        """Return one frame's NOTES. A write is a time from 0 to 1, an address and a value."""
        notes = []
        for time, address, value in [*writes, (1.0, 0, 0)]:
            while self._next_step_at < time:
                notes.append(self._notes_until(self._next_step_at))
                self._clock(self._steps[self._step])
                self._step = (self._step + 1) % len(self._steps)
                self._next_step_at += self._step_frames
            notes.append(self._notes_until(time))
            self._write(time, address, value)
        self._next_step_at -= 1
        return np.array(notes, NOTES)

    def _notes_until(self, time: float) -> tuple[float, list[Tone], int]:
        return time, [channel.tone() for channel in self._channels], self._level

    def _write(self, time: float, address: int, value: int) -> None:
        channel, register = divmod(address - FIRST_REGISTER, 4)
        if 0 <= channel < len(self._channels):
            self._channels[channel].write(register, value)
        elif address == OUTPUT_LEVEL:
            self._level = value & 0x7F
        elif address == ENABLE:
            for bit, each in enumerate(self._channels):
                each.enable(bool(value >> bit & 1))
        elif address == SEQUENCER:
            self._steps = _FIVE_STEPS if value & FIVE_STEPS else _FOUR_STEPS
            self._step, self._next_step_at = 0, time + self._step_frames
            # Mario writes this on every frame, to keep the sequencer in step with the picture.
            if value & FIVE_STEPS:
                self._clock(_HALF_FRAME)

    def _clock(self, beat: int) -> None:
        for channel in self._channels:
            if beat >= _QUARTER_FRAME:
                channel.quarter_frame()
            if beat == _HALF_FRAME:
                channel.half_frame()

"""The audio unit's logic: it turns a frame's writes to its registers into notes.

Nothing here reaches the CPU, so it runs only for a listener. `synthesiser` makes the notes heard.
"""

from collections.abc import Callable, Iterable

import numpy as np

from mario_a3c.nes import audio_registers as registers
from mario_a3c.nes.memory_map import AUDIO_START
from mario_a3c.nes.regions import Region
from mario_a3c.nes.sample_channel import SampleChannel

# A pulse is mute outside these periods.
_SHORTEST_PULSE = 8
_LONGEST_PULSE = 0x7FF
_FULL_VOLUME = 15

# What each step of the sequencer clocks. A half frame is a quarter frame too.
_NOTHING, _QUARTER_FRAME, _HALF_FRAME = range(3)
_FOUR_STEPS = (_QUARTER_FRAME, _HALF_FRAME, _QUARTER_FRAME, _HALF_FRAME)
_FIVE_STEPS = (_QUARTER_FRAME, _HALF_FRAME, _QUARTER_FRAME, _NOTHING, _HALF_FRAME)

# Waveforms 0 to 3 are the pulse's duties.
TRIANGLE_WAVE, LONG_NOISE_WAVE, SHORT_NOISE_WAVE = range(4, 7)
TONE = np.dtype([("wave", np.intp), ("steps_per_second", float), ("volume", float)])
# A frame's sound is an array of these, one for each stretch in which nothing changes.
NOTES = np.dtype(
    [
        ("until", float),  # as a share of the frame
        ("tones", TONE, 4),  # pulse 1, pulse 2, triangle, noise
        ("level", float),  # of the sample channel
    ]
)
Tone = tuple[int, float, int]
_Notes = tuple[float, list[Tone], int]


class _Channel:
    """What the four channels share: a length counter, and an envelope that fades the volume."""

    halt_bit = registers.HALT

    def __init__(self, region: Region) -> None:
        self.region = region
        self.control = 0
        self.period = 0
        self.length = 0
        self._is_enabled = False
        self._restarts = False
        self._decay = 0
        self._decay_wait = 0

    def enable(self, is_enabled: bool) -> None:
        self._is_enabled = is_enabled
        if not is_enabled:
            self.length = 0

    def write(self, register: int, value: int) -> None:
        if register == registers.CONTROL:
            self.control = value
        elif register == registers.PERIOD_LOW:
            self.period = self.period & 0x700 | value
        elif register == registers.PERIOD_HIGH:
            self.period = (value & 7) << 8 | self.period & 0xFF
            self.length = registers.NOTE_LENGTHS[value >> 3] if self._is_enabled else 0
            self._restarts = True

    def quarter_frame(self) -> None:
        if self._decay_wait and not self._restarts:
            self._decay_wait -= 1
            return
        self._decay_wait = self.control & registers.VOLUME_BITS
        loops = self.control & registers.HALT  # the bit has both meanings
        if self._restarts or (loops and not self._decay):
            self._decay = _FULL_VOLUME
        elif self._decay:
            self._decay -= 1
        self._restarts = False

    def half_frame(self) -> None:
        if self.length and not self.control & self.halt_bit:
            self.length -= 1

    @property
    def volume(self) -> int:
        if not self.length:
            return 0
        if self.control & registers.CONSTANT_VOLUME:
            return self.control & registers.VOLUME_BITS
        return self._decay

    def tone(self) -> Tone:
        raise NotImplementedError


class _Pulse(_Channel):
    """It adds a sweep, which slides the pitch."""

    def __init__(self, region: Region, borrow: int) -> None:
        super().__init__(region)
        self._borrow = borrow  # a negated sweep takes one more from the first pulse's period
        self._sweep = 0
        self._sweep_wait = 0
        self._reloads_sweep = False

    def write(self, register: int, value: int) -> None:
        super().write(register, value)
        if register == registers.SWEEP:
            self._sweep = value
            self._reloads_sweep = True

    def _target(self) -> int:
        change = self.period >> (self._sweep & registers.SWEEP_SHIFT_BITS)
        if self._sweep & registers.SWEEP_NEGATED:
            return self.period - change - self._borrow
        return self.period + change

    def _is_muted(self) -> bool:
        # A target that is out of range mutes the pulse even while the sweep is off.
        return self.period < _SHORTEST_PULSE or self._target() > _LONGEST_PULSE

    def half_frame(self) -> None:
        super().half_frame()
        is_enabled = self._sweep & registers.SWEEP_ENABLED
        is_sweeping = is_enabled and self._sweep & registers.SWEEP_SHIFT_BITS
        if is_sweeping and not self._sweep_wait and not self._is_muted():
            self.period = self._target()
        if self._reloads_sweep or not self._sweep_wait:
            self._sweep_wait = (self._sweep & registers.SWEEP_WAIT_BITS) >> 4
            self._reloads_sweep = False
        else:
            self._sweep_wait -= 1

    def tone(self) -> Tone:
        duty = self.control >> 6
        rate = self.region.cycles_per_second / (2 * (self.period + 1))
        return duty, rate, 0 if self._is_muted() else self.volume


class _Triangle(_Channel):
    """It has no volume. In place of the envelope is a second, finer length: the linear counter."""

    halt_bit = registers.TRIANGLE_HALT
    _linear = 0

    def quarter_frame(self) -> None:
        if self._restarts:
            self._linear = self.control & ~registers.TRIANGLE_HALT
        elif self._linear:
            self._linear -= 1
        if not self.control & registers.TRIANGLE_HALT:
            self._restarts = False

    def tone(self) -> Tone:
        # Stopped, it holds its level. The two shortest periods are above hearing, so they stop too.
        is_running = self.length and self._linear and self.period > 1
        rate = self.region.cycles_per_second / (self.period + 1) if is_running else 0.0
        return TRIANGLE_WAVE, rate, 1


class _Noise(_Channel):
    def tone(self) -> Tone:
        wave = SHORT_NOISE_WAVE if self.period & registers.SHORT_NOISE else LONG_NOISE_WAVE
        period = self.region.noise_periods[self.period & 15]
        return wave, self.region.cycles_per_second / period, self.volume


class AudioUnit:
    """`read_rom` gives the byte at a CPU address, for sampled sounds."""

    def __init__(self, region: Region, read_rom: Callable[[int], int]) -> None:
        self._channels = [_Pulse(region, 1), _Pulse(region, 0), _Triangle(region), _Noise(region)]
        self._samples = SampleChannel(region, read_rom)
        self._steps: tuple[int, ...] = _FOUR_STEPS
        self._step_frames = (
            region.sequencer_step * region.frames_per_second / region.cycles_per_second
        )
        self._step = 0
        self._next_step_at = self._step_frames

    def play(self, writes: Iterable[tuple[float, int, int]]) -> np.ndarray:
        """Return one frame's NOTES. A write is a time from 0 to 1, an address and a value."""
        notes = []
        for time, address, value in writes:
            notes += self._run(time)
            self._write(time, address, value)
        notes += self._run(1.0)
        self._next_step_at -= 1
        self._samples.end_frame()
        return np.array(notes, NOTES)

    def _run(self, until: float) -> list[_Notes]:
        notes = []
        while self._next_step_at < until:
            notes += self._hold_tones(self._next_step_at)
            self._clock(self._steps[self._step])
            self._step = (self._step + 1) % len(self._steps)
            self._next_step_at += self._step_frames
        return notes + self._hold_tones(until)

    def _hold_tones(self, until: float) -> list[_Notes]:
        tones = [channel.tone() for channel in self._channels]
        levels = self._samples.run(until)
        levels.append((until, self._samples.level))
        return [(end, tones, level) for end, level in levels]

    def _write(self, time: float, address: int, value: int) -> None:
        if address < registers.SAMPLE_CONTROL:
            number, register = divmod(address - AUDIO_START, 4)
            self._channels[number].write(register, value)
        elif address == registers.STATUS:
            for bit, channel in enumerate(self._channels):
                channel.enable(bool(value >> bit & 1))
            self._samples.enable(bool(value & registers.SAMPLE_CHANNEL))
        elif address == registers.SEQUENCER:
            self._steps = _FIVE_STEPS if value & registers.FIVE_STEPS else _FOUR_STEPS
            self._step = 0
            self._next_step_at = time + self._step_frames
            # Games write this on every frame, to keep the sequencer in step with the picture.
            if value & registers.FIVE_STEPS:
                self._clock(_HALF_FRAME)
        else:
            self._samples.write(address, value)

    def _clock(self, beat: int) -> None:
        for channel in self._channels:
            if beat >= _QUARTER_FRAME:
                channel.quarter_frame()
            if beat == _HALF_FRAME:
                channel.half_frame()

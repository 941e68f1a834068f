"""Makes samples of the audio unit's notes."""

import numpy as np

from mario_a3c.nes.apu import NOTES

SAMPLE_RATE = 48_000
SILENCE = np.zeros(1, NOTES)
SILENCE["until"] = 1

_DUTIES = (
    (0, 1, 0, 0, 0, 0, 0, 0),
    (0, 1, 1, 0, 0, 0, 0, 0),
    (0, 1, 1, 1, 1, 0, 0, 0),
    (1, 0, 0, 1, 1, 1, 1, 1),
)
_TRIANGLE = (*range(15, -1, -1), *range(16))


def _noise(tap: int) -> list[int]:
    """Return one period of a 15-bit shift register that feeds back bit 0 XOR bit `tap`."""
    register = 1
    outputs: list[int] = []
    while register != 1 or not outputs:
        outputs.append(~register & 1)
        feedback = (register ^ register >> tap) & 1
        register = register >> 1 | feedback << 14
    return outputs


# Each waveform's running sum from 0, end to end, in the order of the audio unit's numbers.
_WAVES = (*_DUTIES, _TRIANGLE, _noise(tap=1), _noise(tap=6))
_SUMS = np.concatenate([np.cumsum([0.0, *wave]) for wave in _WAVES])
_LENGTHS = np.array([len(wave) for wave in _WAVES])
_STARTS = np.cumsum(_LENGTHS + 1) - _LENGTHS - 1

# The console's output has a high-pass filter at 90 Hz: the signal less its recent mean.
_RECENT = np.exp(-2 * np.pi * 90 * np.arange(512) / SAMPLE_RATE)
_RECENT /= _RECENT.sum()
_GAIN = 2  # a game's peaks are about a quarter of the mixer's range


def _area(waves: np.ndarray, phases: np.ndarray) -> np.ndarray:
    """Integrate each waveform over so many steps."""
    starts = _STARTS[waves]
    lengths = _LENGTHS[waves]
    periods, steps = np.divmod(phases.astype(np.int64), lengths)
    before = _SUMS[starts + steps]
    after = _SUMS[starts + steps + 1]
    return periods * _SUMS[starts + lengths] + before + phases % 1 * (after - before)


def _mix(outputs: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Mix five channels into 0 to 1, with the documented curves of the console's two outputs."""
    first, second, triangle, noise = outputs.T
    pulses = first + second
    others = triangle / 8227 + noise / 12241 + level / 22638
    return 95.88 * pulses / (8128 + 100 * pulses) + 159.79 * others / (1 + 100 * others)


class Synthesiser:
    """Turns one frame's notes after another into samples, at SAMPLE_RATE.

    Each waveform goes on from where it was, so frames may be dropped, repeated or stretched. That
    changes the tempo and keeps the pitch, except that of a sampled sound.
    """

    def __init__(self) -> None:
        self._phases = np.zeros(4)
        self._last_sound: np.ndarray | None = None
        self._history: np.ndarray | None = None
        self._owed = 0.0  # part of a sample

    def samples(self, sound: np.ndarray | None, seconds: float) -> np.ndarray:
        """Return a frame's sound, stretched to last so long, as float32 between -1 and 1."""
        count, self._owed = divmod(self._owed + seconds * SAMPLE_RATE + 1e-9, 1)
        if not count:
            return np.zeros(0, np.float32)
        sound = SILENCE if sound is None else sound
        is_repeat = sound is self._last_sound
        self._last_sound = sound
        if is_repeat:  # hold its last notes, or each repeat would go back to its first
            sound = sound[-1:]
        times = (np.arange(count) + 0.5) / count
        notes = sound[np.searchsorted(sound["until"], times)]
        return self._filtered(_mix(self._outputs(notes["tones"]), notes["level"]))

    def _outputs(self, tones: np.ndarray) -> np.ndarray:
        """Take each waveform's mean over each sample, since a value at one point would alias."""
        steps = tones["steps_per_second"] / SAMPLE_RATE
        ends = self._phases + np.cumsum(steps, axis=0)
        starts = np.vstack([self._phases, ends[:-1]])
        self._phases = ends[-1]
        widths = np.maximum(steps, 1e-3)  # a stopped waveform holds its level
        areas = _area(tones["wave"], starts + widths) - _area(tones["wave"], starts)
        return areas / widths * tones["volume"]

    def _filtered(self, signal: np.ndarray) -> np.ndarray:
        kept = len(_RECENT) - 1
        earlier = np.full(kept, signal[0]) if self._history is None else self._history
        whole = np.concatenate([earlier, signal])
        self._history = whole[-kept:]
        filtered = signal - np.convolve(whole, _RECENT, "valid")
        return np.clip(_GAIN * filtered, -1, 1).astype(np.float32)

"""Plays the console's sound beside a window."""

import contextlib
import os
from collections.abc import Iterator

import numpy as np
import pygame

from mario_a3c.nes.synthesiser import SAMPLE_RATE, Synthesiser

# In samples.
_LEAD = SAMPLE_RATE // 12  # the sound starts this late, to outlast a slow frame
_LEAST_QUEUED = SAMPLE_RATE // 32  # a shorter piece could end before the next frame came
_MOST_WAITING = SAMPLE_RATE // 8  # older ones are dropped, so that the sound never lags far
_STDERR = 2


class Speaker:
    """Opens the audio device at the first sound. With no device, it does nothing."""

    def __init__(self) -> None:
        self._synthesiser = Synthesiser()
        self._waiting = np.zeros(0, np.float32)  # samples that the device has not been given yet
        self._channel: pygame.mixer.Channel | None = None
        self._has_tried = False

    def play(self, sound: np.ndarray | None, seconds: float) -> None:
        """Add the sound of a frame that is shown for so long. It never blocks."""
        if sound is not None and not self._has_tried:
            self._has_tried = True
            self._channel = _open_channel()
        if self._channel is None:
            return
        samples = self._synthesiser.samples(sound, seconds)
        self._waiting = np.concatenate([self._waiting[-_MOST_WAITING:], samples])
        if not self._channel.get_busy():
            self._channel.play(pygame.mixer.Sound(buffer=np.zeros(_LEAD, np.float32).data))
        # A channel can queue one sound behind the one that is playing, with no gap between them.
        if self._channel.get_queue() is None and len(self._waiting) >= _LEAST_QUEUED:
            self._channel.queue(pygame.mixer.Sound(buffer=self._waiting.data))
            self._waiting = self._waiting[:0]

    def close(self) -> None:
        if self._channel is not None:
            self._channel = None
            pygame.mixer.quit()


def _open_channel() -> "pygame.mixer.Channel | None":
    try:
        with _no_stderr():  # ALSA prints a page when there is no device
            pygame.mixer.quit()  # or else `init` keeps the format that it has
            pygame.mixer.init(SAMPLE_RATE, size=32, channels=1, buffer=512, allowedchanges=0)
    except pygame.error:
        return None
    return pygame.mixer.Channel(0)


@contextlib.contextmanager
def _no_stderr() -> Iterator[None]:
    kept = os.dup(_STDERR)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
        yield
    finally:
        os.dup2(kept, _STDERR)
        os.close(kept)

"""The frames that a window shows, with the latest kept so that it can step back."""

from collections import deque
from collections.abc import Iterator

from mario_a3c.playing.watching import Frame

_KEPT_BYTES = 2**26  # seven seconds of Mario


class Reel:
    def __init__(self, frames: Iterator[Frame]) -> None:
        self._frames, first = frames, next(frames)
        self._kept = deque([first], maxlen=max(2, _KEPT_BYTES // first.screen.nbytes))
        self._behind = 0

    @property
    def frame(self) -> Frame:
        return self._kept[-1 - self._behind]

    def advance(self) -> None:
        """Raises StopIteration after the last."""
        if self._behind:
            self._behind -= 1
        else:
            self._kept.append(next(self._frames))

    def step_on(self) -> None:
        record = self.frame.record
        while self.frame.record is record:
            self.advance()

    def step_back(self) -> None:
        """Go to the first frame of the step before, which is where `step_on` stops too."""
        earlier = list(self._kept)[: len(self._kept) - self._behind]
        records = [frame.record for frame in earlier]
        target = next((r for r in reversed(records) if r is not records[-1]), records[0])
        self._behind = len(self._kept) - 1 - records.index(target)

    def skip_to_the_present(self) -> None:
        self._behind = 0

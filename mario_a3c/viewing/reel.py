"""The frames that a window shows, with the latest kept so that it can step back."""

from collections import deque
from collections.abc import Iterator

from mario_a3c.playing.frames import Frame

_KEPT_BYTES = 2**26  # seven seconds of Mario


class Reel:
    """Moving past the last frame raises StopIteration."""

    def __init__(self, frames: Iterator[Frame]) -> None:
        self._frames = frames
        first = next(frames)
        self._kept = deque([first], maxlen=max(2, _KEPT_BYTES // first.screen.nbytes))
        self._frames_behind = 0  # the newest that has been played

    @property
    def frame(self) -> Frame:
        """The one on show."""
        return self._kept[-1 - self._frames_behind]

    def advance(self) -> None:
        if self._frames_behind:
            self._frames_behind -= 1
        else:
            self._kept.append(next(self._frames))

    def step_on(self) -> None:
        """Go to the first frame of the agent's next step."""
        record = self.frame.record
        while self.frame.record is record:
            self.advance()

    def step_back(self) -> None:
        """Go to the first frame of the step before, or as far back as frames are kept."""
        records = [frame.record for frame in self._kept]
        start_of_this = records.index(self.frame.record)
        start_of_previous = records.index(records[max(start_of_this - 1, 0)])
        self._frames_behind = len(records) - 1 - start_of_previous

    def skip_to_the_present(self) -> None:
        self._frames_behind = 0

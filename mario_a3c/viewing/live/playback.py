"""Workers report once a rollout. This spreads each report over the wait for the next."""

from collections.abc import Sequence
from typing import NamedTuple

from mario_a3c.games.maps import Spot


class _Clip(NamedTuple):
    looks: Sequence[Sequence[Spot]]  # every game's spot, at each of a few moments
    start: float
    seconds: float


class Playback:
    """The games are shown one rollout late, at the speed that they ran. Times are in seconds."""

    def __init__(self) -> None:
        self._clips: dict[int, _Clip] = {}  # the newest of each worker

    def add(self, worker: int, looks: Sequence[Sequence[Spot]], now: float) -> None:
        if looks:
            last = self._clips.get(worker)
            self._clips[worker] = _Clip(looks, now, now - last.start if last else 0)

    def at(self, now: float) -> list[Spot]:
        """Return the players of all the workers. Those of a late one stand still."""
        spots: list[Spot] = []
        for clip in self._clips.values():
            share = (now - clip.start) / clip.seconds if clip.seconds else 1
            spots += clip.looks[min(int(share * len(clip.looks)), len(clip.looks) - 1)]
        return spots

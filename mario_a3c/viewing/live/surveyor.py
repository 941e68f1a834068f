"""Makes the stages' pictures on a thread of its own, since each takes a flight along the stage."""

import threading
from collections.abc import Container, Mapping
from typing import NamedTuple

import numpy as np

from mario_a3c.games.maps import StageMap

_SECONDS_BETWEEN_IDLE_FLIGHTS = 2  # so that stages where nobody plays take little from training


class Survey(NamedTuple):
    picture: np.ndarray  # RGB
    area: int | None  # that it shows; None for a blank picture, which stands for any


class Surveyor:
    """`surveys` grows, by name. Stages in `wanted`, which may grow too, are made first."""

    def __init__(self, maps: Mapping[str, StageMap], wanted: Container[str]) -> None:
        self.surveys: dict[str, Survey] = {}
        self._waiting = dict(maps)
        self._wanted = wanted
        self._is_closed = threading.Event()
        self._thread = threading.Thread(target=self._work, name="maps", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._is_closed.set()
        self._thread.join()

    def _work(self) -> None:
        while self._waiting and not self._is_closed.is_set():
            name = self._first_wanted()
            if name is None:
                if self._is_closed.wait(_SECONDS_BETWEEN_IDLE_FLIGHTS):
                    return
                name = self._first_wanted() or next(iter(self._waiting))
            stage = self._waiting.pop(name)
            self.surveys[name] = Survey(stage.picture, stage.area)

    def _first_wanted(self) -> str | None:
        return next((name for name in self._waiting if name in self._wanted), None)

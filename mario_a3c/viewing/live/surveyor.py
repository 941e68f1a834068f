"""Makes the stages' pictures on a thread of its own, since each takes a flight along the stage."""

import threading
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mario_a3c.games.maps import StageMap


class Survey(NamedTuple):
    picture: np.ndarray  # RGB
    area: int | None  # that it shows; None for a blank picture, which stands for any


class Surveyor:
    """`surveys` grows by one stage at a time, each under its name."""

    def __init__(self, maps: Mapping[str, StageMap]) -> None:
        self.surveys: dict[str, Survey] = {}
        self._maps = maps
        self._is_closed = threading.Event()
        self._thread = threading.Thread(target=self._work, name="maps", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._is_closed.set()
        self._thread.join()

    def _work(self) -> None:
        for name, stage in self._maps.items():
            if self._is_closed.is_set():
                return
            self.surveys[name] = Survey(stage.picture, stage.area)

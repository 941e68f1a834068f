"""A saved agent's curiosity, run on a game that is being watched. It learns nothing."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mario_a3c.curiosity.base import Curiosity
from mario_a3c.curiosity.icm import ICM
from mario_a3c.curiosity.reading import GatedView, Reading
from mario_a3c.curiosity.scorer import Scorer
from mario_a3c.curiosity.views import as_picture, in_cells
from mario_a3c.maths.statistics import Moments


class Reader:
    """Says what a bonus makes of single transitions, by the statistics that training left."""

    def __init__(self, curiosity: Curiosity, reward_scale: float = 1.0) -> None:
        """The reward is divided by `reward_scale`, to be in the unit of the game's reward."""
        self.statistics: Mapping[str, Any] = {}  # a checkpoint's
        self._curiosity = curiosity
        self._scorer = Scorer(curiosity)
        self._reward_scale = reward_scale

    def read(self, before: np.ndarray, action: np.ndarray, after: np.ndarray) -> Reading:
        """Follow one game through its next transition: two observations, and an action [A]."""
        views = self._views(before[None], after[None])
        scores = self._scorer.score(views, action[None, None], ended=np.array([[False]]))
        bonus = self._scorer.normalize(scores.bonus, self._moments("bonus"))
        return Reading(
            bonus=self._scorer.reward(bonus).item() / self._reward_scale,
            surprise=self._in_usual_errors(scores.errors),
            guess=None if scores.guesses is None else scores.guesses[0],
            nearest=self._steps_since_nearest(),
            baseline=self._in_usual_errors(scores.baseline_errors),
            gated=self._through_the_gate(views[0, 0], views[1, 0]),
        )

    def errors(self, before: np.ndarray, actions: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Return `predict`'s errors [N] for N unrelated transitions. Nothing is remembered.

        `before` and `after` are observations [N, ...], and `actions` is [N, A].
        """
        ended = np.zeros((1, len(actions)), bool)
        return self._scorer.errors(self._views(before, after), actions[None], ended)

    def _views(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        views = self._scorer.view(np.stack([before, after]))
        if self._curiosity.whitens:
            return self._curiosity.whiten(views, self._moments("whitening"))
        return views

    def _moments(self, name: str) -> Moments:
        return self.statistics.get(name, Moments())

    def _in_usual_errors(self, error: np.ndarray | None) -> float | None:
        usual_error = self._moments("surprise").mean
        return float(error.item() / usual_error) if usual_error and error is not None else None

    def _through_the_gate(self, before: np.ndarray, after: np.ndarray) -> GatedView | None:
        """Only ICM has a gate. A subclass of it may see and build something else."""
        icm = self._curiosity
        if type(icm) is not ICM:
            return None
        shares = icm.gate_shares()
        return GatedView(
            view=as_picture(after, icm.spaces),
            shares=in_cells(shares, icm.spaces).mean(-1),
            change=in_cells(shares * np.abs(after - before), icm.spaces).max(-1),
        )

    def _steps_since_nearest(self) -> int | None:
        """Only a bonus that keeps an `EpisodicMemory` as its `memory` knows this."""
        memory = getattr(self._curiosity, "memory", None)
        ages = getattr(memory, "ages", None)
        return None if ages is None else ages.item()

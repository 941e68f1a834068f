"""Whole games: from 1-1 until the last castle falls or the lives run out."""

from typing import Any

import numpy as np

from mario_a3c.games.batch import Batch, BatchWrapper, Outcome
from mario_a3c.games.episodes import Episode
from mario_a3c.mario.rules import ram
from mario_a3c.mario.stages.levels import STAGES_IN_A_WORLD
from mario_a3c.wrappers.base import Options

_MOST_SPARES_SHOWN = 98  # the game reads 128 or more as none, and may award a few more


class WholeGames(BatchWrapper):
    """Scores a game of so many lives as one episode.

    Each life still ends with `terminated` or `truncated`, but `episode` gives a record only after
    the last. The lives are counted here, so an extra life that the game awards adds nothing.
    """

    def __init__(self, games: Batch, lives: int) -> None:
        super().__init__(games)
        self._lives = lives
        self._records: dict[int, dict[str, Any]] = {}  # of each slot's game so far

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        if seed is not None:
            counts = dict.fromkeys(("return", "length", "distance", "stages_cleared", "deaths"), 0)
            self._records[slot] = counts
        super().reset(slot, seed, options)
        spares = self._lives - 1 - self._records[slot]["deaths"]
        self.ram(slot)[ram.SPARE_LIVES] = min(spares, _MOST_SPARES_SHOWN)

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        outcome = super().step(actions, slots)
        for slot in slots[outcome.terminated | outcome.truncated].tolist():
            self._add_life(slot)
        return outcome

    def _add_life(self, slot: int) -> None:
        record = self._records[slot]
        life = self._games.episode(slot) or {}
        referee = self._games.save_state(slot).referee
        finished = not (referee.dead or referee.out_of_time)
        record["return"] += life["return"]
        record["length"] += life["length"]
        record["stages_cleared"] += referee.clears
        record["deaths"] += not finished
        stages_behind = STAGES_IN_A_WORLD * (referee.world - 1) + referee.stage - 1
        if finished:
            stages_behind += 1
        record |= {
            "distance": max(record["distance"], life["distance"]),
            "stage": life["stage"],
            "flag": finished,
            "finished": finished,
            "warped": record["stages_cleared"] < stages_behind,
        }

    def episode(self, slot: int) -> Episode | None:
        record = self._records[slot]
        return record if record["finished"] or record["deaths"] == self._lives else None

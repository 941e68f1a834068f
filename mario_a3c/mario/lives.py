"""Whole games: from 1-1 until the last castle falls or the lives run out."""

from typing import Any

import numpy as np

from mario_a3c.games.batch import Batch, BatchWrapper, Outcome
from mario_a3c.games.episodes import Episode
from mario_a3c.mario.rules import ram
from mario_a3c.wrappers.base import Options

_MOST_SPARES_SHOWN = 98  # the game takes 128 for none, and may add some of its own
_STAGES_IN_A_WORLD = 4


class WholeGames(BatchWrapper):
    """Each life still ends as an episode does, but only the last has a record: the game's.

    The count is ours, so a life that the game awards adds nothing.
    """

    def __init__(self, games: Batch, lives: int) -> None:
        super().__init__(games)
        self._lives, self._records = lives, dict[int, dict[str, Any]]()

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
        record, life = self._records[slot], self._games.episode(slot) or {}
        referee = self._games.save_state(slot).referee
        finished = not (referee.dead or referee.out_of_time)
        record["return"] += life["return"]
        record["length"] += life["length"]
        record["stages_cleared"] += referee.clears
        record["deaths"] += not finished
        passed = _STAGES_IN_A_WORLD * (referee.world - 1) + referee.stage - 1
        record |= {
            "distance": max(record["distance"], life["distance"]),
            "stage": life["stage"],
            "flag": finished,
            "finished": finished,
            "warped": record["stages_cleared"] < passed + finished,
        }

    def episode(self, slot: int) -> Episode | None:
        record = self._records[slot]
        return record if record["finished"] or record["deaths"] == self._lives else None

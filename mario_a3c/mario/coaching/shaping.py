"""Pays extra for a clear and charges for a death or a wrong turn, in training."""

import numpy as np

from mario_a3c.games.batch import Batch, BatchWrapper, Outcome
from mario_a3c.games.episodes import Episode
from mario_a3c.mario.coaching.mazes import MAZES, MazeJudge
from mario_a3c.mario.rules import ram
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.wrappers.base import Options


class RewardShaping(BatchWrapper):
    """Applies `clear_bonus`, `death_penalty` and `maze_help`. The logged return stays the game's.

    With `maze_help`, a wrong turn ends the episode, and it and a warp are charged as deaths.
    """

    def __init__(self, games: Batch, settings: MarioSettings) -> None:
        super().__init__(games)
        self._settings = settings
        self._first_stages: dict[int, tuple[int, int]] = {}  # each slot's world and stage at reset
        self._judges: dict[int, MazeJudge] = {}  # of the slots that are in a maze

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        super().reset(slot, seed, options)
        self._first_stages[slot] = ram.stage(self.ram(slot))
        self._judges.pop(slot, None)
        if self._settings.maze_help and (options or {}).get("level") in MAZES:
            self._judges[slot] = MazeJudge(self.save_state(slot))

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        outcome = super().step(actions, slots)
        for index, slot in enumerate(slots.tolist()):
            judge = self._judges.get(slot)
            if judge and judge.is_lost(self.ram(slot)):
                outcome.terminated[index] = True
                outcome.truncated[index] = False
        for index in np.flatnonzero(outcome.terminated).tolist():
            won = (self.episode(int(slots[index])) or {})["flag"]
            extra = self._settings.clear_bonus if won else -self._settings.death_penalty
            outcome.rewards[index] += extra
        return outcome

    def episode(self, slot: int) -> Episode | None:
        record = super().episode(slot) or {}
        has_warped = ram.stage(self.ram(slot)) != self._first_stages[slot]
        return record | {"flag": False} if has_warped and self._settings.maze_help else record

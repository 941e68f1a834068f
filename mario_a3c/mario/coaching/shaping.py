"""Pays extra for a clear and charges for a death in training, and helps through mazes."""

import numpy as np

from mario_a3c.games.batch import Batch, BatchWrapper, Outcome
from mario_a3c.games.episodes import Episode
from mario_a3c.mario.coaching.mazes import MAZES, MazeGuide
from mario_a3c.mario.rules import ram
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.wrappers.actions import ACTION_SETS
from mario_a3c.wrappers.base import Options


class RewardShaping(BatchWrapper):
    """Applies `clear_bonus`, `death_penalty` and `maze_help`. The logged return stays the game's.

    With `maze_help`, a wrong turn ends the episode, and it and a warp are charged as deaths.
    """

    def __init__(self, games: Batch, settings: MarioSettings) -> None:
        super().__init__(games)
        self._settings = settings
        self._generator = np.random.default_rng()
        self._first_stages: dict[int, tuple[int, int]] = {}  # each slot's world and stage at reset
        self._guides: dict[int, MazeGuide] = {}  # of the slots that are in a maze

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        super().reset(slot, seed, options)
        if seed is not None:
            self._generator = np.random.default_rng([seed, 2])
        self._first_stages[slot] = ram.stage(self.ram(slot))
        self._guides.pop(slot, None)
        if self._settings.maze_help and (options or {}).get("level") in MAZES:
            self._guides[slot] = MazeGuide(self.save_state(slot), self._generator)

    def nudged(self, actions: np.ndarray) -> np.ndarray:
        actions = actions.copy()
        names = ACTION_SETS[self._settings.actions]
        for slot, guide in self._guides.items():
            move = guide.advice(self.ram(slot))
            if move in names:
                actions[slot] = names.index(move)
        return actions

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        outcome = super().step(actions, slots)
        for index, slot in enumerate(slots.tolist()):
            guide = self._guides.get(slot)
            if guide and guide.is_lost(self.ram(slot)):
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

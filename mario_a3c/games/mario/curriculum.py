"""Chooses where training episodes start: on which stage, and at which point of it."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mario_a3c.games.batch import Batch, Outcome
from mario_a3c.games.episodes import Episode
from mario_a3c.games.mario.env import SavedState
from mario_a3c.games.mario.pool import GENERATED_SHARE
from mario_a3c.games.mario.stages import ANY_GENERATED, Level
from mario_a3c.games.settings import GameSettings
from mario_a3c.wrappers.base import Options

_MASTERY_MEMORY = 20  # episodes
_MASTERED_WEIGHT = 0.1  # so that a mastered stage is not forgotten
_STEPS_BETWEEN_STATES, _STATES_REWOUND, _REWINDS_KEPT = 6, 6, 64
# A retry that has got this far past its start has passed the trouble, and may as well end.
_RETRY_STEPS = 3 * _STEPS_BETWEEN_STATES * _STATES_REWOUND


class Curriculum(Batch):
    """Plays most the stages that it fails. An episode with a head start is left out of the logs."""

    def __init__(
        self,
        games: Batch,
        settings: GameSettings,
        levels: Sequence[Level],
        on_routes: Mapping[Level, Sequence[SavedState]],
    ) -> None:
        self._games, self._settings, self._on_routes = games, settings, on_routes
        self.observations = games.observations
        self._levels, self._mastery = levels, np.zeros(len(levels))
        self._is_generated = np.array([level == ANY_GENERATED for level in levels])
        self._rewinds = [deque[SavedState](maxlen=_REWINDS_KEPT) for _ in levels]
        self._recent = [deque[SavedState](maxlen=_STATES_REWOUND) for _ in range(len(games))]
        self._stage, self._steps = np.zeros((2, len(games)), int)
        self._has_head_start = np.zeros(len(games), bool)
        self._generator = np.random.default_rng()

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        if seed is not None:
            self._generator = np.random.default_rng([seed, 1])
        generator = self._generator
        stage = self._stage[slot] = generator.choice(len(self._levels), p=self._chances())
        draw, settings = generator.random(), self._settings
        states: Sequence[SavedState] = ()
        if draw < settings.route_starts:
            states = self._on_routes.get(self._levels[stage], ())
        elif draw < settings.route_starts + settings.rewind_starts:
            states = self._rewinds[stage]
        state = states[int(generator.integers(len(states)))] if states else None
        self._has_head_start[slot], self._steps[slot] = state is not None, 0
        self._recent[slot].clear()
        self._games.reset(slot, seed, {"level": self._levels[stage], "state": state})

    def _chances(self) -> np.ndarray:
        weights, is_generated = 1 + _MASTERED_WEIGHT - self._mastery, self._is_generated
        if len(weights) > 1 and is_generated.any():
            others = weights[~is_generated].sum()
            weights[is_generated] = others * GENERATED_SHARE / (1 - GENERATED_SHARE)
        return weights / weights.sum()

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        rewards, terminated, truncated = self._games.step(actions, slots)
        self._steps[slots] += 1
        steps, is_whole, ended = (
            self._steps[slots],
            ~self._has_head_start[slots],
            terminated | truncated,
        )
        for slot in slots[ended & is_whole]:
            self._learn_from(slot)
        if self._settings.rewind_starts:
            for slot in slots[~ended & is_whole & (steps % _STEPS_BETWEEN_STATES == 0)]:
                self._recent[slot].append(self._games.save_state(slot))
        is_past_trouble = ~ended & ~is_whole & (steps >= _RETRY_STEPS)
        return Outcome(rewards, terminated, truncated | is_past_trouble)

    def _learn_from(self, slot: int) -> None:
        stage, cleared = self._stage[slot], (self._games.episode(slot) or {})["flag"]
        if self._settings.reward != "none":  # or the choice of stage would tell of the flag
            self._mastery[stage] += (cleared - self._mastery[stage]) / _MASTERY_MEMORY
        if not cleared:
            self._rewinds[stage].extend(list(self._recent[slot])[: _STATES_REWOUND // 2])

    def info(self, slot: int) -> dict[str, Any]:
        return self._games.info(slot)

    def episode(self, slot: int) -> Episode | None:
        return None if self._has_head_start[slot] else self._games.episode(slot)

    def not_finite(self, slot: int) -> str | None:
        return self._games.not_finite(slot)

    def close(self) -> None:
        self._games.close()

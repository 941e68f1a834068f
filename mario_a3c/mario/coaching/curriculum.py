"""Chooses the stage that each training episode plays, and how Mario enters it.

Of a list of stages, those that the agent fails are played most. With `varied_starts`, an episode
begins as it might in the whole game: big or small, or at the midway point.
"""

from collections.abc import Sequence

import numpy as np

from mario_a3c.games.batch import Batch, BatchWrapper, Outcome
from mario_a3c.games.episodes import Episode
from mario_a3c.mario.rules import ram
from mario_a3c.mario.stages.levels import ANY_GENERATED, Level
from mario_a3c.mario.stages.pool import GENERATED_SHARE, grouped_drawings
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.wrappers.base import Options

_CLEAR_RATE_WINDOW = 20  # episodes, in a running average
_MASTERED_WEIGHT = 0.1  # so that a stage that is always cleared is not forgotten

# Varied starts.
_BIG_SHARE = 0.15
_MIDWAY_SHARE = 0.15
_DRIFT_SHARE = 0.5  # in which frames end part-way down the picture, as late in a long game


class Curriculum(BatchWrapper):
    """Starts each game where practice is most needed. An episode with a head start is not logged.

    It chooses among *groups* of `levels`. Most groups are one stage. The generated stages are one
    group, and so are the drawn ones if there are many. Those two *mixed* groups get a fixed share
    of the episodes.
    """

    def __init__(self, games: Batch, settings: MarioSettings, levels: Sequence[Level]) -> None:
        super().__init__(games)
        self._settings = settings
        self._generator = np.random.default_rng()
        drawings = grouped_drawings(levels)
        self._groups = [[level] for level in levels if not (drawings and level.drawing)]
        if drawings:
            self._groups.append(drawings)
        self._is_mixed = np.array([group in (drawings, [ANY_GENERATED]) for group in self._groups])
        self._clear_rates = np.zeros(len(self._groups))
        self._playing: dict[int, int] = {}  # the group of each slot that had no head start

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        if seed is not None:
            self._generator = np.random.default_rng([seed, 1])
        self._playing.pop(slot, None)
        if options and "state" in options:  # the archive has chosen this start
            self._games.reset(slot, seed, options | {"level": options["state"].level})
            return

        generator = self._generator
        group = self._draw_group()
        levels = self._groups[group]
        level = levels[int(generator.integers(len(levels)))]
        is_midway = has_drifted = is_big = False
        if self._settings.varied_starts:
            # Only the game's own stages are ever met in a whole game.
            is_midway = generator.random() < _MIDWAY_SHARE and level.is_original
            has_drifted = generator.random() < _DRIFT_SHARE and level.is_original
            is_big = generator.random() < _BIG_SHARE
        drift = generator.random() if has_drifted else 0.0

        if not (is_midway or is_big):
            self._playing[slot] = group
        self._games.reset(slot, seed, {"level": level, "midway": is_midway, "drift": drift})
        if self._settings.varied_starts:
            _vary(self.ram(slot), generator, is_big)

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        outcome = self._games.step(actions, slots)
        # An agent with no reward must not learn of the flag, even through the choice of stage.
        if self._settings.reward != "none":
            for slot in slots[outcome.terminated | outcome.truncated].tolist():
                self._note_ending(slot)
        return outcome

    def episode(self, slot: int) -> Episode | None:
        return self._games.episode(slot) if slot in self._playing else None

    def _draw_group(self) -> int:
        weights = 1 + _MASTERED_WEIGHT - self._clear_rates
        others = weights[~self._is_mixed].sum() or 1.0
        weights[self._is_mixed] = others * GENERATED_SHARE / (1 - GENERATED_SHARE)
        return self._generator.choice(len(weights), p=weights / weights.sum())

    def _note_ending(self, slot: int) -> None:
        if record := self.episode(slot):
            group = self._playing[slot]
            error = record["flag"] - self._clear_rates[group]
            self._clear_rates[group] += error / _CLEAR_RATE_WINDOW


def _vary(memory: memoryview, generator: np.random.Generator, is_big: bool) -> None:
    """Scramble the bytes that enemies take their timing and choices from, and set Mario's size."""
    for address in (ram.FRAME_COUNTER, *range(ram.SIZE)[ram.RANDOM_BYTES]):
        memory[address] = int(generator.integers(1, 256))
    if is_big:
        memory[ram.IS_SMALL] = 0
        memory[ram.POWER_UP] = int(generator.integers(1, 3))  # a mushroom or a flower

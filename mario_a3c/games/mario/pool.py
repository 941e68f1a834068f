"""The stages that a game's episodes are drawn from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mario_a3c.games.mario.stages import ANY_GENERATED, LOST_PREFIX, SCORING_SEEDS, Level

GENERATED_SHARE = 0.5  # of the episodes of a list that has `generated` in it


class StagePool(NamedTuple):
    levels: Sequence[Level]
    seeds: range = SCORING_SEEDS  # that `generated` draws from
    lost_prefix: str = ""  # tells the two games' stages apart, where a list has both

    @classmethod
    def of(cls, levels: Level | Sequence[Level]) -> "StagePool":
        levels = [levels] if isinstance(levels, Level) else list(levels)
        is_mixed = len({level.lost_levels for level in levels}) > 1
        return cls(levels, lost_prefix=LOST_PREFIX if is_mixed else "")

    def key(self, level: Level) -> str:
        return self.lost_prefix + level.name if level.lost_levels else level.name

    def draw(self, generator: np.random.Generator, asked: Level | None) -> Level:
        """Return a stage that can be played: the one asked for, or else any."""
        level = asked or self._any_entry(generator)
        if level != ANY_GENERATED:
            return level
        return Level(seed=int(generator.integers(self.seeds.start, self.seeds.stop)))

    def _any_entry(self, generator: np.random.Generator) -> Level:
        named = [level for level in self.levels if level != ANY_GENERATED]
        if len(named) < len(self.levels) and (not named or generator.random() < GENERATED_SHARE):
            return ANY_GENERATED
        return named[generator.integers(len(named))]

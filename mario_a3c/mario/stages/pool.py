"""The stages that a game's episodes are drawn from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mario_a3c.mario.stages.levels import ANY_GENERATED, LOST_PREFIX, SCORING_SEEDS, Level

GENERATED_SHARE = 0.5  # of the episodes of a list that has `generated` in it
CROWD, _MOST_TOLD_APART = "drawn", 64  # the name of more drawn stages than this


def crowd_in(levels: Sequence[Level]) -> list[Level]:
    """Return the drawn stages, if there are so many that training takes them as one entry."""
    drawn = [level for level in levels if level.drawing]
    return drawn if len(drawn) > _MOST_TOLD_APART else []


class StagePool(NamedTuple):
    levels: Sequence[Level]
    seeds: range = SCORING_SEEDS  # that `generated` draws from
    lost_prefix: str = ""  # tells the two games' stages apart, where a list has both
    listed_seeds: frozenset[int | None] = frozenset()

    @classmethod
    def of(cls, levels: Level | Sequence[Level]) -> "StagePool":
        levels = [levels] if isinstance(levels, Level) else list(levels)
        is_mixed = len({level.lost_levels for level in levels}) > 1
        seeds = frozenset(level.seed for level in levels)
        return cls(levels, lost_prefix=LOST_PREFIX if is_mixed else "", listed_seeds=seeds)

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

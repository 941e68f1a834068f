"""The stages that a game's episodes are drawn from."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mario_a3c.mario.rules.squares import Square
from mario_a3c.mario.stages.levels import (
    ANY_GENERATED,
    GENERATED,
    LOST_PREFIX,
    SCORING_SEEDS,
    Level,
    stage_name,
)

GENERATED_SHARE = 0.5  # of the episodes of a list that has `generated` in it
# More drawn stages than this are trained on, and logged, as one group with this name.
_MOST_TOLD_APART = 64
DRAWN_GROUP = "drawn"


def grouped_drawings(levels: Sequence[Level]) -> list[Level]:
    """Return the drawn stages, if there are so many that training takes them as one group."""
    drawn = [level for level in levels if level.drawing]
    return drawn if len(drawn) > _MOST_TOLD_APART else []


class StagePool(NamedTuple):
    """The stages of one `--env`, and the names that tell them apart. Make one with `of`."""

    levels: Sequence[Level]
    seeds: range = SCORING_SEEDS  # that `generated` draws from
    lost_prefix: str = ""  # tells the two games' stages apart, where a list has both
    listed_seeds: frozenset[int | None] = frozenset()  # of generated stages that are named

    @classmethod
    def of(cls, levels: Level | Sequence[Level]) -> "StagePool":
        levels = [levels] if isinstance(levels, Level) else list(levels)
        is_mixed = len({level.lost_levels for level in levels}) > 1
        seeds = frozenset(level.seed for level in levels)
        return cls(levels, lost_prefix=LOST_PREFIX if is_mixed else "", listed_seeds=seeds)

    def key(self, level: Level) -> str:
        """Return the name of a stage in logs and scores."""
        return self.lost_prefix + level.name if level.lost_levels else level.name

    def draw(self, generator: np.random.Generator, asked: Level | None) -> Level:
        """Return a stage that can be played: the one asked for, or else any."""
        level = asked or self._any_entry(generator)
        if level != ANY_GENERATED:
            return level
        return Level(seed=int(generator.integers(self.seeds.start, self.seeds.stop)))

    def _any_entry(self, generator: np.random.Generator) -> Level:
        named = [level for level in self.levels if level != ANY_GENERATED]
        if not named:
            return ANY_GENERATED
        has_generated = len(named) < len(self.levels)
        if has_generated and generator.random() < GENERATED_SHARE:
            return ANY_GENERATED
        return named[generator.integers(len(named))]

    def square_names(self, level: Level, numbers: Iterable[int]) -> Iterator[str]:
        """Return "stage/area/column/row" for packed squares of this level.

        The stages that `generated` draws share one name, or coverage would grow without end.
        """
        is_named = level.seed is None or level.seed in self.listed_seeds
        name = self.key(level) if is_named else GENERATED
        return map(functools.partial(_square_name, None if level.whole_game else name), numbers)


@functools.lru_cache(maxsize=2**15)  # most steps are in a square that has been named before
def _square_name(stage: str | None, number: int) -> str:
    """With no stage, the square's own is used."""
    square = Square.unpacked(number)
    stage = stage or stage_name(square.world, square.stage)
    return f"{stage}/{square.area}/{square.column}/{square.row}"

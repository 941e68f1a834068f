"""Draws rough stages as text, to train and tune on. They are far less tidy than `generated`."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np

_ROWS, _HIGHEST = 12, 8  # the rows that the screen shows, and the highest ledge
_JUMP = 4  # rows that Mario rises
_REACH = 5  # the gap plus the rise that he can always jump, given a run-up
_FLAT = 8  # columns at each end
_MOST_ENEMIES = 100
_ENEMIES, _BLOCKS = "ggggkkrKKy", "SSSS##QQ?CD"


@dataclass(frozen=True)
class Style:
    """Shares of a stage's ledges or columns. Each stage has its own, so that stages differ."""

    gaps: float
    steps: float
    floating: float
    towers: float
    enemies: float
    clutter: float


class Drawing:
    """A chain of ledges, each within a jump of the last, and clutter wherever that jump is not."""

    def __init__(self, seed: int) -> None:
        self._dice = dice = np.random.default_rng(seed)
        self._style = Style(*dice.random(6) * (0.6, 0.9, 0.6, 0.5, 0.25, 0.25))
        self._cells = np.full((int(dice.integers(100, 200)), _ROWS), "-")  # by column, upwards
        self._is_way = np.zeros(self._cells.shape, bool)
        self._lay_ledges()
        self._scatter_blocks()
        self._scatter_enemies()

    def __str__(self) -> str:
        return "".join("".join(row) + "\n" for row in self._cells.T[::-1])

    def _chance(self, share: float) -> bool:
        return self._dice.random() < share

    def _lay_ledges(self) -> None:
        dice, style, cells = self._dice, self._style, self._cells
        x, width, height = _FLAT, _FLAT, 1
        cells[:x, 0], cells[2, 1], self._is_way[:x] = "X", "M", True
        while x < len(cells) - 3 * _FLAT:
            reach = _REACH - (width < 3)
            gap = int(dice.integers(1, reach + 1)) * self._chance(style.gaps)
            is_tower = self._chance(style.towers)
            rise = int(dice.integers(-_JUMP, _JUMP + 1)) * self._chance(style.steps)
            if is_tower:
                rise = int(dice.integers(1, _JUMP + 1))
            elif self._chance(height / _HIGHEST / 2):  # or it would drift to the top
                rise = -int(dice.integers(height))
            top = int(np.clip(height + min(rise, reach - gap), 1, _HIGHEST))
            self._is_way[x - 3 : x + gap + 2, min(height, top) : max(height, top) + _JUMP] = True
            x += gap
            width = self._tower(x, top) if is_tower and top > 1 else self._ledge(x, top)
            self._is_way[x : x + width, top : top + 2] = True
            x, height = x + width, top
        cells[x:, 0], cells[-4, 1], self._is_way[x - 3 :] = "X", "F", True

    def _ledge(self, x: int, top: int) -> int:
        width = int(self._dice.choice([1, 2, 3, 4, 5, 7, 10, 14]))
        columns = self._cells[x : x + width]
        if top > 2 and self._chance(self._style.floating):
            columns[:, top - 1] = self._dice.choice(list("%%S#Q"))
            columns[:, 0] = "X" if self._chance(0.5) else "-"
        else:
            columns[:, :top] = "X"
        return width

    def _tower(self, x: int, top: int) -> int:
        """A pipe, with or without a plant, a cannon or a pillar."""
        row = str(self._dice.choice(["tt", "Tt", "*", "#"]))
        columns = self._cells[x : x + len(row)]
        columns[:, 1:top], columns[:, 0] = row[-1], "X"
        columns[0, top - 1] = row[0]
        return len(row)

    def _scatter_blocks(self) -> None:
        dice, is_free = self._dice, ~self._is_way & (self._cells == "-")
        for x in np.flatnonzero(dice.random(len(self._cells)) < self._style.clutter):
            y, (width, height) = dice.integers(2, _ROWS - 1), dice.geometric([0.3, 0.7])
            box = np.s_[x : x + width, y : y + height]
            self._cells[box][is_free[box]] = dice.choice(list(_BLOCKS))

    def _scatter_enemies(self) -> None:
        dice, cells = self._dice, self._cells[2 * _FLAT - 4 : -_FLAT]
        spots = np.argwhere(np.isin(cells[:, :-1], list(f"X%{_BLOCKS}")) & (cells[:, 1:] == "-"))
        for x, y in spots[dice.random(len(spots)) < self._style.enemies][:_MOST_ENEMIES]:
            cells[x, y + 1] = dice.choice(list(_ENEMIES))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--count", type=int, default=100)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for seed in range(options.first, options.first + options.count):
        (options.folder / f"rough-{seed}.txt").write_text(str(Drawing(seed)), encoding="utf-8")

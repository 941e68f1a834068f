"""Draws rough stages as text, to train and tune on. They are far less tidy than `generated`.

Every choice is made by the generator's own `Dice`, so no release of NumPy can change a stage.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mario_a3c.mario.stages.generator.dice import Dice

_ROWS = 12  # that the screen shows
_HIGHEST = 8  # ledge
_JUMP = 4  # rows that Mario rises
# By a ledge's width: the gap plus the rise that he can jump from it, with that much run-up.
_REACH = {1: 4, 2: 4, 3: 5, 4: 5, 5: 5, 7: 6, 10: 7, 14: 7}
_CALM = 10  # columns at the start, with no enemy
_MOST_ENEMIES = 100
_ENEMIES = "ggggkkrKKy"
_BLOCKS = "SSSS##QQ?CD"


class Style(NamedTuple):
    """Percentages of a stage's ledges or columns. Each stage draws its own, up to these."""

    gaps: int = 60
    steps: int = 90
    floating: int = 60
    towers: int = 50
    stairs: int = 20
    enemies: int = 20
    crowds: int = 50  # of the enemies have another behind them
    clutter: int = 35
    strays: int = 10


class RoughStage:
    """A chain of ledges, each within a jump of the last, and clutter wherever that jump is not.

    Stray blocks go anywhere, so a few stages cannot be cleared.
    """

    def __init__(self, seed: int) -> None:
        self._dice = dice = Dice(seed)
        self._style = Style(*map(dice.below, Style()))
        self._cells = np.full((dice.between(100, 200), _ROWS), "-")  # by column, upwards
        self._is_way = np.zeros(self._cells.shape, bool)  # the cells that are kept free of clutter
        self._lay_ledges()
        self._scatter_blocks()
        self._scatter_enemies()

    def __str__(self) -> str:
        return "".join("".join(row) + "\n" for row in self._cells.T[::-1])

    def _lay_ledges(self) -> None:
        dice = self._dice
        style = self._style
        cells = self._cells
        x = width = dice.pick([3, 5, 7, 7])
        height = dice.pick([1, 1, 1, 2, 4])
        cells[:x, :height] = "X"
        cells[1, height] = "M"
        self._is_way[:x] = True
        while x < len(cells) - max(_REACH) - max(_REACH.values()):
            gap = self._sometimes(dice.between(1, _REACH[width]), style.gaps)
            is_tower = dice.chance(style.towers)
            rise = self._sometimes(dice.between(-_JUMP, _JUMP), style.steps)
            if is_tower:
                rise = dice.between(1, _JUMP)
            elif dice.below(2 * _HIGHEST) < height:  # or it would drift to the top
                rise = -dice.below(height)
            top = int(np.clip(height + min(rise, _REACH[width] - gap), 1, _HIGHEST))
            self._is_way[x - 3 : x + gap + 2, min(height, top) : max(height, top) + _JUMP] = True
            x += gap
            if dice.chance(style.stairs):
                x, top = self._stairs(x, top)
            width = self._tower(x, top) if is_tower and top > 1 else self._ledge(x, top)
            self._is_way[x : x + width, top : top + 2] = True
            x = x + width
            height = top
        cells[x:, :height] = "X"
        cells[-2, height] = "F"
        self._is_way[x - 3 :] = True

    def _sometimes(self, value: int, percent: int) -> int:
        return value if self._dice.chance(percent) else 0

    def _stairs(self, x: int, top: int) -> tuple[int, int]:
        """Return the column and the height that they lead to."""
        rise = self._dice.pick([1, 1, -1])
        for _ in range(self._dice.between(2, 4)):
            if 1 <= top + rise <= _HIGHEST and x < len(self._cells) - max(_REACH) - _JUMP:
                self._cells[x, :top] = "#"
                self._is_way[x - 1 : x + 2, top : top + _JUMP] = True
                x = x + 1
                top = top + rise
        return x, top

    def _ledge(self, x: int, top: int) -> int:
        width = self._dice.pick(list(_REACH))
        columns = self._cells[x : x + width]
        if top > 2 and self._dice.chance(self._style.floating):
            columns[:, top - 1] = block = self._dice.pick("%%S#Q")
            if block == "%":
                columns[1:-1, : top - 1] = "|"
            if self._dice.chance(50):
                columns[:, 0] = "X"
        else:
            columns[:, :top] = "X"
        return width

    def _tower(self, x: int, top: int) -> int:
        """A pipe, with or without a plant, a cannon or a pillar."""
        row = self._dice.pick(["tt", "Tt", "*", "#"])
        columns = self._cells[x : x + len(row)]
        columns[:, 1:top] = row[-1]
        columns[:, 0] = "X"
        columns[0, top - 1] = row[0]
        return len(row)

    def _scatter_blocks(self) -> None:
        dice = self._dice
        cells = self._cells
        is_free = ~self._is_way & (cells == "-")
        for x in range(_CALM, len(cells) - _JUMP):
            if dice.chance(self._style.clutter):
                y = dice.between(1, _ROWS - 1)
                width = dice.pick([1, 1, 1, 2, 3, 4, 6, 10])
                box = np.s_[x : x + width, y : y + dice.pick([1, 1, 1, 2, 3])]
                cells[box][is_free[box]] = dice.pick(_BLOCKS + "oo")
            if dice.chance(self._style.strays):
                y = dice.between(1, _HIGHEST)
                if cells[x, y] == "-":
                    cells[x, y] = dice.pick(_BLOCKS + "oo")

    def _scatter_enemies(self) -> None:
        dice = self._dice
        cells = self._cells[_CALM:-_JUMP]
        count = 0
        spots = np.isin(cells[:, :-1], list(f"X%{_BLOCKS}")) & (cells[:, 1:] == "-")
        for x, y in np.argwhere(spots):
            follows = x and cells[x - 1, y + 1] in _ENEMIES
            if dice.chance(self._style.crowds if follows else self._style.enemies):
                cells[x, y + 1] = dice.pick(_ENEMIES)
                count = count + 1
            if count == _MOST_ENEMIES:
                return


def draw(folder: Path, seeds: range) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (folder / f"rough-{seed}.txt").write_text(str(RoughStage(seed)), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--count", type=int, default=100)
    options = parser.parse_args()
    draw(options.folder, range(options.first, options.first + options.count))

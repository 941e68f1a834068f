"""The places that a search has reached, and which of them to return to (Ecoffet et al. 2021)."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mario_a3c.mario.rules import ram
from mario_a3c.mario.session import SavedState

_CELL_SIZE = 32  # pixels
_FRONT_CELLS = 3  # going back this far from the front divides the odds by e
_WALKING_SPEED = 16


class Cell(NamedTuple):
    """A coarse summary of a state. The archive keeps one state for each."""

    area: int = 0
    column: int = 0
    row: int = 0
    on_ground: bool = True
    slow: bool = True  # the quickest way onto a pipe is too fast to enter it
    odd_coins: int = 0  # a block that has been struck can be stood on, if it was hidden
    maze_checks: tuple[int, ...] = ()  # a maze's right and wrong paths differ only in these


def cell_of(memory: memoryview) -> Cell:
    return Cell(
        ram.area(memory),
        ram.player_x(memory) // _CELL_SIZE,
        ram.player_y(memory) // _CELL_SIZE,
        ram.on_ground(memory),
        ram.on_ground(memory) and ram.player_speed(memory) < _WALKING_SPEED,
        memory[ram.COINS] % 2,
        (memory[ram.MAZE_CHECKS_PASSED], memory[ram.MAZE_CHECKS_MET]),
    )


@dataclass
class Place:
    """The quickest known way into a cell."""

    state: SavedState
    actions: bytes  # from the stage's start
    visits: int = 0


class Archive:
    def __init__(self, start: Place) -> None:
        self.places: dict[Cell, Place] = {Cell(): start}

    def wants(self, cell: Cell, steps: int) -> bool:
        """Whether the cell is new, or this is a quicker way to it, which saves the game's clock."""
        return cell not in self.places or steps < len(self.places[cell].actions)

    def add(self, cell: Cell, place: Place) -> None:
        if self.wants(cell, len(place.actions)):
            place.visits = self.places[cell].visits if cell in self.places else 0
            self.places[cell] = place

    def pick(self, count: int, generator: np.random.Generator, near_front: bool) -> list[Place]:
        """Return places to explore from, favouring the least visited."""
        places = list(self.places.values())
        weights = 1 / np.array([1.0 + place.visits for place in places]) ** 2
        if near_front:
            columns = self._columns()
            weights *= np.exp((columns - columns.max()) / _FRONT_CELLS)
        else:
            weights /= self._commonness() ** 2
        indices = generator.choice(len(places), count, p=weights / weights.sum())
        picked = [places[index] for index in indices]
        for place in picked:
            place.visits += 1
        return picked

    @property
    def distance(self) -> int:
        """The x of the furthest cell."""
        return int(self._columns().max()) * _CELL_SIZE

    def _commonness(self) -> np.ndarray:
        """Return, for each cell, how many share its footing.

        Most cells are in mid-air or on the floor, but the way on is often a rare ledge or pipe.
        """
        kinds = [(cell.area, cell.row if cell.on_ground else None) for cell in self.places]
        counts = Counter(kinds)
        return np.array([counts[kind] for kind in kinds])

    def _columns(self) -> np.ndarray:
        return np.array([cell.column for cell in self.places])

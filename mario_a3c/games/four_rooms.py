"""The four-rooms grid of Sutton, Precup and Singh 1999, seen as pixels."""

import functools
from collections import deque
from typing import Any

import gymnasium as gym
import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.games.filming import FrameListener
from mario_a3c.games.registered import RegisteredGame
from mario_a3c.games.saved_states import DAMAGED, SavedStates
from mario_a3c.settings.groups.game import GameSettings
from mario_a3c.wrappers.base import Options, Reset, Step

Cell = tuple[int, int]  # row and column

ID = "FourRooms-v0"
SIDE = 13
MOVES = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
GOALS = ((9, 9), (2, 2), (10, 2), (2, 10))  # in this order, and then round again

_DOORS = ((3, 6), (10, 6), (6, 2), (7, 9))
# The gray levels that the agent sees.
_WALL = 128
_FLOOR = 0
_AGENT = 255
# The colours that a watcher sees.
_WALL_COLOUR = (60, 64, 82)
_FLOOR_COLOUR = (232, 232, 232)
_AGENT_COLOUR = (0, 114, 178)
_GOAL_COLOUR = (0, 158, 115)
_DRAWN_CELL = 18  # pixels


def _walls() -> np.ndarray:
    walls = np.ones((SIDE, SIDE), bool)
    walls[1:-1, 1:-1] = False
    walls[:, 6] = True  # between the left rooms and the right ones
    walls[6, :6] = True  # between the two left rooms
    walls[7, 6:] = True  # between the two right rooms
    for door in _DOORS:
        walls[door] = False
    return walls


WALLS = _walls()
CELLS: list[Cell] = [(row, column) for row, column in np.argwhere(~WALLS).tolist()]
_STEPS = tuple(MOVES.values())
_EMPTY = np.where(WALLS, _WALL, _FLOOR).astype(np.uint8)


def moved(cell: Cell, move: int) -> Cell:
    """Return where a move leads. One into a wall leads nowhere."""
    down, right = _STEPS[move]
    following = (cell[0] + down, cell[1] + right)
    return cell if WALLS[following] else following


@functools.cache
def distances_to(goal: Cell) -> dict[Cell, int]:
    """Return the fewest moves from each cell to the goal, by breadth-first search."""
    distances = {goal: 0}
    frontier = deque([goal])
    while frontier:
        cell = frontier.popleft()
        for neighbour in (moved(cell, move) for move in range(len(MOVES))):
            if neighbour not in distances:
                distances[neighbour] = distances[cell] + 1
                frontier.append(neighbour)
    return distances


class FourRooms(gym.Env):
    """An episode starts in a random cell, or the reset's option "cell", and the goal pays 1.

    The goal moves to another room after every `goal_episodes` episodes; with 0 it stays.
    Only a watcher sees it, so the agent has to find it again. An observation is uint8 [13, 13].
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 8}  # noqa: RUF012
    action_names = tuple(MOVES)

    def __init__(self, goal_episodes: int = 0, render_mode: str | None = None) -> None:
        self.observation_space = gym.spaces.Box(0, 255, (SIDE, SIDE), np.uint8)
        self.action_space = gym.spaces.Discrete(len(MOVES))
        self.render_mode = render_mode
        self._goal_episodes = goal_episodes
        self._episodes = 0  # since the last seeded reset

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        super().reset(seed=seed)
        self._episodes = 0 if seed is not None else self._episodes + 1
        goal_moves = self._episodes // self._goal_episodes if self._goal_episodes else 0
        self._goal = GOALS[goal_moves % len(GOALS)]
        self._cell = self._goal
        while self._cell == self._goal:
            self._cell = CELLS[self.np_random.integers(len(CELLS))]
        options = options or {}
        self._cell = options.get("state") or options.get("cell", self._cell)
        self._facts = {"goal_moves": goal_moves, "shortest": distances_to(self._goal)[self._cell]}
        return self._picture(), self._facts | {"place": self._cell}

    def step(self, action: int) -> Step:
        self._cell = moved(self._cell, action)
        arrived = self._cell == self._goal
        return self._picture(), float(arrived), arrived, False, self._facts | {"place": self._cell}

    def save_state(self) -> Cell:
        """The goal is no part of a state, so it moves on as it would have."""
        return self._cell

    def render(self) -> Any:
        colours = np.where(WALLS[..., None], _WALL_COLOUR, _FLOOR_COLOUR).astype(np.uint8)
        colours[self._goal] = _GOAL_COLOUR
        colours[self._cell] = _AGENT_COLOUR
        return colours.repeat(_DRAWN_CELL, 0).repeat(_DRAWN_CELL, 1)

    def _picture(self) -> np.ndarray:
        picture = _EMPTY.copy()
        picture[self._cell] = _AGENT
        return picture


class _FourRoomsStates(SavedStates):
    def pack(self, state: Cell) -> bytes:
        return bytes(state)

    def unpack(self, packed: bytes) -> Cell:
        if tuple(packed) not in CELLS:
            raise InputError(DAMAGED)
        return packed[0], packed[1]


class FourRoomsGame(RegisteredGame):
    """Its episodes record how often the goal has moved, and the length of the shortest path."""

    facts = {"goal_moves": int, "shortest": int}  # noqa: RUF012
    reads = ("goal_episodes",)

    @classmethod
    def claims(cls, env_id: str) -> bool:
        return env_id.rpartition(":")[2] == ID

    def saved_states(self, settings: GameSettings) -> SavedStates:
        return _FourRoomsStates()

    def _paced_env(self, settings: GameSettings, on_frame: FrameListener | None) -> gym.Env:
        return self._adapted_env(settings, on_frame, goal_episodes=settings.goal_episodes)

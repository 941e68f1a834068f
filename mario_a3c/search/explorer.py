"""Go-Explore: return to a rarely visited place, press buttons at random, and note what is new."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from mario_a3c.envs import ram as game
from mario_a3c.envs.ids import Level
from mario_a3c.envs.mario import MarioEnv
from mario_a3c.search.archive import Archive, Cell, Place, cell_of
from mario_a3c.storage.route_file import Route
from wrappers.actions import ACTION_SETS, button_bytes

_BURST_STEPS, _BURSTS_IN_A_ROUND = 30, 8
_LONGEST_HOLD = 8  # steps; a full jump needs A held for about as long
_BIAS = {"right": 4.0, "B": 2.0}  # how much likelier an action is for pressing these


class _Burst(NamedTuple):
    found: dict[Cell, Place]
    winning_actions: bytes | None = None


class Explorer:
    """One search. The seed alone decides its route, however many threads there are."""

    def __init__(
        self, level: Level, actions: str, frame_skip: int, seed: list[int], wait: int = 0
    ) -> None:
        """Routes begin with `wait` idle steps, which change the timing of what moves."""
        self._level, self._actions, self._frame_skip = level, actions, frame_skip
        self._generator = np.random.default_rng([*seed, level.world, level.stage])
        self._buttons = button_bytes(actions)
        odds = np.array(
            [np.prod([_BIAS.get(b, 1) for b in name.split("+")]) for name in ACTION_SETS[actions]]
        )
        self._odds = odds / odds.sum()
        self._own = threading.local()
        mario = self._mario()
        mario.reset()
        for _ in range(wait):
            mario.play(0, frame_skip)
        self.archive = Archive(Place(mario.moment(), bytes(wait)))

    def search(
        self, threads: int, seconds: float, on_round: Callable[[], None] = lambda: None
    ) -> Route | None:
        deadline = time.monotonic() + seconds
        with ThreadPoolExecutor(threads) as pool:
            while time.monotonic() < deadline:
                places = self.archive.pick(_BURSTS_IN_A_ROUND, self._generator)
                plans = [
                    bytes(itertools.islice(self._held_actions(), _BURST_STEPS)) for _ in places
                ]
                for found, actions in list(pool.map(self._burst, places, plans)):
                    if actions:
                        return Route(self._level, self._actions, self._frame_skip, actions)
                    for cell, place in found.items():
                        self.archive.add(cell, place)
                on_round()
        return None

    def _mario(self) -> MarioEnv:
        if not hasattr(self._own, "mario"):
            self._own.mario = MarioEnv(self._level, "builtin")
        return self._own.mario

    def _held_actions(self) -> Iterator[int]:
        while True:
            action = int(self._generator.choice(len(self._odds), p=self._odds))
            yield from [action] * int(self._generator.integers(1, _LONGEST_HOLD + 1))

    def _burst(self, start: Place, plan: bytes) -> _Burst:
        """This only reads the archive, so that bursts can run side by side."""
        mario, found = self._mario(), dict[Cell, Place]()
        mario.resume(start.moment)
        ram = mario.nes.ram
        for steps, action in enumerate(plan, 1):
            _, terminated, truncated = mario.play(self._buttons[action], self._frame_skip)
            if terminated or truncated:
                # A warp pipe also ends the stage, but leaves it unfinished.
                return _Burst(found, start.actions + plan[:steps] if game.at_goal(ram) else None)
            cell = cell_of(ram)
            if cell not in found and self.archive.wants(cell, len(start.actions) + steps):
                found[cell] = Place(mario.moment(), start.actions + plan[:steps])
        return _Burst(found)

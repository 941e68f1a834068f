"""Go-Explore: return to a rarely visited place, press buttons at random, and note what is new."""

import itertools
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.games.routes import Route
from mario_a3c.machine import usable_cores
from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.rules import ram
from mario_a3c.mario.search.archive import Archive, Cell, Place, cell_of
from mario_a3c.mario.stages.levels import ANY_GENERATED, Level
from mario_a3c.wrappers.actions import ACTION_SETS, button_bytes

# A burst is a short run of random presses from one place in the archive. A round has eight.
_BURST_STEPS = 30
_BURSTS_OF_EACH_KIND = 4
_LONGEST_HOLD = 8  # steps; a full jump needs A held for about as long
# How much likelier an action is for pressing these buttons.
_WANDER = {"right": 4.0, "B": 2.0, "down": 8.0}
_DASH = {"right": 16.0, "B": 8.0}
_LONGEST_STANDSTILL = 3  # steps, after which a burst is given up
_PATIENCE = 1000  # rounds without a new place


class _Burst(NamedTuple):
    found: dict[Cell, Place]
    winning_actions: bytes | None = None


class Explorer:
    """One search. The seed alone decides its route, however many threads there are."""

    def __init__(self, level: Level, actions: str, frame_skip: int, seed: list[int]) -> None:
        if level == ANY_GENERATED:
            raise InputError("a route is through one stage; name its seed, as in generated-17")
        self._level = level
        self._actions = actions
        self._frame_skip = frame_skip
        self._generator = np.random.default_rng(seed)
        self._buttons = button_bytes(actions)
        self._per_thread = threading.local()
        self.rounds = self._last_discovery = 0
        self.archive = Archive(Place(self._game().save_state(), b""))

    @property
    def is_exhausted(self) -> bool:
        """Whether it has long found no new place. In a maze, it may still find one much later."""
        return self.rounds - self._last_discovery > _PATIENCE

    def for_rounds(self, rounds: int) -> Callable[[], bool]:
        """Return a `go_on` for `search` that stops after so many rounds."""
        return lambda: self.rounds < rounds

    def search(self, go_on: Callable[[], bool]) -> Route | None:
        """Return the first route found, or None once `go_on` says to stop.

        Half of the bursts dash on from near the front, and half wander from anywhere.
        """
        generator = self._generator
        count = _BURSTS_OF_EACH_KIND
        archive = self.archive
        with ThreadPoolExecutor(min(usable_cores(), 2 * count)) as pool:
            while go_on():
                places = archive.pick(count, generator, near_front=True)
                places += archive.pick(count, generator, near_front=False)
                plans = [self._dash() for _ in range(count)]
                plans += [self._presses(_WANDER, _BURST_STEPS) for _ in range(count)]
                self.rounds += 1
                for found, actions in list(pool.map(self._burst, places, plans)):
                    if actions:
                        return Route(self._level.id, self._actions, self._frame_skip, actions)
                    for cell, place in found.items():
                        if cell not in archive.places:
                            self._last_discovery = self.rounds
                        archive.add(cell, place)
        return None

    def _game(self) -> MarioEnv:
        """Return this thread's own game."""
        if not hasattr(self._per_thread, "game"):
            self._per_thread.game = MarioEnv(self._level, "builtin")
        return self._per_thread.game

    def _dash(self) -> bytes:
        """Return some random presses and then plain running, which makes for quick routes."""
        presses = self._presses(_DASH, int(self._generator.integers(_BURST_STEPS)))
        return presses.ljust(_BURST_STEPS, bytes([ACTION_SETS[self._actions].index("right+B")]))

    def _presses(self, bias: dict[str, float], steps: int) -> bytes:
        names = ACTION_SETS[self._actions]
        factors = [[bias.get(button, 1) for button in name.split("+")] for name in names]
        odds = np.array([np.prod(each) for each in factors])
        return bytes(itertools.islice(self._held_actions(odds / odds.sum()), steps))

    def _held_actions(self, odds: np.ndarray) -> Iterator[int]:
        while True:
            action = int(self._generator.choice(len(odds), p=odds))
            yield from [action] * int(self._generator.integers(1, _LONGEST_HOLD + 1))

    def _burst(self, start: Place, plan: bytes) -> _Burst:
        """Play the presses from a place. It only reads the archive, so bursts can run at once."""
        found: dict[Cell, Place] = {}
        spots = []  # Mario's position after each step
        mario = self._game()
        mario.restore_state(start.state)
        memory = mario.nes.ram
        for steps, action in enumerate(plan, 1):
            mario.play(self._buttons[action], self._frame_skip)
            if not mario.is_running:
                has_won = ram.at_goal(memory)  # a warp pipe ends the episode too
                return _Burst(found, start.actions + plan[:steps] if has_won else None)
            spots.append((ram.player_x(memory), ram.player_y(memory)))
            if spots[-_LONGEST_STANDSTILL - 1 :].count(spots[-1]) > _LONGEST_STANDSTILL:
                break
            cell = cell_of(memory)
            if cell not in found and self.archive.wants(cell, len(start.actions) + steps):
                found[cell] = Place(mario.save_state(), start.actions + plan[:steps])
        return _Burst(found)

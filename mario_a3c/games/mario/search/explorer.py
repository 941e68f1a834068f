"""Go-Explore: return to a rarely visited place, press buttons at random, and note what is new."""

import itertools
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.games.mario import ram as game
from mario_a3c.games.mario.env import MarioEnv, SavedState
from mario_a3c.games.mario.search.archive import Archive, Cell, Place, cell_of
from mario_a3c.games.mario.search.routes import Route
from mario_a3c.games.mario.stages import ANY_GENERATED, Level
from mario_a3c.machine import usable_cores
from mario_a3c.wrappers.actions import ACTION_SETS, button_bytes

_BURST_STEPS, _BURSTS_OF_EACH_KIND = 30, 4
_LONGEST_HOLD = 8  # steps; a full jump needs A held for about as long
# How much likelier an action is for pressing these buttons.
_WANDER, _DASH = {"right": 4.0, "B": 2.0, "down": 8.0}, {"right": 16.0, "B": 8.0}
# While Mario stands still, every step looks the same, and a policy could not learn when to go.
_LONGEST_STANDSTILL = 3
_LARGEST_DRIFT = 8  # pixels between the Marios of games that started at different times


class _Burst(NamedTuple):
    found: dict[Cell, Place]
    winning_actions: bytes | None = None


class Explorer:
    """One search. The seed alone decides its route, however many threads there are."""

    def __init__(
        self,
        level: Level,
        actions: str,
        frame_skip: int,
        seed: list[int],
        waits: Sequence[int] = (0,),
        opening: bytes = b"",
    ) -> None:
        """The route must begin with `opening`, and win after each of `waits` idle frames."""
        if level == ANY_GENERATED:
            raise InputError("a route is through one stage; name its seed, as in generated-17")
        self._level, self._actions, self._frame_skip = level, actions, frame_skip
        self._waits, self._generator = tuple(waits), np.random.default_rng(seed)
        self._buttons = button_bytes(actions)
        self._own = threading.local()
        self.rounds = 0
        self._start = Place([self._state_after(wait, opening) for wait in waits], opening)
        self.archive = Archive(self._start)
        self._ways_on: dict[Cell, bytes] = {}
        self._leads: dict[Cell, Place] = {}  # places from which the way on has not been tried

    def for_rounds(self, rounds: float) -> Callable[[], bool]:
        return lambda: self.rounds < rounds

    def follow(self, actions: bytes) -> None:
        """Note the places on an earlier route, as far as it works."""
        for cell, place in self._burst(self._start, actions).found.items():
            self.archive.add(cell, place)

    def take_as_guide(self, route: Route) -> None:
        """From each cell that this route crosses, the search will try the rest of it."""
        mario = self._games()[0]
        mario.start_after(route.waits[0])
        for step, action in enumerate(route.actions):
            self._ways_on.setdefault(cell_of(mario.nes.ram), route.actions[step:])
            if any(mario.play(self._buttons[action], self._frame_skip)[1:]):
                break

    def search(self, go_on: Callable[[], bool]) -> Route | None:
        """Half of the bursts wander from anywhere, and half dash on from near the front."""
        generator, count = self._generator, _BURSTS_OF_EACH_KIND
        with ThreadPoolExecutor(min(usable_cores(), 2 * count)) as pool:
            while go_on():
                places = self.archive.pick(count, generator, near_front=True)
                places += self.archive.pick(count, generator, near_front=False)
                plans = [self._dash() for _ in range(count)]
                plans += [self._presses(_WANDER, _BURST_STEPS) for _ in range(count)]
                for cell in sorted(self._leads, key=lambda c: len(self._ways_on[c]))[:count]:
                    places.append(self._leads.pop(cell))
                    plans.append(self._ways_on[cell])
                self.rounds += 1
                for found, actions in list(pool.map(self._burst, places, plans)):
                    if actions:
                        played = self._level, self._actions, self._frame_skip
                        return Route(*played, actions, self._waits)
                    for cell, place in found.items():
                        self._add(cell, place)
        return None

    def _add(self, cell: Cell, place: Place) -> None:
        if cell in self._ways_on and self.archive.wants(cell, len(place.actions)):
            self._leads[cell] = place
        self.archive.add(cell, place)

    def _state_after(self, wait: int, actions: bytes) -> SavedState:
        mario = self._games()[0]
        mario.start_after(wait)
        for action in actions:
            mario.play(self._buttons[action], self._frame_skip)
        return mario.save_state()

    def _games(self) -> list[MarioEnv]:
        if not hasattr(self._own, "games"):
            self._own.games = [MarioEnv(self._level, "builtin") for _ in self._waits]
        return self._own.games

    def _dash(self) -> bytes:
        """A route that mostly runs is quick, and has few presses to learn."""
        presses = self._presses(_DASH, int(self._generator.integers(_BURST_STEPS)))
        return presses.ljust(_BURST_STEPS, bytes([ACTION_SETS[self._actions].index("right+B")]))

    def _presses(self, bias: dict[str, float], steps: int) -> bytes:
        names = ACTION_SETS[self._actions]
        odds = np.array([np.prod([bias.get(b, 1) for b in name.split("+")]) for name in names])
        return bytes(itertools.islice(self._held_actions(odds / odds.sum()), steps))

    def _held_actions(self, odds: np.ndarray) -> Iterator[int]:
        while True:
            action = int(self._generator.choice(len(odds), p=odds))
            yield from [action] * int(self._generator.integers(1, _LONGEST_HOLD + 1))

    def _burst(self, start: Place, plan: bytes) -> _Burst:
        """This only reads the archive, so that bursts can run side by side."""
        games, found = self._games(), dict[Cell, Place]()
        for mario, state in zip(games, start.states, strict=True):
            mario.restore_state(state)
        ram, playing, spots = games[0].nes.ram, list(games), []
        for steps, action in enumerate(plan, 1):
            for mario in list(playing):
                _, terminated, truncated = mario.play(self._buttons[action], self._frame_skip)
                if terminated or truncated:
                    if not game.at_goal(mario.nes.ram):  # a warp pipe is no win either
                        return _Burst(found)
                    playing.remove(mario)
            if not playing:
                return _Burst(found, start.actions + plan[:steps])
            if len(playing) < len(games):
                continue
            spots.append((game.player_x(ram), game.player_y(ram)))
            drift = max(abs(mario.referee.x - games[0].referee.x) for mario in games)
            still = spots[-_LONGEST_STANDSTILL - 1 :].count(spots[-1]) > _LONGEST_STANDSTILL
            if still or drift > _LARGEST_DRIFT:
                break
            cell = cell_of(ram)
            if cell not in found and self.archive.wants(cell, len(start.actions) + steps):
                states = [mario.save_state() for mario in games]
                found[cell] = Place(states, start.actions + plan[:steps])
        return _Burst(found)

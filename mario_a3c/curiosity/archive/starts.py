"""Chooses where a worker's next episode starts, and for how long it plays."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mario_a3c.curiosity.archive.oddities import Oddities
from mario_a3c.curiosity.archive.places import Drawn, SharedArchive, Start
from mario_a3c.curiosity.archive.retries import Failure, Retries
from mario_a3c.games.saved_states import SavedStates
from mario_a3c.games.spaces import Spaces
from mario_a3c.settings.groups.curiosity import CuriositySettings

_STEPS_FROM_A_PLACE = 128  # then the episode is cut, and another place gets its turn
_STEPS_OF_A_RETRY = 72  # by then it has passed the obstacle
_UNPACKED_STATES = 128  # are kept, as the frontier is drawn again and again

# A policy's own noise never waits or turns back for long. So at first, some episodes from a place
# ignore the policy and hold random actions (as in ez-greedy, Dabney et al. 2021).
_RANDOM_START_SHARE = 0.3
_LONGEST_RANDOM_START = 32  # steps
_CHANCE_TO_LET_GO = 0.3  # of a held action, on each step
# An unknown game may have long ladders, so there a hold of k steps has a chance like k ** -1.6.
_TAIL_OF_HOLDS = 1.6

# A probe is a short episode that always begins so. It searches a spot that the policy would soon
# run away from: an oddity, or a place that has been tried very often.
_STEPS_OF_A_PROBE = 48
_VISITS_FOR_HALF_PROBES = 200


class Plan(NamedTuple):
    """For one episode."""

    start: Start | None = None  # None at power-on
    most_steps: float = math.inf
    random_start: Sequence[int] = ()  # its first actions
    retried: Failure | None = None


class Starts:
    """The caller adds to its `retries`, its `oddities` and its `after_scenes`.

    Args:
        places_at_once: how many it asks the archive for. The frontier moves on while they wait.
    """

    def __init__(
        self,
        spaces: Spaces,
        states: SavedStates,
        archive: SharedArchive,
        settings: CuriositySettings,
        generator: np.random.Generator,
        places_at_once: int,
    ) -> None:
        self.retries = Retries()
        self.oddities = Oddities()
        self.after_scenes: list[Start] = []
        self._random_actions = _random_actions(spaces)
        self._holds_long = states.is_unknown
        self._unpack = functools.lru_cache(_UNPACKED_STATES)(states.unpack)
        self._archive = archive
        self._settings = settings
        self._generator = generator
        self._places_at_once = places_at_once
        self._drawn: list[Drawn] = []

    def choose(self) -> Plan:
        """After a scene, at power-on, just before a recent failure, at an oddity, or at a place."""
        generator = self._generator
        settings = self._settings
        if self.after_scenes:
            return self._probe(self.after_scenes.pop())
        if generator.random() >= settings.go_back:
            return Plan()
        if self.retries and generator.random() < settings.retry_share:
            failure = self.retries.draw(generator)
            return Plan(failure.start, _STEPS_OF_A_RETRY, retried=failure)
        # This gives oddities as many starts as the frontier, which has its share of the rest.
        if self.oddities and generator.random() > 1 / (1 + settings.frontier_share):
            return self._probe(self.oddities.draw())
        return self._from_a_place()

    def _from_a_place(self) -> Plan:
        generator = self._generator
        if not self._drawn:
            share = self._settings.frontier_share
            self._drawn = self._archive.draw(self._places_at_once, share, random_id(generator))
        if not self._drawn:
            return Plan()
        place, visits = self._drawn.pop()
        start = Start(self._unpack(place.state), place.age, place.legs, place.staleness)
        if generator.random() < visits / (visits + _VISITS_FOR_HALF_PROBES):
            return self._probe(start)
        random_start = self._random_start() if generator.random() < _RANDOM_START_SHARE else ()
        return Plan(start, _STEPS_FROM_A_PLACE, random_start)

    def _probe(self, start: Start) -> Plan:
        return Plan(start, _STEPS_OF_A_PROBE, self._random_start())

    def _random_start(self) -> Sequence[int]:
        """Return some random actions, each of them held for a few steps."""
        if not self._random_actions.size:
            return ()
        generator = self._generator
        steps = generator.integers(1, _LONGEST_RANDOM_START)
        actions = generator.choice(self._random_actions, steps)
        if self._holds_long:
            holds = generator.zipf(_TAIL_OF_HOLDS, steps).clip(max=steps)
        else:
            holds = generator.geometric(_CHANCE_TO_LET_GO, steps)
        return actions.repeat(holds)[:steps].tolist()


def _random_actions(spaces: Spaces) -> np.ndarray:
    """Return those that a random start may hold. Start would pause a game, and so end the try."""
    if spaces.continuous:
        return np.zeros(0, int)
    return np.flatnonzero(["start" not in name.split("+") for name in spaces.action_names])


def random_id(generator: np.random.Generator) -> int:
    """Return a number that serves as a seed, or to tell one episode from all others."""
    return int(generator.integers(1, 2**62))

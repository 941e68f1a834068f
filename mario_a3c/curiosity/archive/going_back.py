"""Starts a worker's episodes at places of the archive, and tells the archive what they see."""

import functools
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.curiosity.archive.keys import sights_of
from mario_a3c.curiosity.archive.oddities import Oddities
from mario_a3c.curiosity.archive.places import (
    POWER_ON,
    Drawn,
    Leg,
    Place,
    SharedArchive,
    Sightings,
    Start,
)
from mario_a3c.curiosity.archive.retries import Failure, Retries
from mario_a3c.games.batch import Batch, BatchWrapper, Outcome
from mario_a3c.games.episodes import Episode
from mario_a3c.games.saved_states import SavedStates
from mario_a3c.games.spaces import Spaces
from mario_a3c.settings.groups.curiosity import CuriositySettings
from mario_a3c.wrappers.base import Options

_STEPS_BETWEEN_SIGHTINGS = 4
# A moment is offered only once its episode has gone on for so many more, so few states are doomed.
_STEPS_TO_SURVIVE = 12
_STEPS_FROM_A_PLACE = 128  # then the episode is cut, and another place gets its turn
_STEPS_BETWEEN_EXCHANGES = 16
_UNPACKED_STATES = 128  # are kept, as the frontier is drawn again and again

# A retry starts at one of the last few moments that a recent failed episode survived.
_MOMENTS_BEFORE_A_FAILURE = 4
_STEPS_OF_A_RETRY = 72  # by then it has passed the obstacle

# A policy's own noise never waits or turns back for long. So at first, some episodes from a place
# ignore the policy and hold random actions (as in ez-greedy, Dabney et al. 2021).
_RANDOM_START_SHARE = 0.3
_LONGEST_RANDOM_START = 32  # steps
_CHANCE_TO_LET_GO = 0.3  # of a held action, on each step

# A probe is a short episode that always begins so. It searches a spot that the policy would soon
# run away from: an oddity, or a place that has been tried very often.
_STEPS_OF_A_PROBE = 48
_VISITS_FOR_HALF_PROBES = 200


@dataclass
class _Try:
    """One episode."""

    id: int
    start: Start | None  # None at power-on
    most_steps: float = math.inf
    random_start: Sequence[int] = ()  # its first actions
    retried: Failure | None = None
    steps: int = 0
    presses: bytearray = field(default_factory=bytearray)
    unproven: deque["_Moment"] = field(default_factory=deque)
    survived: deque["_Moment"] = field(
        default_factory=lambda: deque(maxlen=_MOMENTS_BEFORE_A_FAILURE)
    )

    def forget_moments(self) -> None:
        """They refer back to the episode, so their states would be slow to be freed."""
        self.unproven.clear()
        self.survived.clear()


class _Moment(NamedTuple):
    observation: np.ndarray
    state: Any
    episode: _Try
    steps: int  # into that episode
    frames: int  # likewise

    @property
    def age(self) -> int:
        start = self.episode.start
        return self.steps + (start.age if start else 0)

    @property
    def legs(self) -> tuple[Leg, ...]:
        episode = self.episode
        earlier = episode.start.legs if episode.start else ()
        previous = earlier[-1].id if earlier else POWER_ON
        presses = bytes(episode.presses[: self.frames])
        return *earlier, Leg.after(previous, presses)

    def as_start(self) -> Start:
        return Start(self.state, self.age, self.legs)


class GoingBack(BatchWrapper):
    """Games in which `go_back` of the episodes start from a saved state. Those have no record."""

    def __init__(
        self,
        games: Batch,
        spaces: Spaces,
        states: SavedStates,
        archive: SharedArchive,
        settings: CuriositySettings,
        generator: np.random.Generator,
    ) -> None:
        super().__init__(games)
        self._spaces = spaces
        self._states = states
        self._unpack = functools.lru_cache(_UNPACKED_STATES)(states.unpack)
        self._archive = archive
        self._settings = settings
        self._generator = generator
        self._tries: dict[int, _Try] = {}
        self._steps = 0
        self._survived: list[_Moment] = []  # since the last exchange with the archive
        self._drawn: list[Drawn] = []
        self._retries = Retries()
        self._oddities = Oddities()

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        last = self._tries.get(slot)
        if last:
            last.forget_moments()
        if last and not last.start and self._games.is_in_mid_game(slot):
            self._games.reset(slot)  # a game from power-on is played to its end, to have a score
            return
        episode = self._tries[slot] = self._next_try(may_go_back=last is not None)
        if episode.start:
            self._games.reset(slot, seed, {"state": episode.start.state})
            return
        if seed is None and self._states.needs_seeds:
            seed = self._random_number()
        self._games.reset(slot, seed, options)

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        episodes = [self._tries[slot] for slot in slots.tolist()]
        actions = self._with_random_starts(actions, episodes)
        rewards, terminated, truncated = self._games.step(actions, slots)
        for row, has_ended in enumerate(terminated.tolist()):
            episode = episodes[row]
            episode.steps += 1
            if has_ended:
                self._note_ending(int(slots[row]))
            elif episode.steps >= episode.most_steps:
                truncated[row] = True
                if episode.retried:
                    self._retries.judge(episode.retried, episode.steps)
        self._steps += 1
        if self._steps % _STEPS_BETWEEN_SIGHTINGS == 0:
            self._look_around(slots[~(terminated | truncated)])
        if self._steps % _STEPS_BETWEEN_EXCHANGES == 0:
            self.tell_archive()
        return Outcome(rewards, terminated, truncated)

    def episode(self, slot: int) -> Episode | None:
        return None if self._tries[slot].start else self._games.episode(slot)

    def tell_archive(self) -> None:
        """Report the moments that were survived, and hand over the states that are wanted."""
        moments, self._survived = self._survived, []
        if not moments:
            return
        sights = sights_of(np.array([moment.observation for moment in moments]), self._spaces)
        sightings = Sightings(
            keys=sights.keys,
            occupied=sights.occupied,
            ages=np.array([moment.age for moment in moments]),
            episodes=np.array([moment.episode.id for moment in moments]),
        )
        wanted, oddness = self._archive.visit(sightings)
        if wanted:
            self._archive.add([self._as_place(moments[row], sights.keys[row]) for row in wanted])
        for row in self._oddities.are_odd(oddness):
            self._oddities.add(oddness[row], moments[row].as_start())

    def _as_place(self, moment: _Moment, key: np.ndarray) -> Place:
        return Place(key.copy(), moment.age, self._states.pack(moment.state), moment.legs)

    def _next_try(self, may_go_back: bool) -> _Try:
        """Choose a start: at power-on, just before a recent failure, at an oddity or at a place."""
        generator = self._generator
        settings = self._settings
        if not may_go_back or generator.random() >= settings.go_back:
            return _Try(self._random_number(), start=None)
        if self._retries and generator.random() < settings.retry_share:
            failure = self._retries.draw(generator)
            return _Try(self._random_number(), failure.start, _STEPS_OF_A_RETRY, retried=failure)
        # This gives oddities as many starts as the frontier, which has its share of the rest.
        if self._oddities and generator.random() > 1 / (1 + settings.frontier_share):
            return self._probe(self._oddities.draw())
        return self._try_from_a_place()

    def _try_from_a_place(self) -> _Try:
        generator = self._generator
        if not self._drawn:
            count = 1 + len(self) // 4  # few, since the frontier moves on while they wait
            share = self._settings.frontier_share
            self._drawn = self._archive.draw(count, share, self._random_number())
        if not self._drawn:
            return _Try(self._random_number(), start=None)
        place, visits = self._drawn.pop()
        start = Start(self._unpack(place.state), place.age, place.legs)
        if generator.random() < visits / (visits + _VISITS_FOR_HALF_PROBES):
            return self._probe(start)
        random_start = self._random_start() if generator.random() < _RANDOM_START_SHARE else ()
        return _Try(self._random_number(), start, _STEPS_FROM_A_PLACE, random_start)

    def _probe(self, start: Start) -> _Try:
        return _Try(self._random_number(), start, _STEPS_OF_A_PROBE, self._random_start())

    def _random_start(self) -> Sequence[int]:
        """Return some random actions, each of them held for a few steps."""
        if self._spaces.continuous:
            return ()
        generator = self._generator
        steps = generator.integers(1, _LONGEST_RANDOM_START)
        actions = generator.integers(self._spaces.action_size, size=steps)
        return actions.repeat(generator.geometric(_CHANCE_TO_LET_GO, steps))[:steps].tolist()

    def _with_random_starts(self, actions: np.ndarray, episodes: list[_Try]) -> np.ndarray:
        """As with sticky actions, the learner is not told: its choice just has no effect."""
        actions = actions.copy()
        for row, episode in enumerate(episodes):
            if episode.steps < len(episode.random_start):
                actions[row] = episode.random_start[episode.steps]
        return actions

    def _note_ending(self, slot: int) -> None:
        episode = self._tries[slot]
        is_new_failure = not episode.retried or self._retries.judge(episode.retried, episode.steps)
        if is_new_failure and episode.survived:
            moment = episode.survived[self._generator.integers(len(episode.survived))]
            self._retries.add(Failure(moment.as_start(), episode.steps - moment.steps))
        if self._states.is_victory(self._games.save_state(slot)):
            (key,) = sights_of(self.observations[[slot]], self._spaces).keys
            self._archive.keep_victory(self._as_place(self._moment(slot), key))

    def _look_around(self, slots: np.ndarray) -> None:
        for slot in slots.tolist():
            episode = self._tries[slot]
            if episode.steps + _STEPS_TO_SURVIVE < episode.most_steps:
                episode.unproven.append(self._moment(slot))
            if episode.unproven and episode.unproven[0].steps + _STEPS_TO_SURVIVE <= episode.steps:
                moment = episode.unproven.popleft()
                episode.survived.append(moment)
                if self._states.may_recur(moment.state):
                    self._survived.append(moment)

    def _moment(self, slot: int) -> _Moment:
        episode = self._tries[slot]
        episode.presses += self._games.take_presses(slot)
        state = self._games.save_state(slot)
        observation = self.observations[slot].copy()
        return _Moment(observation, state, episode, episode.steps, len(episode.presses))

    def _random_number(self) -> int:
        return int(self._generator.integers(1, 2**62))

"""Starts a worker's episodes at places of the archive, and tells the archive what they see."""

import math
from collections import deque
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.curiosity.archive.keys import keys_of
from mario_a3c.curiosity.archive.places import POWER_ON, Leg, Place, SharedArchive, Sightings, Start
from mario_a3c.curiosity.archive.retries import Failure, Retries
from mario_a3c.games.batch import Batch, BatchWrapper, Outcome
from mario_a3c.games.episodes import Episode
from mario_a3c.games.saved_states import SavedStates
from mario_a3c.games.spaces import Spaces
from mario_a3c.settings.groups.curiosity import CuriositySettings
from mario_a3c.wrappers.base import Options

STEPS_BETWEEN_SIGHTINGS = 4
# A moment is offered only once its episode has gone on for so many more, so few states are doomed.
SIGHTINGS_TO_SURVIVE = 3
_STEPS_FROM_A_PLACE = 128  # then the episode is cut, and another place gets its turn
_STEPS_BETWEEN_EXCHANGES = 16

# A retry starts at one of the last few moments that a recent failed episode survived.
_MOMENTS_BEFORE_A_FAILURE = 4
_STEPS_OF_A_RETRY = 72  # by then it has passed the obstacle

# A policy's own noise never waits or turns back for long. So at first, some episodes from a place
# ignore the policy and hold random actions (as in ez-greedy, Dabney et al. 2021).
_RANDOM_START_SHARE = 0.3
_LONGEST_RANDOM_START = 32  # steps
_CHANCE_TO_LET_GO = 0.3  # of a held action, on each step


@dataclass
class _Try:
    """One episode."""

    id: int
    start: Start | None  # None at power-on
    steps: int = 0
    presses: bytearray = field(default_factory=bytearray)
    unproven: deque["_Moment"] = field(default_factory=deque)
    survived: deque["_Moment"] = field(
        default_factory=lambda: deque(maxlen=_MOMENTS_BEFORE_A_FAILURE)
    )
    retried: Failure | None = None
    most_steps: float = math.inf
    random_steps: int = 0  # at its start
    held_action: int = 0

    def forget_moments(self) -> None:
        """They refer back to the episode, so their states would be slow to be freed."""
        self.unproven.clear()
        self.survived.clear()


class _Moment(NamedTuple):
    key: np.ndarray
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
        self._archive = archive
        self._settings = settings
        self._generator = generator
        self._tries: dict[int, _Try] = {}
        self._steps = 0
        self._survived: list[_Moment] = []  # since the last exchange with the archive
        self._drawn: list[Place] = []
        self._retries = Retries()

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
        actions = self._with_random_starts(actions, slots)
        rewards, terminated, truncated = self._games.step(actions, slots)
        for row, slot in enumerate(slots.tolist()):
            episode = self._tries[slot]
            episode.steps += 1
            if terminated[row]:
                self._note_ending(slot)
            elif episode.steps >= episode.most_steps:
                truncated[row] = True
                if episode.retried:
                    self._retries.judge(episode.retried, episode.steps)
        self._steps += 1
        if self._steps % STEPS_BETWEEN_SIGHTINGS == 0:
            self._look_around(slots[~(terminated | truncated)])
        if self._steps % _STEPS_BETWEEN_EXCHANGES == 0:
            self.tell_archive()
        return Outcome(rewards, terminated, truncated)

    def episode(self, slot: int) -> Episode | None:
        return None if self._tries[slot].start else self._games.episode(slot)

    def tell_archive(self) -> None:
        """Report the moments that were survived, and hand over the states that are wanted."""
        moments, self._survived = self._survived, []
        self._drawn = []  # the counts are about to change
        if not moments:
            return
        sightings = Sightings(
            keys=np.array([moment.key for moment in moments]),
            ages=np.array([moment.age for moment in moments]),
            episodes=np.array([moment.episode.id for moment in moments]),
        )
        wanted = [moments[index] for index in self._archive.visit(sightings)]
        if wanted:
            self._archive.add([self._as_place(moment) for moment in wanted])

    def _as_place(self, moment: _Moment) -> Place:
        return Place(moment.key.copy(), moment.age, self._states.pack(moment.state), moment.legs)

    def _next_try(self, may_go_back: bool) -> _Try:
        """Choose a start: at power-on, just before a recent failure, or at a place."""
        generator = self._generator
        settings = self._settings
        episode = _Try(self._random_number(), start=None)
        if not may_go_back or generator.random() >= settings.go_back:
            return episode
        if self._retries and generator.random() < settings.retry_share:
            episode.retried = self._retries.draw(generator)
            episode.start = episode.retried.start
            episode.most_steps = _STEPS_OF_A_RETRY
            return episode
        if not self._drawn:
            count = 1 + len(self) // 4
            self._drawn = self._archive.draw(count, settings.frontier_share, self._random_number())
        if self._drawn:
            place = self._drawn.pop()
            episode.start = Start(self._states.unpack(place.state), place.age, place.legs)
            episode.most_steps = _STEPS_FROM_A_PLACE
            if not self._spaces.continuous and generator.random() < _RANDOM_START_SHARE:
                episode.random_steps = int(generator.integers(1, _LONGEST_RANDOM_START))
        return episode

    def _with_random_starts(self, actions: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """As with sticky actions, the learner is not told: its choice just has no effect."""
        actions = actions.copy()
        for row, slot in enumerate(slots.tolist()):
            episode = self._tries[slot]
            if episode.steps < episode.random_steps:
                if episode.steps == 0 or self._generator.random() < _CHANCE_TO_LET_GO:
                    episode.held_action = int(self._generator.integers(self._spaces.action_size))
                actions[row] = episode.held_action
        return actions

    def _note_ending(self, slot: int) -> None:
        episode = self._tries[slot]
        is_new_failure = not episode.retried or self._retries.judge(episode.retried, episode.steps)
        if is_new_failure and episode.survived:
            moment = episode.survived[self._generator.integers(len(episode.survived))]
            start = Start(moment.state, moment.age, moment.legs)
            self._retries.add(Failure(start, episode.steps - moment.steps))
        if self._states.is_victory(self._games.save_state(slot)):
            (key,) = keys_of(self.observations[[slot]], self._spaces)
            self._archive.keep_victory(self._as_place(self._moment(slot, key)))

    def _look_around(self, slots: np.ndarray) -> None:
        if not len(slots):
            return
        keys = keys_of(self.observations[slots], self._spaces)
        for slot, key in zip(slots.tolist(), keys, strict=True):
            episode = self._tries[slot]
            episode.unproven.append(self._moment(slot, key))
            if len(episode.unproven) > SIGHTINGS_TO_SURVIVE:
                moment = episode.unproven.popleft()
                episode.survived.append(moment)
                if self._states.may_recur(moment.state):
                    self._survived.append(moment)

    def _moment(self, slot: int, key: np.ndarray) -> _Moment:
        episode = self._tries[slot]
        episode.presses += self._games.take_presses(slot)
        state = self._games.save_state(slot)
        return _Moment(key, state, episode, episode.steps, len(episode.presses))

    def _random_number(self) -> int:
        return int(self._generator.integers(1, 2**62))

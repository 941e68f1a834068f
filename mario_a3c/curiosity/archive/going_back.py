"""Starts a worker's episodes at places of the archive, and tells the archive what they see."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.curiosity.archive.keys import keys_of
from mario_a3c.curiosity.archive.places import POWER_ON, Leg, Place, SharedArchive, Sightings
from mario_a3c.games.batch import Batch, BatchWrapper, Outcome
from mario_a3c.games.episodes import Episode
from mario_a3c.games.saved_states import SavedStates
from mario_a3c.games.spaces import Spaces
from mario_a3c.wrappers.base import Options

STEPS_BETWEEN_SIGHTINGS = 4
# A moment is offered only once its episode has gone on for so many more, so few states are doomed.
SIGHTINGS_TO_SURVIVE = 3
_STEPS_FROM_A_PLACE = 128  # then the episode is cut, and another place gets its turn
_RETRY_SHARE = 0.3  # of the episodes that follow a failure: they start just before it
_STEPS_BETWEEN_EXCHANGES = 16


@dataclass
class _Try:
    """One episode."""

    id: int
    start: "_Start | None"  # None at power-on
    steps: int = 0
    presses: bytearray = field(default_factory=bytearray)
    unproven: deque["_Moment"] = field(default_factory=deque)
    last_survived: "_Moment | None" = None
    has_failed: bool = False


class _Start(NamedTuple):
    state: Any
    age: int
    legs: tuple[Leg, ...]  # as a `Place` has them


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
    """Games in which a `share` of the episodes start from the archive. Those have no record."""

    def __init__(
        self,
        games: Batch,
        spaces: Spaces,
        states: SavedStates,
        archive: SharedArchive,
        share: float,
        generator: np.random.Generator,
    ) -> None:
        super().__init__(games)
        self._spaces = spaces
        self._states = states
        self._archive = archive
        self._share = share
        self._generator = generator
        self._tries: dict[int, _Try] = {}
        self._steps = 0
        self._survived: list[_Moment] = []  # since the last exchange with the archive
        self._drawn: list[Place] = []

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        last = self._tries.get(slot)
        if last and not last.start and self._games.is_in_mid_game(slot):
            # A game from power-on is played to its end, so that it has a score.
            last.unproven.clear()
            last.has_failed = False
            self._games.reset(slot)
            return
        start = self._choose_start(last)
        if last:  # its moments refer back to it, so their states would be slow to be freed
            last.unproven.clear()
            last.last_survived = None
        self._tries[slot] = _Try(self._random_number(), start)
        if start:
            self._games.reset(slot, seed, {"state": start.state})
            return
        if seed is None and self._states.needs_seeds:
            seed = self._random_number()
        self._games.reset(slot, seed, options)

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        rewards, terminated, truncated = self._games.step(actions, slots)
        for row, slot in enumerate(slots.tolist()):
            episode = self._tries[slot]
            episode.steps += 1
            if terminated[row]:
                episode.has_failed = True
            elif episode.start and episode.steps >= _STEPS_FROM_A_PLACE:
                truncated[row] = True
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

    def _choose_start(self, last: _Try | None) -> _Start | None:
        """Return where the episode after `last` starts, or None for power-on."""
        if last is None or self._generator.random() >= self._share:
            return None
        if last.has_failed and self._generator.random() < _RETRY_SHARE:
            moment = last.last_survived
            return _Start(moment.state, moment.age, moment.legs) if moment else last.start
        if not self._drawn:
            self._drawn = self._archive.draw(1 + len(self) // 4, self._random_number())
        if not self._drawn:
            return None
        place = self._drawn.pop()
        return _Start(self._states.unpack(place.state), place.age, place.legs)

    def _look_around(self, slots: np.ndarray) -> None:
        if not len(slots):
            return
        keys = keys_of(self.observations[slots], self._spaces)
        for slot, key in zip(slots.tolist(), keys, strict=True):
            episode = self._tries[slot]
            episode.presses += self._games.take_presses(slot)
            state = self._games.save_state(slot)
            moment = _Moment(key, state, episode, episode.steps, len(episode.presses))
            episode.unproven.append(moment)
            if len(episode.unproven) > SIGHTINGS_TO_SURVIVE:
                episode.last_survived = episode.unproven.popleft()
                self._survived.append(episode.last_survived)

    def _random_number(self) -> int:
        return int(self._generator.integers(1, 2**62))

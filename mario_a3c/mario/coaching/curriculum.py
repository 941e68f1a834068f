"""Chooses where training episodes start: on which stage, and at which point of it.

Of a list of stages, those that the agent fails are played most. Two settings go further:

- `deep_starts` begins an episode from a state saved in earlier play. That is either a *place*
  where episodes often fail (see places.py), or a *rewind* to just before one recent failure.
- `varied_starts` begins it as the whole game might: big or small, or at the midway point.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mario_a3c.games.batch import Batch, BatchWrapper, Outcome
from mario_a3c.games.episodes import Episode
from mario_a3c.mario.coaching.places import PLACE_WIDTH, Place, Places, place_in
from mario_a3c.mario.rules import ram
from mario_a3c.mario.rules.judging import REWARD_PER_PIXEL
from mario_a3c.mario.session import SavedState
from mario_a3c.mario.stages.levels import ANY_GENERATED, Level
from mario_a3c.mario.stages.pool import GENERATED_SHARE, grouped_drawings
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.wrappers.actions import ACTION_SETS
from mario_a3c.wrappers.base import Options

_CLEAR_RATE_WINDOW = 20  # episodes, in a running average
_MASTERED_WEIGHT = 0.1  # so that a stage that is always cleared is not forgotten

# Deep starts.
_STEPS_BETWEEN_STATES = 6
_RECENT_PLACES = 3  # a failure counts against this many of the places before it
_REWINDS_FOR_A_FAILURE = 2  # the oldest of those places, from which it can still be avoided
_REWINDS_KEPT = 64
# Places find the obstacles that stop most episodes, and rewinds the rare slips of a good player.
_REWIND_SHARE = 0.5
_DEEP_START_STEPS = 72  # by then it has passed the obstacle, so the episode is cut
_CLOCK_HUNDREDS = 3  # the game's clock is set back to 300 or more
# A policy's own noise never waits or turns back for long enough to learn that it should. So some
# deep starts begin with a detour: one random action, held for a few steps.
_DETOUR_SHARE = 0.4
_LONGEST_DETOUR = 10  # steps

# Varied starts.
_BIG_SHARE = 0.15
_MIDWAY_SHARE = 0.15
_DRIFT_SHARE = 0.5  # in which frames end part-way down the picture, as late in a long game


class _Start(NamedTuple):
    group: int  # an index into `Curriculum._groups`
    state: SavedState | None  # None for the stage's own beginning


@dataclass
class _Attempt:
    """One slot's episode."""

    group: int = 0
    has_head_start: bool = False
    # Where a deep start began, or empty. However far it gets, its outcome counts for that place.
    origin: list[Place] = field(default_factory=list)
    recent: dict[Place, SavedState] = field(default_factory=dict)  # its last places, oldest first
    # The newest of those. It is kept only once Mario lands again, since he may be about to die.
    pending: Place | None = None


class Curriculum(BatchWrapper):
    """Starts each game where practice is most needed. An episode with a head start is not logged.

    It chooses among *groups* of `levels`. Most groups are one stage. The generated stages are one
    group, and so are the drawn ones if there are many. A stage of those two *mixed* groups seldom
    comes twice, so they keep no places, and they get a fixed share of the episodes.
    """

    def __init__(self, games: Batch, settings: MarioSettings, levels: Sequence[Level]) -> None:
        super().__init__(games)
        self._settings = settings
        self._generator = np.random.default_rng()

        # For each group.
        drawings = grouped_drawings(levels)
        self._groups = [[level] for level in levels if not (drawings and level.drawing)]
        if drawings:
            self._groups.append(drawings)
        self._is_mixed = np.array([group in (drawings, [ANY_GENERATED]) for group in self._groups])
        self._clear_rates = np.zeros(len(self._groups))
        self._places = [Places() for _ in self._groups]
        shared = deque[_Start](maxlen=_REWINDS_KEPT)  # by all the groups of one stage
        self._rewinds = [shared.copy() if is_mixed else shared for is_mixed in self._is_mixed]

        # For each slot.
        self._attempts = [_Attempt() for _ in range(len(games))]
        self._steps = np.zeros(len(games), int)
        self._is_deep_start = np.zeros(len(games), bool)
        self._detour_steps = np.zeros(len(games), int)
        self._detour_actions = np.zeros(len(games), int)

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        if seed is not None:
            self._generator = np.random.default_rng([seed, 1])
        self._steps[slot] = 0
        self._is_deep_start[slot] = False
        self._detour_steps[slot] = 0
        if options and "state" in options:  # the archive has chosen this start
            self._attempts[slot] = _Attempt(has_head_start=True)
            self._games.reset(slot, seed, options | {"level": options["state"].level})
            return

        generator = self._generator
        group, state = self._choose_start()
        levels = self._groups[group]
        level = levels[int(generator.integers(len(levels)))]
        is_midway = has_drifted = is_big = False
        if self._settings.varied_starts and state is None:
            # Only the game's own stages are ever met in a whole game.
            is_midway = generator.random() < _MIDWAY_SHARE and level.is_original
            has_drifted = generator.random() < _DRIFT_SHARE and level.is_original
            is_big = generator.random() < _BIG_SHARE
        drift = generator.random() if has_drifted else 0.0

        self._attempts[slot] = _Attempt(group, state is not None or is_midway or is_big)
        start = {"level": level, "state": state, "midway": is_midway, "drift": drift}
        self._games.reset(slot, seed, start)
        if state is not None:
            self._begin_deep_start(slot)
        if self._settings.varied_starts:
            _vary(self.ram(slot), generator, is_big)

    def nudged(self, actions: np.ndarray) -> np.ndarray:
        is_on_detour = self._steps < self._detour_steps
        return np.where(is_on_detour, self._detour_actions, super().nudged(actions))

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        rewards, terminated, truncated = self._games.step(actions, slots)
        self._steps[slots] += 1
        steps = self._steps[slots]
        ended = terminated | truncated
        for slot in slots[ended].tolist():
            self._note_ending(slot)
        if self._settings.deep_starts:
            for slot in slots[~ended & (steps % _STEPS_BETWEEN_STATES == 0)].tolist():
                self._note_place(slot)
        is_cut = ~ended & self._is_deep_start[slots] & (steps >= _DEEP_START_STEPS)
        for slot in slots[is_cut].tolist():
            self._note_cut(slot)
        return Outcome(rewards, terminated, truncated | is_cut)

    def episode(self, slot: int) -> Episode | None:
        return None if self._attempts[slot].has_head_start else self._games.episode(slot)

    def _choose_start(self) -> _Start:
        generator = self._generator
        if generator.random() >= self._settings.deep_starts:
            return _Start(self._draw_group(1 + _MASTERED_WEIGHT - self._clear_rates), None)
        group = self._draw_group(np.array([places.weight for places in self._places]))
        starts: Sequence[_Start] = self._rewinds[group]
        if not self._is_mixed[group]:
            takes_a_rewind = bool(starts) and generator.random() < _REWIND_SHARE
            if not takes_a_rewind:
                starts = [_Start(group, state) for state in self._places[group].draw(generator)]
        if not starts:
            return _Start(group, None)
        return starts[int(generator.integers(len(starts)))]

    def _draw_group(self, weights: np.ndarray) -> int:
        """Draw by `weights`, after giving the mixed groups their fixed share."""
        others = weights[~self._is_mixed].sum() or 1.0
        weights[self._is_mixed] = others * GENERATED_SHARE / (1 - GENERATED_SHARE)
        return self._generator.choice(len(weights), p=weights / weights.sum())

    def _begin_deep_start(self, slot: int) -> None:
        generator = self._generator
        memory = self.ram(slot)
        self._is_deep_start[slot] = True
        # States are saved in deep starts too, so a chain of them would run the clock down.
        memory[ram.CLOCK_DIGITS.start] = _CLOCK_HUNDREDS
        self._attempts[slot].origin = [place_in(memory)]
        if generator.random() < _DETOUR_SHARE:
            actions = ACTION_SETS[self._settings.actions]
            self._detour_steps[slot] = generator.integers(1, _LONGEST_DETOUR + 1)
            self._detour_actions[slot] = generator.integers(len(actions))

    def _note_place(self, slot: int) -> None:
        """Save the game's state, if Mario is standing or swimming in a new place."""
        attempt = self._attempts[slot]
        places = self._places[attempt.group]
        memory = self.ram(slot)
        if not ram.on_ground(memory) and not memory[ram.SWIMMING]:
            return
        if attempt.pending and not self._is_mixed[attempt.group]:
            places.add(attempt.pending, attempt.recent[attempt.pending])
        attempt.pending = None

        place = place_in(memory)
        if place in attempt.recent or place in attempt.origin:
            return
        state = self._games.save_state(slot)
        referee = state.referee
        was_sent_back = referee.x + PLACE_WIDTH < referee.furthest[referee.area]
        if was_sent_back and not self._settings.maze_help:
            return  # a maze has looped, and covering the same ground again pays nothing
        attempt.recent[place] = state
        attempt.pending = place
        if len(attempt.recent) > _RECENT_PLACES:
            oldest = next(iter(attempt.recent))
            del attempt.recent[oldest]
            places.judge([oldest], failed=False)

    def _note_cut(self, slot: int) -> None:
        """A deep start has survived to its limit. That is a failure only if Mario got nowhere."""
        attempt = self._attempts[slot]
        places = self._places[attempt.group]
        earned = (self._games.episode(slot) or {})["return"]
        if earned < PLACE_WIDTH * REWARD_PER_PIXEL:
            places.judge([*attempt.origin, *attempt.recent], failed=True)
        else:
            places.judge(attempt.origin, failed=False)

    def _note_ending(self, slot: int) -> None:
        attempt = self._attempts[slot]
        group = attempt.group
        cleared = (self._games.episode(slot) or {})["flag"]
        self._places[group].judge([*attempt.origin, *attempt.recent], failed=not cleared)
        if not cleared and not self._is_deep_start[slot]:
            states = list(attempt.recent.values())[:_REWINDS_FOR_A_FAILURE]
            self._rewinds[group].extend(_Start(group, state) for state in states)
        # An agent with no reward must not learn of the flag, even through the choice of stage.
        if not attempt.has_head_start and self._settings.reward != "none":
            self._clear_rates[group] += (cleared - self._clear_rates[group]) / _CLEAR_RATE_WINDOW


def _vary(memory: memoryview, generator: np.random.Generator, is_big: bool) -> None:
    """Scramble the bytes that enemies take their timing and choices from, and set Mario's size."""
    for address in (ram.FRAME_COUNTER, *range(ram.SIZE)[ram.RANDOM_BYTES]):
        memory[address] = int(generator.integers(1, 256))
    if is_big:
        memory[ram.IS_SMALL] = 0
        memory[ram.POWER_UP] = int(generator.integers(1, 3))  # a mushroom or a flower

"""Chooses where training episodes start: on which stage, and at which point of it."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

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

_MASTERY_MEMORY = 20  # episodes
_MASTERED_WEIGHT = 0.1  # so that a mastered stage is not forgotten
_STEPS_BETWEEN_STATES, _REWINDS_KEPT = 6, 64
# A retry that has got this far past its start has passed the trouble, and may as well end.
_RETRY_STEPS = 72
_PLACES_BLAMED = 3  # for a failure
# Of deep starts. Places find the walls, and rewinds the rare slips of a good player.
_REWIND_SHARE = 0.5
_BIG_SHARE, _MIDWAY_SHARE, _DRIFT_SHARE = 0.15, 0.15, 0.5  # of varied starts
# A policy's own noise never waits or turns back for long enough to learn that it should.
_DETOUR_SHARE, _LONGEST_DETOUR = 0.4, 10  # of deep starts, and steps
_AMPLE_TIME = 3  # in hundreds


@dataclass
class _Attempt:
    """One slot's episode."""

    stage: int = 0
    is_helped: bool = False
    origin: list[Place] = field(default_factory=list)  # of a deep start, to blame for all of it
    trail: dict[Place, SavedState] = field(default_factory=dict)  # his latest places
    unproven: Place | None = None  # the last of them; he may have been about to die there


class Curriculum(BatchWrapper):
    """Plays most the stages that it fails. An episode with a head start is left out of the logs."""

    def __init__(
        self,
        games: Batch,
        settings: MarioSettings,
        levels: Sequence[Level],
    ) -> None:
        super().__init__(games)
        self._settings = settings
        group = grouped_drawings(levels)
        self._entries = [[level] for level in levels if not (group and level.drawing)]
        self._entries += [group] if group else []
        # A stream's stages seldom or never come twice, so it keeps no places.
        self._is_stream = np.array([entry in (group, [ANY_GENERATED]) for entry in self._entries])
        self._mastery = np.zeros(len(self._entries))
        # Moments before the latest failures. The stages that are in no stream share theirs.
        shared = deque[tuple[int, SavedState]](maxlen=_REWINDS_KEPT)
        self._rewinds = [shared.copy() if is_stream else shared for is_stream in self._is_stream]
        self._places = [Places() for _ in self._entries]
        self._attempts = [_Attempt() for _ in range(len(games))]
        self._steps, self._is_retry = np.zeros(len(games), int), np.zeros(len(games), bool)
        self._detours, self._held = np.zeros((2, len(games)), int)  # so many steps, of this action
        self._generator = np.random.default_rng()

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        if seed is not None:
            self._generator = np.random.default_rng([seed, 1])
        if options and "state" in options:  # the archive has chosen this start
            self._attempts[slot] = _Attempt(is_helped=True)
            self._games.reset(slot, seed, options | {"level": options["state"].level})
            return
        generator, is_varied = self._generator, self._settings.varied_starts
        stage, state = self._stage_and_head_start()
        level = self._entries[stage][int(generator.integers(len(self._entries[stage])))]
        is_real = level.is_original  # and so met in a whole game
        is_midway, has_drifted, is_big = (
            is_varied and state is None and generator.random() < share
            for share in (_MIDWAY_SHARE * is_real, _DRIFT_SHARE * is_real, _BIG_SHARE)
        )
        self._attempts[slot] = _Attempt(stage, state is not None or is_midway or is_big)
        self._is_retry[slot], self._steps[slot] = state is not None, 0
        self._detours[slot] = 0
        start = {"level": level, "state": state, "midway": is_midway}
        self._games.reset(slot, seed, start | {"drift": generator.random() if has_drifted else 0.0})
        if state:  # or starts from starts would run the clock down
            self.ram(slot)[ram.CLOCK_DIGITS.start] = _AMPLE_TIME
            self._attempts[slot].origin = [place_in(self.ram(slot))]
            if generator.random() < _DETOUR_SHARE:
                self._detours[slot] = generator.integers(1, _LONGEST_DETOUR + 1)
                self._held[slot] = generator.integers(len(ACTION_SETS[self._settings.actions]))
        if is_varied:
            _vary(self.ram(slot), generator, is_big)

    def _stage_and_head_start(self) -> tuple[int, SavedState | None]:
        generator = self._generator
        if generator.random() >= self._settings.deep_starts:
            return self._any_stage(1 + _MASTERED_WEIGHT - self._mastery), None
        stage = self._any_stage(np.array([places.weight for places in self._places]))
        starts: Sequence[tuple[int, SavedState]] = self._rewinds[stage]
        if not self._is_stream[stage] and not (starts and generator.random() < _REWIND_SHARE):
            starts = [(stage, state) for state in self._places[stage].draw(generator)]
        return starts[int(generator.integers(len(starts)))] if starts else (stage, None)

    def _any_stage(self, weights: np.ndarray) -> int:
        others = weights[~self._is_stream].sum() or 1.0
        weights[self._is_stream] = others * GENERATED_SHARE / (1 - GENERATED_SHARE)
        return self._generator.choice(len(weights), p=weights / weights.sum())

    def nudged(self, actions: np.ndarray) -> np.ndarray:
        return np.where(self._steps < self._detours, self._held, super().nudged(actions))

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        rewards, terminated, truncated = self._games.step(actions, slots)
        self._steps[slots] += 1
        steps, ended = self._steps[slots], terminated | truncated
        for slot in slots[ended].tolist():
            self._learn_from(slot)
        if self._settings.deep_starts:
            for slot in slots[~ended & (steps % _STEPS_BETWEEN_STATES == 0)].tolist():
                self._note_place(slot, self._attempts[slot])
        is_past_trouble = ~ended & self._is_retry[slots] & (steps >= _RETRY_STEPS)
        for slot in slots[is_past_trouble].tolist():
            attempt, earned = self._attempts[slot], (self._games.episode(slot) or {})["return"]
            only_waited = earned < PLACE_WIDTH * REWARD_PER_PIXEL
            blamed = [*attempt.origin, *(attempt.trail if only_waited else ())]
            self._places[attempt.stage].judge(blamed, failed=only_waited)
        return Outcome(rewards, terminated, truncated | is_past_trouble)

    def _note_place(self, slot: int, attempt: _Attempt) -> None:
        memory, places, trail = self.ram(slot), self._places[attempt.stage], attempt.trail
        if not ram.on_ground(memory) and not memory[ram.SWIMMING]:
            return
        if attempt.unproven and not self._is_stream[attempt.stage]:
            places.add(attempt.unproven, trail[attempt.unproven])
        attempt.unproven = None
        if (place := place_in(memory)) in (*trail, *attempt.origin):
            return
        state = self._games.save_state(slot)
        is_lap = state.referee.x + PLACE_WIDTH < state.referee.furthest[state.referee.area]
        if is_lap and not self._settings.maze_help:
            return  # a maze has sent him back, and this lap pays nothing
        trail[place], attempt.unproven = state, place
        if len(trail) > _PLACES_BLAMED:
            del trail[passed := next(iter(trail))]
            places.judge([passed], failed=False)

    def _learn_from(self, slot: int) -> None:
        attempt, cleared = self._attempts[slot], (self._games.episode(slot) or {})["flag"]
        stage = attempt.stage
        self._places[stage].judge([*attempt.origin, *attempt.trail], failed=not cleared)
        if not cleared and not self._is_retry[slot]:
            self._rewinds[stage].extend((stage, state) for state in [*attempt.trail.values()][:2])
        if attempt.is_helped:
            return
        if self._settings.reward != "none":  # or the choice of stage would tell of the flag
            self._mastery[stage] += (cleared - self._mastery[stage]) / _MASTERY_MEMORY

    def episode(self, slot: int) -> Episode | None:
        return None if self._attempts[slot].is_helped else self._games.episode(slot)


def _vary(memory: memoryview, generator: np.random.Generator, is_big: bool) -> None:
    """Enemies take their timing and their choices from these bytes."""
    for address in (ram.FRAME_COUNTER, *range(ram.SIZE)[ram.RANDOM_BYTES]):
        memory[address] = int(generator.integers(1, 256))
    if is_big:
        memory[ram.IS_SMALL], memory[ram.POWER_UP] = 0, int(generator.integers(1, 3))

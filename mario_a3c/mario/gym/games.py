"""What `Mario` and `MarioVector` share: a batch made from keywords, and exact saved states."""

import copy
import dataclasses
import os
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from mario_a3c.errors import InputError, nearest_hint
from mario_a3c.games.batch import EnvBatch, Outcome
from mario_a3c.mario.batch.games import MarioBatch
from mario_a3c.mario.env import frames_per_second
from mario_a3c.mario.game import MarioGame
from mario_a3c.mario.session import SavedState
from mario_a3c.mario.stages.options import read_options, stage_text
from mario_a3c.mario.views.kinds import KINDS
from mario_a3c.mario.wrappers import refuse_start
from mario_a3c.settings.fields import parse_choice, parse_number, parse_value
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.wrappers.actions import ACTION_SETS, action_names
from mario_a3c.wrappers.base import Options

_FIELDS = {field.name: field for field in dataclasses.fields(MarioSettings)}
_KEYWORDS = (
    "actions",
    "frame_skip",
    "frame_size",
    "frame_stack",
    "noops",
    "sticky_frames",
    "stall_steps",
    "emulator",
)


class GymState(NamedTuple):
    """All that it takes to go on exactly as the saved episode did."""

    game: SavedState
    observation: np.ndarray
    generator: np.random.Generator
    steps: int
    has_ended: bool
    closeup_corner: tuple[int, int] | None  # a flashing Mario could not be found again


class _WrapperBatch(EnvBatch):
    """Games on nes-py, with those methods of `MarioBatch` that `EnvBatch` lacks."""

    def infos(self) -> dict[str, np.ndarray]:
        infos = [self.info(slot) for slot in range(len(self))]
        first = next(filter(None, infos))
        infos = [info or first for info in infos]  # a game that was never reset has none
        return {
            key: np.array([info[key] for info in infos], object if key == "stage" else None)
            for key in first
        }

    def go_on_from(self, slot: int, observation: np.ndarray) -> None:
        self.observations[slot] = observation
        if self.envs[slot].has_wrapper_attr("go_on_from"):
            self.envs[slot].get_wrapper_attr("go_on_from")(observation)

    def closeup_corner(self, slot: int) -> tuple[int, int]:
        return self.envs[slot].get_wrapper_attr("corner")

    def move_closeup(self, slot: int, corner: tuple[int, int]) -> None:
        self.envs[slot].set_wrapper_attr("corner", corner)

    def set_frames_without_progress(self, slot: int, frames: int) -> None:
        self.envs[slot].get_wrapper_attr("referee").frames_without_progress = frames

    def generator(self, slot: int) -> np.random.Generator:
        return self.envs[slot].np_random

    def use_generator(self, slot: int, generator: np.random.Generator) -> None:
        self.envs[slot].np_random = generator

    def render(self, slot: int) -> Any:
        return self.envs[slot].render()


def _settings(observation: str, keywords: dict[str, Any]) -> MarioSettings:
    for name in keywords.keys() - _KEYWORDS:
        hint = nearest_hint(name, [*_KEYWORDS, "stage", "observation", "render_mode"])
        raise InputError(f"Mario-v0 has no keyword {name!r}{hint}")
    given: dict[str, Any] = {"stall_steps": 0} | keywords
    actions: Any = given.pop("actions", MarioSettings.actions)
    if isinstance(actions, str):
        actions = parse_choice("actions", actions, tuple(ACTION_SETS))
    return MarioSettings(
        actions=actions,  # which here may also be a list
        observation=parse_choice("observation", observation, tuple(KINDS)),
        **{name: parse_value(_FIELDS[name], value) for name, value in given.items()},
    )


class GymGames:
    """`size` games, with the step counts and the flags that Gymnasium's API needs."""

    def __init__(
        self,
        size: int,
        most_steps: int | None,
        render_mode: str | None,
        /,
        stage: str | os.PathLike[str] = "1-1",
        observation: str = "pixels",
        **keywords: Any,
    ) -> None:
        settings = _settings(observation, keywords)
        self.action_names = action_names(settings.actions)
        refuse_start(settings.actions)
        # As for `gym.make`, -1 is no limit.
        self._most_steps = parse_number("max_episode_steps", most_steps or -1, int, -1, 10**12)
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode must be rgb_array or None, not {render_mode!r}")
        name = stage_text(stage)
        if not MarioGame.claims(name):
            raise InputError(
                f"stage must be such as 1-1, 1-1,1-2, all, generated or my-stage.txt, not {stage!r}"
            )
        game = MarioGame(name).for_validation()  # people train on this, so no scoring seeds
        self.batch: MarioBatch | _WrapperBatch
        if settings.emulator == "builtin":
            self.batch = MarioBatch(game.pool, settings, size)
        else:
            self.batch = _WrapperBatch([game.make_env(settings) for _ in range(size)])
        self._pool = game.pool
        self._has_closeup = settings.observation == "closeup"
        self._steps = np.zeros(size, int)
        self.steps_per_second = frames_per_second(game.levels[0]) / settings.frame_skip
        self.has_begun = np.zeros(size, bool)
        self.has_ended = np.zeros(size, bool)

    def spaces(self) -> tuple[gym.spaces.Box, gym.spaces.Discrete]:
        """Return one game's observation space and action space."""
        shape = self.batch.observations.shape[1:]
        return gym.spaces.Box(0, 255, shape, np.uint8), gym.spaces.Discrete(len(self.action_names))

    def action_meanings(self) -> list[str]:
        return [name.upper() for name in self.action_names]

    def check_options(self, options: Options) -> None:
        state = read_options(options, self._pool).get("state")
        if state is not None and not isinstance(state, GymState):
            raise InputError(f"a state must come from save_state(), not be {type(state).__name__}")

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        """Start an episode, or go on exactly as a state's did. A seed then gives other slips."""
        batch = self.batch
        state = (options or {}).get("state")
        if state is not None:
            options = {"state": state.game}
        batch.reset(slot, seed, options)
        self.has_begun[slot] = True
        if state is None:
            self.has_ended[slot] = False
            self._steps[slot] = 0
            return
        self.has_ended[slot] = state.has_ended
        self._steps[slot] = state.steps
        batch.set_frames_without_progress(slot, state.game.referee.frames_without_progress)
        if state.observation.shape == batch.observations.shape[1:]:
            batch.go_on_from(slot, state.observation)
        if self._has_closeup and state.closeup_corner:
            batch.move_closeup(slot, state.closeup_corner)
        if seed is None:
            batch.use_generator(slot, copy.deepcopy(state.generator))

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        rewards, terminated, truncated = self.batch.step(actions, slots)
        self._steps[slots] += 1
        if self._most_steps > 0:
            truncated |= self._steps[slots] >= self._most_steps
        self.has_ended[slots] = terminated | truncated
        return Outcome(rewards, terminated, truncated)

    def save_state(self, slot: int) -> GymState:
        self.check_begun(slot)
        return GymState(
            self.batch.save_state(slot),
            self.batch.observations[slot].copy(),
            copy.deepcopy(self.batch.generator(slot)),
            int(self._steps[slot]),
            bool(self.has_ended[slot]),
            self.batch.closeup_corner(slot) if self._has_closeup else None,
        )

    def render(self, slot: int) -> np.ndarray:
        self.check_begun(slot)
        return self.batch.render(slot)

    def check_begun(self, slots: int | slice = slice(None)) -> None:
        if not self.has_begun[slots].all():
            raise gym.error.ResetNeeded("no episode has begun; call reset()")

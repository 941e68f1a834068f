"""What both forms of Mario-v0 stand on: keywords made into a batch, and exact saved states."""

import copy
import dataclasses
from typing import Any

import gymnasium as gym
import numpy as np

from mario_a3c.errors import InputError, nearest_hint
from mario_a3c.games.batch import EnvBatch
from mario_a3c.games.mario.batch import MarioBatch
from mario_a3c.games.mario.env import FRAMES_PER_SECOND, SavedState
from mario_a3c.games.mario.game import MarioGame
from mario_a3c.games.mario.settings import MarioSettings
from mario_a3c.settings import parse_choice, parse_value
from mario_a3c.wrappers.actions import ACTION_SETS
from mario_a3c.wrappers.base import Options

_FIELDS = {field.name: field for field in dataclasses.fields(MarioSettings)}
_OBSERVATIONS = ("pixels", "tiles", "ram", "rgb")  # a saved state would lack a closeup's place
_KEYWORDS = (
    *("actions", "frame_skip", "frame_size", "frame_stack"),
    *("noops", "sticky_frames", "stall_steps", "emulator"),
)


class _WrapperBatch(EnvBatch):
    """The rest of `MarioBatch`'s methods, for nes-py."""

    def infos(self) -> dict[str, np.ndarray]:
        infos = [self.info(slot) for slot in range(len(self))]
        first = next(filter(None, infos))  # a game that was never reset has none
        return {
            key: np.array(
                [(info or first)[key] for info in infos], object if key == "stage" else None
            )
            for key in first
        }

    def go_on_from(self, slot: int, observation: np.ndarray) -> None:
        self.observations[slot] = observation
        if self.envs[slot].has_wrapper_attr("go_on_from"):
            self.envs[slot].get_wrapper_attr("go_on_from")(observation)

    def generator(self, slot: int) -> np.random.Generator:
        return self.envs[slot].np_random

    def use_generator(self, slot: int, generator: np.random.Generator) -> None:
        self.envs[slot].np_random = generator

    def render(self, slot: int) -> Any:
        return self.envs[slot].render()


def _settings(observation: str, most_steps: int | None, keywords: dict[str, Any]) -> MarioSettings:
    for name in keywords.keys() - _KEYWORDS:
        hint = nearest_hint(name, [*_KEYWORDS, "stage", "observation", "render_mode"])
        raise InputError(f"Mario-v0 has no keyword {name!r}{hint}")
    given = {"stall_steps": 0, "episode_steps": most_steps or 0} | keywords
    return MarioSettings(
        observation=parse_choice("observation", observation, _OBSERVATIONS),
        **{name: parse_value(_FIELDS[name], value) for name, value in given.items()},
    )


class GymGames:
    def __init__(
        self,
        size: int,
        most_steps: int | None,
        render_mode: str | None,
        /,
        stage: str = "1-1",
        observation: str = "pixels",
        **keywords: Any,
    ) -> None:
        settings = _settings(observation, most_steps, keywords)
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode must be rgb_array or None, not {render_mode!r}")
        if not (isinstance(stage, str) and MarioGame.claims(stage.strip())):
            raise InputError(f"stage must be such as 1-1, 1-1,1-2, all or generated, not {stage!r}")
        game = MarioGame(stage).for_validation()  # people train on this, so no scoring seeds
        self.batch: MarioBatch | _WrapperBatch
        if settings.emulator == "builtin":
            self.batch = MarioBatch(game.pool, settings, size)
        else:
            self.batch = _WrapperBatch([game.make_env(settings) for _ in range(size)])
        self.action_names = ACTION_SETS[settings.actions]
        self.steps_per_second = FRAMES_PER_SECOND / settings.frame_skip
        self.has_begun, self.has_ended = np.zeros((2, size), bool)

    def spaces(self) -> tuple[gym.spaces.Box, gym.spaces.Discrete]:
        """Return one game's observation space and action space."""
        shape = self.batch.observations.shape[1:]
        return gym.spaces.Box(0, 255, shape, np.uint8), gym.spaces.Discrete(len(self.action_names))

    def reset(self, slot: int, seed: int | None, options: Options) -> None:
        """With a state, go on as its episode did. A seed then draws other sticky frames."""
        self.batch.reset(slot, seed, options)
        state = (options or {}).get("state")
        self.has_begun[slot], self.has_ended[slot] = True, state is not None and state.has_ended
        if state is None:
            return
        if np.shape(state.observation) == self.batch.observations.shape[1:]:
            self.batch.go_on_from(slot, state.observation)
        if seed is None and state.generator is not None:
            self.batch.use_generator(slot, copy.deepcopy(state.generator))

    def save_state(self, slot: int) -> SavedState:
        self.check_begun(slot)
        return self.batch.save_state(slot)._replace(
            observation=self.batch.observations[slot].copy(),
            generator=copy.deepcopy(self.batch.generator(slot)),
            has_ended=bool(self.has_ended[slot]),
        )

    def render(self, slot: int) -> np.ndarray:
        self.check_begun(slot)
        return self.batch.render(slot)

    def check_begun(self, slots: int | slice = slice(None)) -> None:
        if not self.has_begun[slots].all():
            raise gym.error.ResetNeeded("no episode has begun; call reset()")

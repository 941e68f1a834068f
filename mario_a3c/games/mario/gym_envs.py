"""Mario-v0, for `gym.make` and `gym.make_vec`."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from mario_a3c.errors import InputError
from mario_a3c.games.mario.env import FRAMES_PER_SECOND, SavedState
from mario_a3c.games.mario.gym_games import GymGames
from mario_a3c.settings import parse_number
from mario_a3c.wrappers.base import Options, Reset, Step

_METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": FRAMES_PER_SECOND}
_MOST_GAMES = 65_536
_ONLY_SLOT = np.zeros(1, np.int64)


class Mario(gym.Env):
    """One game, with its preprocessing inside, so that a saved state can hold all of it."""

    metadata = _METADATA

    def __init__(self, render_mode: str | None = None, **keywords: Any) -> None:
        self._games = games = GymGames(1, None, render_mode, **keywords)
        self.observation_space, self.action_space = games.spaces()
        self.render_mode, self.action_names = render_mode, games.action_names
        observation = keywords.get("observation", "pixels")
        self.is_preprocessed, self.shows_tiles = observation != "rgb", observation == "tiles"
        self.metadata = self.metadata | {"render_fps": games.steps_per_second}

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        super().reset(seed=seed)
        batch = self._games.batch
        batch.use_generator(0, self.np_random)
        self._games.reset(0, seed, options)
        self._np_random = batch.generator(0)
        return batch.observations[0].copy(), batch.info(0)

    def step(self, action: Any) -> Step:
        batch = self._games.batch
        outcome = batch.step(np.reshape(action, -1), _ONLY_SLOT)
        reward, terminated, truncated = (values.item() for values in outcome)
        self._games.has_ended[0] = terminated or truncated
        return batch.observations[0].copy(), reward, terminated, truncated, batch.info(0)

    def save_state(self) -> SavedState:
        """Return what `reset(options={"state": ...})` goes on from."""
        return self._games.save_state(0)

    def render(self) -> Any:
        return self._games.render(0) if self.render_mode else None

    def close(self) -> None:
        self._games.batch.close()


class MarioVector(VectorEnv):
    """Many games in one compiled call. One that ends is reset by the next step."""

    metadata = _METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        **keywords: Any,
    ) -> None:
        self.num_envs = size = parse_number("num_envs", num_envs, int, 1, _MOST_GAMES)
        self._games = games = GymGames(size, max_episode_steps, render_mode, **keywords)
        self.single_observation_space, self.single_action_space = games.spaces()
        self.observation_space = batch_space(self.single_observation_space, size)
        self.action_space = batch_space(self.single_action_space, size)
        self.render_mode, self.action_names = render_mode, games.action_names
        self.metadata = self.metadata | {"render_fps": games.steps_per_second}

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Options = None
    ) -> Reset:
        """One seed becomes seed, seed + 1, ... The option "state" is one for all, or one each."""
        options = dict(options or {})
        mask = np.asarray(options.pop("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool or not mask.any():
            raise InputError(f"reset_mask must be {self.num_envs} booleans, at least one true")
        if isinstance(seed, Integral):
            super().reset(seed=int(seed))
            seed = range(int(seed), int(seed) + self.num_envs)
        seeds, states = self._each("seed", seed), self._each("state", options.get("state"))
        for slot in np.flatnonzero(mask).tolist():
            own_seed = int(seeds[slot]) if isinstance(seeds[slot], Integral) else seeds[slot]
            self._games.reset(slot, own_seed, options | {"state": states[slot]})
        return self._games.batch.observations.copy(), self._infos(mask)

    def _each(self, name: str, values: Any) -> Sequence[Any]:
        if isinstance(values, SavedState) or not isinstance(
            values, list | tuple | range | np.ndarray
        ):
            return [values] * self.num_envs
        if len(values) != self.num_envs:
            raise InputError(
                f"expected a {name} for each of {self.num_envs} games, not {len(values)}"
            )
        return list(values)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        games, actions = self._games, np.asarray(actions)
        games.check_begun()
        if actions.shape != (self.num_envs,):
            raise ValueError(f"actions must have the shape ({self.num_envs},), not {actions.shape}")
        rewards, (terminated, truncated) = (
            np.zeros(self.num_envs),
            np.zeros((2, self.num_envs), bool),
        )
        if (going := np.flatnonzero(~games.has_ended)).size:
            outcome = games.batch.step(actions[going], going)
            rewards[going], terminated[going], truncated[going] = outcome
        for slot in np.flatnonzero(games.has_ended).tolist():
            games.reset(slot, None, None)
        games.has_ended = terminated | truncated
        infos = self._infos(games.has_begun)
        return games.batch.observations.copy(), rewards, terminated, truncated, infos

    def _infos(self, mask: np.ndarray) -> dict[str, Any]:
        infos = self._games.batch.infos()
        return infos | {f"_{key}": mask.copy() for key in infos}

    def save_state(self) -> list[SavedState]:
        """Return what `reset(options={"state": ...})` goes on from: a state for each game."""
        return [self._games.save_state(slot) for slot in range(self.num_envs)]

    def render(self) -> Any:
        return tuple(map(self._games.render, range(self.num_envs))) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        self._games.batch.close()

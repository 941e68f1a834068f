"""Mario-v0, for `gym.make` and `gym.make_vec`."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from mario_a3c.errors import InputError
from mario_a3c.mario.gym.games import GymGames, GymState
from mario_a3c.nes.regions import PAL
from mario_a3c.settings.fields import parse_number
from mario_a3c.wrappers.base import Options, Reset, Step

_METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": PAL.frames_per_second}
_MOST_GAMES = 65_536
_PER_GAME_OPTIONS = {"state", "stage"}
_ONLY_SLOT = np.zeros(1, np.int64)


class Mario(gym.Env):
    """One game. An episode is one life, and an action is an index into `action_names`.

    Observations are uint8: "pixels" [42, 42, 4] by default, "tiles" [32, 24, 4], "ram" [2048] or
    "rgb" [240, 256, 3]. The preprocessing is inside, so that a saved state can hold all of it.
    docs/gymnasium.md lists the keywords, the keys of `info` and the options of a reset.
    """

    metadata = _METADATA

    def __init__(self, render_mode: str | None = None, **keywords: Any) -> None:
        self._games = games = GymGames(1, None, render_mode, **keywords)
        self.observation_space, self.action_space = games.spaces()
        self.render_mode = render_mode
        self.action_names = games.action_names
        observation = keywords.get("observation", "pixels")
        self.is_preprocessed = observation != "rgb"
        self.shows_tiles = observation == "tiles"
        self.metadata = self.metadata | {"render_fps": games.steps_per_second}

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        """Return the first observation and `info`. `options` may have a "stage" or a "state"."""
        self._games.check_options(options)
        super().reset(seed=seed)
        batch = self._games.batch
        batch.use_generator(0, self.np_random)
        self._games.reset(0, seed, options)
        self._np_random = batch.generator(0)
        return batch.observations[0].copy(), batch.info(0)

    def step(self, action: Any) -> Step:
        """Hold the action for `frame_skip` frames. A time-out or a frozen game truncates."""
        batch = self._games.batch
        outcome = self._games.step(np.reshape(action, -1), _ONLY_SLOT)
        reward, terminated, truncated = (values.item() for values in outcome)
        return batch.observations[0].copy(), reward, terminated, truncated, batch.info(0)

    def save_state(self) -> GymState:
        """Return what `reset(options={"state": ...})` goes on from."""
        return self._games.save_state(0)

    @property
    def ram(self) -> np.ndarray:
        """The console's 2,048 bytes of live memory."""
        return np.asarray(self._games.batch.ram(0))

    def get_action_meanings(self) -> list[str]:
        return self._games.action_meanings()

    def render(self) -> Any:
        return self._games.render(0) if self.render_mode else None

    def close(self) -> None:
        self._games.batch.close()


class MarioVector(VectorEnv):
    """B = `num_envs` games in one compiled call, with any of Gymnasium's modes of autoreset.

    It takes the keywords of `Mario`. Observations, and each value of `info`, gain a first axis B.
    """

    metadata = _METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **keywords: Any,
    ) -> None:
        self.num_envs = size = parse_number("num_envs", num_envs, int, 1, _MOST_GAMES)
        self._games = games = GymGames(size, max_episode_steps, render_mode, **keywords)
        self.single_observation_space, self.single_action_space = games.spaces()
        self.observation_space = batch_space(self.single_observation_space, size)
        self.action_space = batch_space(self.single_action_space, size)
        self.render_mode = render_mode
        self.action_names = games.action_names
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self.metadata = self.metadata | {
            "render_fps": games.steps_per_second,
            "autoreset_mode": self.autoreset_mode,
        }

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Options = None
    ) -> Reset:
        """One seed becomes seed, seed + 1, ... A state or stage is one for all, or one each."""
        options = dict(options or {})
        mask = np.asarray(options.pop("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool or not mask.any():
            raise InputError(f"reset_mask must be {self.num_envs} booleans, at least one true")
        if isinstance(seed, Integral):
            super().reset(seed=int(seed))
            seed = range(int(seed), int(seed) + self.num_envs)
        seeds = self._each("seed", seed)
        slots = np.flatnonzero(mask).tolist()
        own_options = {slot: dict(options) for slot in slots}
        for name in options.keys() & _PER_GAME_OPTIONS:
            values = self._each(name, options[name])
            for slot in slots:
                own_options[slot][name] = values[slot]
        for slot in slots:  # all of them first, so that a bad one resets no game
            self._games.check_options(own_options[slot])
        for slot in slots:
            own_seed = int(seeds[slot]) if isinstance(seeds[slot], Integral) else seeds[slot]
            self._games.reset(slot, own_seed, own_options[slot])
        return self._games.batch.observations.copy(), self._infos(mask)

    def _each(self, name: str, values: Any) -> Sequence[Any]:
        """Return a value for each game, from a list of them or from one for all."""
        is_list = isinstance(values, list | tuple | range | np.ndarray)
        if not is_list or isinstance(values, GymState):  # a state is a tuple too
            return [values] * self.num_envs
        if len(values) != self.num_envs:
            raise InputError(
                f"expected a {name} for each of {self.num_envs} games, not {len(values)}"
            )
        return list(values)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Take actions [B]. Return observations, rewards, terminated, truncated and `info`."""
        games = self._games
        actions = np.asarray(actions)
        games.check_begun()
        if actions.shape != (self.num_envs,):
            raise ValueError(f"actions must have the shape ({self.num_envs},), not {actions.shape}")
        waiting = np.flatnonzero(games.has_ended)
        going = np.flatnonzero(~games.has_ended)
        if waiting.size and self.autoreset_mode == AutoresetMode.DISABLED:
            raise gym.error.ResetNeeded(f"games {waiting.tolist()} have ended; reset them")
        rewards = np.zeros(self.num_envs)
        terminated = np.zeros(self.num_envs, bool)
        truncated = np.zeros(self.num_envs, bool)
        if going.size:
            rewards[going], terminated[going], truncated[going] = games.step(actions[going], going)
        for slot in waiting.tolist():
            games.reset(slot)
        finals = self._restart() if self.autoreset_mode == AutoresetMode.SAME_STEP else {}
        infos = self._infos(games.has_begun) | finals
        return games.batch.observations.copy(), rewards, terminated, truncated, infos

    def _restart(self) -> dict[str, Any]:
        """Reset the games that have just ended, and return their last observations and infos."""
        batch = self._games.batch
        finals: dict[str, Any] = {}
        for slot in np.flatnonzero(self._games.has_ended).tolist():
            last = {"final_obs": batch.observations[slot].copy(), "final_info": batch.info(slot)}
            finals = self._add_info(finals, last, slot)
            self._games.reset(slot)
        return finals

    def _infos(self, mask: np.ndarray) -> dict[str, Any]:
        """Gymnasium pairs each key with `_key`, which says which games have a value."""
        infos = self._games.batch.infos()
        return infos | {f"_{key}": mask.copy() for key in infos}

    @property
    def ram(self) -> np.ndarray:
        """A copy of each console's 2,048 bytes of memory."""
        return np.array([self._games.batch.ram(slot) for slot in range(self.num_envs)])

    def get_action_meanings(self) -> list[str]:
        return self._games.action_meanings()

    def save_state(self) -> list[GymState]:
        """Return what `reset(options={"state": ...})` goes on from: a state for each game."""
        return [self._games.save_state(slot) for slot in range(self.num_envs)]

    def render(self) -> Any:
        return tuple(map(self._games.render, range(self.num_envs))) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        self._games.batch.close()


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        modes = ", ".join(each.value for each in AutoresetMode)
        raise InputError(f"autoreset_mode must be one of {modes}, not {mode!r}") from None

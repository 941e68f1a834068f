"""Many games side by side: the form in which training, scoring and watching all play them."""

import abc
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from mario_a3c.games.coverage import Coverage
from mario_a3c.games.episodes import Episode
from mario_a3c.games.finite import FiniteGuard
from mario_a3c.wrappers.base import Options, layers

MOST_PRESSES = 1024  # frames: more than the longest no-op start and four steps
EPISODE_OVER = "the episode is over; call reset()"


class Outcome(NamedTuple):
    """New arrays [N], with a value for each of the N games that were stepped."""

    rewards: np.ndarray  # float64
    terminated: np.ndarray  # by a death or a win
    truncated: np.ndarray  # by a time limit


class Batch(abc.ABC):
    """B games, each known by its *slot*, from 0 to B - 1.

    Unlike a Gymnasium vector environment, it can step just some of its games, and it resets none
    by itself. A game that has ended keeps its last observation until the caller resets it.
    """

    observations: np.ndarray  # [B, ...], overwritten in place

    def __len__(self) -> int:
        return len(self.observations)

    @abc.abstractmethod
    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        """Start an episode in one slot. With no seed, its random numbers go on from the last.

        `options` are those of Gymnasium's `reset`. In a game that has `Game.saved_states`,
        `{"state": state}` starts the episode at a moment that `save_state` returned.
        """

    @abc.abstractmethod
    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        """Step the games in `slots` [N], with `actions` [N], or [N, A] if they are continuous."""

    @abc.abstractmethod
    def info(self, slot: int) -> dict[str, Any]:
        """Return the `info` of the slot's last step or reset."""

    @abc.abstractmethod
    def episode(self, slot: int) -> Episode | None:
        """Return the record of the episode that has just ended, unless it is not to be logged.

        A game that has lives left has no record yet, and a reset with no seed goes on with it.
        """

    def is_in_mid_game(self, slot: int) -> bool:
        """Return whether the episode's end was only a lost life, so that a reset does nothing."""
        return False

    def take_coverage(self, slots: Iterable[int]) -> Coverage:
        """Return the places that these games have reached since they were last asked."""
        return Coverage()

    def not_finite(self, slot: int) -> str | None:
        """Return "reward" or "observation", if a NaN or an infinity in it cut the episode."""
        return None

    def save_state(self, slot: int) -> Any:
        """Return the game's present moment, for a later `reset` to start from."""
        raise NotImplementedError

    def take_presses(self, slot: int) -> bytes:
        """Return the buttons of each frame since the reset or the last call, if it has buttons.

        A game need keep only the latest `MOST_PRESSES`.
        """
        return b""

    def ram(self, slot: int) -> memoryview:
        """Return the live memory of a game that runs on our NES."""
        raise NotImplementedError

    def close(self) -> None:  # noqa: B027
        pass


class BatchWrapper(Batch):
    """Does just what the games inside it do, until a method is overridden."""

    def __init__(self, games: Batch) -> None:
        self._games = games
        self.observations = games.observations

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        self._games.reset(slot, seed, options)

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        return self._games.step(actions, slots)

    def info(self, slot: int) -> dict[str, Any]:
        return self._games.info(slot)

    def episode(self, slot: int) -> Episode | None:
        return self._games.episode(slot)

    def is_in_mid_game(self, slot: int) -> bool:
        return self._games.is_in_mid_game(slot)

    def take_coverage(self, slots: Iterable[int]) -> Coverage:
        return self._games.take_coverage(slots)

    def not_finite(self, slot: int) -> str | None:
        return self._games.not_finite(slot)

    def save_state(self, slot: int) -> Any:
        return self._games.save_state(slot)

    def take_presses(self, slot: int) -> bytes:
        return self._games.take_presses(slot)

    def ram(self, slot: int) -> memoryview:
        return self._games.ram(slot)

    def close(self) -> None:
        self._games.close()


class EnvBatch(Batch):
    """Environments from `Game.make_env`, stepped in turn, or with `threads`, at once."""

    def __init__(self, envs: Sequence[gym.Env], threads: int = 0) -> None:
        self.envs = envs
        space = envs[0].observation_space
        self.observations = np.zeros((len(envs), *(space.shape or ())), space.dtype)
        self._infos: list[dict[str, Any]] = [{} for _ in envs]
        self._pool = ThreadPoolExecutor(threads) if threads else None

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        started = self.envs[slot].reset(seed=seed, options=options)
        self.observations[slot], self._infos[slot] = started

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        map_over: Any = self._pool.map if self._pool else map
        env_actions = actions.tolist() if actions.ndim == 1 else actions  # discrete ones as ints
        results = map_over(self._step_one, slots.tolist(), env_actions)
        rewards, terminated, truncated = zip(*results, strict=True)
        return Outcome(
            np.array(rewards, float), np.array(terminated, bool), np.array(truncated, bool)
        )

    def _step_one(self, slot: int, action: Any) -> tuple[Any, bool, bool]:
        observation, reward, terminated, truncated, info = self.envs[slot].step(action)
        self.observations[slot] = observation
        self._infos[slot] = info
        return reward, terminated, truncated

    def info(self, slot: int) -> dict[str, Any]:
        return self._infos[slot]

    def episode(self, slot: int) -> Episode | None:
        return self.envs[slot].get_wrapper_attr("episode_so_far")()

    def take_coverage(self, slots: Iterable[int]) -> Coverage:
        reached = Coverage()
        for slot in slots:
            reached.add(self.envs[slot].get_wrapper_attr("take_coverage")())
        return reached

    def not_finite(self, slot: int) -> str | None:
        guards = (layer for layer in layers(self.envs[slot]) if isinstance(layer, FiniteGuard))
        return next((guard.not_finite for guard in guards if guard.not_finite), None)

    def save_state(self, slot: int) -> Any:
        return self.envs[slot].get_wrapper_attr("save_state")()

    def take_presses(self, slot: int) -> bytes:
        env = self.envs[slot]
        has_buttons = env.has_wrapper_attr("take_presses")
        return env.get_wrapper_attr("take_presses")() if has_buttons else b""

    def ram(self, slot: int) -> memoryview:
        return self.envs[slot].get_wrapper_attr("nes").ram

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()
        for env in self.envs:
            env.close()

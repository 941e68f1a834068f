"""Agents and environments as a user's own program drives them."""

import dataclasses
import os
from typing import Any

import gymnasium as gym
import numpy as np

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.games.families import find_game
from mario_a3c.games.registry import import_named_module
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.playing.player import Player, RandomPlayer
from mario_a3c.settings.config import Config
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.library import RANDOM, find_checkpoint

_ONLY_SLOT = 0  # a `Player` plays a batch of games, and an `Agent` is one with a batch of one


def make_env(config: Config | str = "1-1") -> gym.Env:
    """Return a Gymnasium environment, with all of its preprocessing.

    Args:
        config: an agent's settings, such as `agent.config`, for the game as that agent sees it.
            Or an env id, which gets the plain frames and actions, and no sticky frames.
    """
    if isinstance(config, str):
        import_named_module(config)
        config = Config.plain(env=config)
    game = find_game(config.env)
    game.check(config)
    return game.make_env(config)


class Agent:
    """Chooses actions from the observations of `make_env(agent.config)`. See `load_agent`.

    Attributes:
        config: the settings that it was trained with, but for the device, which is the CPU.
        checkpoint: its weights and lineage, or None for the random policy.
    """

    def __init__(self, config: Config, checkpoint: Checkpoint | None = None) -> None:
        self.config = dataclasses.replace(config, device="cpu")
        self.checkpoint: Checkpoint | None = None
        self._player: Player
        if checkpoint:
            self.checkpoint = dataclasses.replace(checkpoint, config=self.config)
            self._player = NetworkPlayer(self.checkpoint)
        else:
            self._player = RandomPlayer(find_game(config.env).spaces(config))
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        """Forget the last episode. A seed makes the sampled actions repeat."""
        self._player.reset(_ONLY_SLOT, np.random.default_rng(seed))

    def act(self, observation: np.ndarray, greedy: bool = False) -> Any:
        """Choose the next action.

        Args:
            observation: one, with no batch axis: uint8 frames or tiles [height, width, channels],
                or a vector of floats.
            greedy: take the likeliest action, and do not sample.

        Returns:
            An int, or for continuous actions an array [A] of numbers from -1 to 1.
        """
        observation = np.asarray(observation)
        spaces = self._player.spaces
        dtype = "float" if spaces.vector_size else "uint8"
        if observation.shape != spaces.shape or not observation.dtype.name.startswith(dtype):
            raise InputError(
                f"the agent needs {dtype} observations of shape {spaces.shape}; see make_env"
            )
        self._player.greedy = greedy
        choices = self._player.act(observation[None], np.array([_ONLY_SLOT]), lambda _: {})
        (action,) = choices.actions
        return action if spaces.continuous else int(action)


def load_agent(
    source: str | os.PathLike[str],
    *,
    curiosity: parts.Given = None,
    encoder: parts.Given = None,
    wrapper: parts.Given = None,
    inner_wrapper: parts.Given = None,
) -> Agent:
    """Return an agent that is ready to `act`.

    Args:
        source: an agent file, a run directory (for its best agent), a shipped agent's name, or
            "random".
        curiosity, encoder, wrapper, inner_wrapper: parts of your own, each as the object or as
            "module:name". A file holds no code, so an agent that was trained with one needs it
            again. A wrapper may be given to any agent.
    """
    checkpoint = None if source == RANDOM else find_checkpoint(source)
    config = checkpoint.config if checkpoint else Config.plain()
    own_parts = parts.trust(
        curiosity=curiosity, encoder=encoder, wrapper=wrapper, inner_wrapper=inner_wrapper
    )
    for kind in own_parts.keys() - set(parts.WRAPPERS):
        if not parts.is_users(getattr(config, kind)) or not parts.is_users(own_parts[kind]):
            raise InputError(f"{kind} is only for an agent that was trained with one of your own")
    return Agent(dataclasses.replace(config, **own_parts), checkpoint)

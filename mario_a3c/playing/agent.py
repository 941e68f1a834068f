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


def make_env(config: Config | str = "1-1") -> gym.Env:
    """Return the environment as an agent with these settings sees it.

    A string is an env id, which gets the plain frames and actions, and no slips.
    """
    if isinstance(config, str):
        import_named_module(config)
        config = Config.plain(env=config, emulator=find_game(config).emulator)
    game = find_game(config.env)
    game.check(config)
    return game.make_env(config)


class Agent:
    """Chooses actions from the observations of `make_env(agent.config)`. See `load_agent`."""

    def __init__(self, config: Config, checkpoint: Checkpoint | None = None) -> None:
        """With no checkpoint, it is the random policy."""
        self.config = dataclasses.replace(config, device="cpu")
        self.checkpoint = checkpoint and dataclasses.replace(checkpoint, config=self.config)
        self._player: Player = (
            NetworkPlayer(self.checkpoint)
            if self.checkpoint
            else RandomPlayer(find_game(config.env).spaces(config))
        )
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        """Forget the last episode. A seed makes the sampled actions repeat."""
        self._player.reset(0, np.random.default_rng(seed))

    def act(self, observation: np.ndarray, greedy: bool = False) -> Any:
        """Return an int, or for continuous actions an array of numbers from -1 to 1."""
        player, observation = self._player, np.asarray(observation)
        shape, kind = player.spaces.shape, "float" if player.spaces.vector_size else "uint8"
        if observation.shape != shape or not observation.dtype.name.startswith(kind):
            raise InputError(f"the agent needs {kind} observations of shape {shape}; see make_env")
        player.greedy = greedy
        (action,) = player.act(observation[None], np.zeros(1, int), lambda _: {}).actions
        return action if player.spaces.continuous else int(action)


def load_agent(
    source: str | os.PathLike[str],
    *,
    curiosity: parts.Given = None,
    encoder: parts.Given = None,
    wrapper: parts.Given = None,
    inner_wrapper: parts.Given = None,
) -> Agent:
    """Load an agent file, a run directory's best agent, a shipped agent, or "random".

    An agent that was trained with parts of your own needs them again.
    """
    checkpoint = None if source == RANDOM else find_checkpoint(source)
    config = checkpoint.config if checkpoint else Config.plain()
    own = parts.trust(
        curiosity=curiosity, encoder=encoder, wrapper=wrapper, inner_wrapper=inner_wrapper
    )
    for kind in own.keys() - set(parts.WRAPPERS):
        if not parts.is_users(getattr(config, kind)) or not parts.is_users(own[kind]):
            raise InputError(f"{kind} is only for an agent that was trained with one of your own")
    return Agent(dataclasses.replace(config, **own), checkpoint)

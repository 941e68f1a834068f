"""An agent as it plays: a trained one, or the uniform baseline."""

import dataclasses
import functools
import os
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from mario_a3c.config import Config
from mario_a3c.errors import InputError
from mario_a3c.games.factory import env_spaces
from mario_a3c.games.mario.stages import ALL, default_emulator, full_id, parse_levels, short_id
from mario_a3c.games.registry import import_named_module
from mario_a3c.games.spaces import Spaces
from mario_a3c.playing.network_player import Brain
from mario_a3c.playing.players import RoutePlayer, Troupe
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.library import find_checkpoint, shipped_agents
from mario_a3c.storage.route_file import ROUTE_SUFFIX, read_route

RANDOM = "random"
PROTOCOL_NOOPS = 30


class Agent:
    """Chooses actions from the observations of `make_env(agent.config)`. See `load_agent`."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        self.config = dataclasses.replace(checkpoint.config, device="cpu")
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        """Forget the last episode. A seed makes the sampled actions repeat."""
        self._generator = np.random.default_rng(seed)
        self._previous: np.ndarray | None = None
        self._memory: Any = None

    def act(self, observation: np.ndarray, greedy: bool = False) -> Any:
        """Return an int, or for continuous actions an array of numbers from -1 to 1."""
        brain, observation = self._brain, np.asarray(observation)
        size, distribution = brain.spaces.vector_size, brain.distribution
        shape, kind = ((size,), "float") if size else (self.config.frame_shape, "uint8")
        if observation.shape != shape or not observation.dtype.name.startswith(kind):
            raise InputError(f"the agent needs {kind} observations of shape {shape}; see make_env")
        previous = distribution.no_previous(1) if self._previous is None else self._previous
        outputs, self._memory = brain.outputs(observation[None], previous, self._memory)
        actions = distribution.sample(outputs, self._generator, greedy)
        self._previous = distribution.as_previous(actions)
        return distribution.for_env(actions)[0]

    @functools.cached_property
    def _brain(self) -> Brain:
        return Brain(self._checkpoint)


AgentSource: TypeAlias = Agent | str | os.PathLike[str] | None


def load_agent(source: str | os.PathLike[str]) -> Agent:
    """Load an agent file, a run directory's best agent, a shipped agent, or "random"."""
    return Agent(Checkpoint(Config(), {}) if source == RANDOM else find_checkpoint(source))


def prepare(
    source: AgentSource, env: str | None, emulator: str | None, sticky: float
) -> tuple[Brain, Config]:
    """Find the agent, and return it with the settings that it is to be played under."""
    if env:
        import_named_module(env)
    if source is None:
        env = env or Config().env
        levels = parse_levels(env)
        if len(levels) > 1 or (levels and levels[0].whole_game):
            troupe = Troupe(env)
            return troupe, _by_protocol(troupe.config, env, emulator, sticky)
        source = _shipped_for(short_id(env))
    if not isinstance(source, Agent) and os.fspath(source).lower().endswith(ROUTE_SUFFIX):
        return _prepare_route(Path(os.path.expanduser(source)), env, emulator, sticky)
    agent = source if isinstance(source, Agent) else load_agent(source)
    config = _by_protocol(agent.config, env or agent.config.env, emulator, sticky)
    if not agent._checkpoint.tensors:
        return Brain(Checkpoint(config, {})), config
    check_fit(agent._checkpoint, config.env, env_spaces(config))
    return agent._brain, config


def _prepare_route(
    path: Path, env: str | None, emulator: str | None, sticky: float
) -> tuple[Brain, Config]:
    route = read_route(path)
    if env and full_id(env) != route.level.id:
        raise InputError(f"{path} is a route through {route.level.short_id}; leave out --env")
    own = Config(actions=route.action_set, frame_skip=route.frame_skip)
    config = _by_protocol(own, route.level.id, emulator, sticky)
    return RoutePlayer(route, config), config


def _by_protocol(config: Config, env: str, emulator: str | None, sticky: float) -> Config:
    env = full_id(env)
    return dataclasses.replace(
        config,
        env=env,
        emulator=default_emulator(env) if emulator is None else emulator,
        sticky=sticky,
        reward="game",
        noops=PROTOCOL_NOOPS,
        episode_steps=0,
        stall_steps=0,
    )


def _shipped_for(env: str) -> Path:
    """An agent's name is its environment's, without a namespace such as `ALE/`."""
    if path := shipped_agents().get(env.removeprefix("ALE/")):
        return path
    if parse_levels(env):
        return shipped_agents()[ALL]
    env_spaces(Config(env=env, emulator=default_emulator(env)))  # an unknown env says so first
    raise InputError(f"no agent ships for {env}; name one, or train it with --env {env}")


def check_fit(checkpoint: Checkpoint, env: str, offered: Spaces) -> None:
    if offered != checkpoint.spaces:
        raise InputError(
            f"the agent does not fit {env}: it was trained on {checkpoint.config.env} "
            f"with {checkpoint.spaces}, and this has {offered}"
        )

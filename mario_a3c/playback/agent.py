"""An agent as it plays: a trained one, or the uniform baseline."""

import dataclasses
import functools
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from mario_a3c.agent.sampling import Uniform, distribution_for
from mario_a3c.config import Config
from mario_a3c.envs.factory import env_spaces
from mario_a3c.envs.ids import default_emulator, full_id, short_id
from mario_a3c.envs.registry import import_named_module
from mario_a3c.envs.spaces import Spaces
from mario_a3c.errors import InputError
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.library import find_checkpoint, shipped_agents

if TYPE_CHECKING:
    from mario_a3c.agent.curiosity import Curiosity
    from mario_a3c.agent.policy import Policy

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
    def _brain(self) -> "Brain":
        return Brain(self._checkpoint)


class Brain:
    """A checkpoint's networks, for batches. With no weights, every action is equally likely.

    TensorFlow is loaded on first use, so that bad input is refused before that wait.
    """

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.config = dataclasses.replace(checkpoint.config, device="cpu")
        self.spaces = checkpoint.spaces if checkpoint.tensors else env_spaces(self.config)
        self.distribution = distribution_for(self.spaces)
        if self.spaces.continuous and not checkpoint.tensors:
            self.distribution = Uniform(self.spaces.action_size)

    @property
    def caption(self) -> str:
        if not self.checkpoint.tensors:
            return "random policy"
        return f"{self.checkpoint.step:,} steps of training, reward: {self.config.reward}"

    def update(self, checkpoint: Checkpoint) -> None:
        """Take newer weights of the same run, and keep the traced graphs."""
        self.checkpoint = checkpoint
        self._load(self._policy)
        if self.curiosity:
            self.curiosity.predictor.load_named(checkpoint.part("curiosity"))

    @functools.cached_property
    def _policy(self) -> "Policy":
        from mario_a3c.agent.policy import Policy

        return self._load(Policy(self.config, self.spaces))

    def _load(self, policy: "Policy") -> "Policy":
        for name, network in policy.networks.items():
            network.load_named(self.checkpoint.part(name))
        policy.observation_moments = self.checkpoint.observation_moments
        return policy

    def standardize(self, observations: np.ndarray) -> np.ndarray:
        return self._policy.standardize(observations) if self.checkpoint.tensors else observations

    @functools.cached_property
    def curiosity(self) -> "Curiosity | None":
        if not (weights := self.checkpoint.part("curiosity")):
            return None
        from mario_a3c.agent.curiosity import build_curiosity

        if curiosity := build_curiosity(self.config, self.spaces):
            curiosity.predictor.load_named(weights)
        return curiosity

    def outputs(
        self, observations: np.ndarray, previous: np.ndarray, memory: Any
    ) -> tuple[np.ndarray, Any]:
        """Return the policy's outputs, and the memory to pass next time, which starts as None."""
        if not self.checkpoint.tensors:
            return np.zeros((len(observations), self.spaces.action_size), np.float32), None
        if memory is None:
            memory = self._policy.blank_memory(len(observations))
        outputs, _, memory, _ = self._policy.decide(observations, previous, memory)
        return outputs, memory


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
        source = _shipped_for(short_id(env or Config().env))
    agent = source if isinstance(source, Agent) else load_agent(source)
    env = full_id(env or agent.config.env)
    config = dataclasses.replace(
        agent.config,
        env=env,
        emulator=default_emulator(env) if emulator is None else emulator,
        sticky=sticky,
        reward="game",
        noops=PROTOCOL_NOOPS,
        episode_steps=0,
        stall_steps=0,
    )
    if not agent._checkpoint.tensors:
        return Brain(Checkpoint(config, {})), config
    check_fit(agent._checkpoint, env, env_spaces(config))
    return agent._brain, config


def _shipped_for(env: str) -> Path:
    """An agent's name is its environment's, without a namespace such as `ALE/`."""
    if path := shipped_agents().get(env.removeprefix("ALE/")):
        return path
    env_spaces(Config(env=env, emulator=default_emulator(env)))  # an unknown env says so first
    raise InputError(f"no agent ships for {env}; name one, or train it with --env {env}")


def check_fit(checkpoint: Checkpoint, env: str, offered: Spaces) -> None:
    if offered != checkpoint.spaces:
        raise InputError(
            f"the agent does not fit {env}: it was trained on {checkpoint.config.env} "
            f"with {checkpoint.spaces}, and this has {offered}"
        )

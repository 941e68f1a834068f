"""An agent as it plays: a trained one, or the uniform baseline."""

import dataclasses
import functools
import os
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from mario_a3c.agent.sampling import NO_ACTION, sample
from mario_a3c.config import Config
from mario_a3c.envs.factory import action_names
from mario_a3c.envs.ids import full_id, short_id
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
        self._previous = np.array([NO_ACTION], np.int32)
        self._memory: Any = None

    def act(self, observation: np.ndarray, greedy: bool = False) -> int:
        config = self.config
        shape = (config.frame_size, config.frame_size, config.frame_stack)
        if observation.shape != shape or observation.dtype != np.uint8:
            raise InputError(f"the agent needs uint8 observations of shape {shape}; see make_env")
        logits, self._memory = self._brain.logits(observation[None], self._previous, self._memory)
        self._previous = sample(logits, self._generator, greedy)
        return int(self._previous[0])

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
        self.action_count = checkpoint.action_count or len(action_names(self.config))

    @property
    def caption(self) -> str:
        if not self.checkpoint.tensors:
            return "random policy"
        return f"{self.checkpoint.step:,} steps of training, reward: {self.config.reward}"

    def update(self, checkpoint: Checkpoint) -> None:
        """Take newer weights of the same run, and keep the traced graphs."""
        self.checkpoint = checkpoint
        self._policy.load_named(checkpoint.part("policy"))
        if self.curiosity:
            self.curiosity.predictor.load_named(checkpoint.part("curiosity"))

    @functools.cached_property
    def _policy(self) -> "Policy":
        from mario_a3c.agent.policy import Policy

        policy = Policy(self.config, self.action_count)
        policy.load_named(self.checkpoint.part("policy"))
        return policy

    @functools.cached_property
    def curiosity(self) -> "Curiosity | None":
        if not (weights := self.checkpoint.part("curiosity")):
            return None
        from mario_a3c.agent.curiosity import build_curiosity

        if curiosity := build_curiosity(self.config, self.action_count):
            curiosity.predictor.load_named(weights)
        return curiosity

    def logits(
        self, observations: np.ndarray, previous_actions: np.ndarray, memory: Any
    ) -> tuple[np.ndarray, Any]:
        """Return logits [B, A] and the memory to pass next time. The first memory is None."""
        if not self.checkpoint.tensors:
            return np.zeros((len(observations), self.action_count), np.float32), None
        if memory is None:
            memory = self._policy.blank_memory(len(observations))
        logits, _, memory, _ = self._policy.decide(observations, previous_actions, memory)
        return logits, memory


AgentSource: TypeAlias = Agent | str | os.PathLike[str] | None


def load_agent(source: str | os.PathLike[str]) -> Agent:
    """Load an agent file, a run directory's best agent, a shipped agent, or "random"."""
    return Agent(Checkpoint(Config(), {}) if source == RANDOM else find_checkpoint(source))


def prepare(
    source: AgentSource, env: str | None, emulator: str, sticky: float
) -> tuple[Brain, Config]:
    """Find the agent, and return it with the settings that it is to be played under."""
    if source is None:
        name = short_id(env or Config().env)
        if name not in shipped_agents():
            action_names(Config(env=name, emulator=emulator))  # an unknown env says so first
            raise InputError(f"no agent ships for {name}; name one, or train it with --env {name}")
        source = name
    agent = source if isinstance(source, Agent) else load_agent(source)
    config = dataclasses.replace(
        agent.config,
        env=full_id(env or agent.config.env),
        emulator=emulator,
        sticky=sticky,
        reward="game",
        noops=PROTOCOL_NOOPS,
        episode_steps=0,
        stall_steps=0,
    )
    if not agent._checkpoint.tensors:
        return Brain(Checkpoint(config, {})), config
    check_fit(agent._checkpoint, config)
    return agent._brain, config


def check_fit(checkpoint: Checkpoint, config: Config) -> None:
    offered = len(action_names(config))
    if offered != checkpoint.action_count:
        raise InputError(
            f"the agent does not fit {config.env}: it was trained on {checkpoint.config.env} "
            f"with {checkpoint.action_count} actions, and this has {offered}"
        )

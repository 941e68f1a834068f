"""A checkpoint's networks, ready to play."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from mario_a3c.games.factory import env_spaces
from mario_a3c.kinds import build_distribution, build_policy
from mario_a3c.networks.distributions import Uniform
from mario_a3c.storage.agent_file import Checkpoint

if TYPE_CHECKING:
    from mario_a3c.curiosity.base import Curiosity
    from mario_a3c.networks.policy import Policy


class Brain:
    """Plays batches. With no weights, every action is equally likely.

    TensorFlow is loaded on first use, so that bad input is refused before that wait.
    """

    is_route = False
    reset_options: dict[str, Any] | None = None

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.config = dataclasses.replace(checkpoint.config, device="cpu")
        self.spaces = checkpoint.spaces if checkpoint.tensors else env_spaces(self.config)
        self.distribution = build_distribution(self.config, self.spaces)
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
        return self._load(build_policy(self.config, self.spaces))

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
        from mario_a3c.curiosity.base import build_curiosity

        if curiosity := build_curiosity(self.config, self.spaces):
            curiosity.predictor.load_named(weights)
        return curiosity

    def outputs(
        self,
        observations: np.ndarray,
        previous: np.ndarray,
        memory: Any,
        stages: Sequence[str] = (),
    ) -> tuple[np.ndarray, Any]:
        """Return the policy's outputs, and the memory to pass next time, which starts as None.

        `stages` says where each row is, for a player that depends on that. A network never does.
        """
        if not self.checkpoint.tensors:
            return np.zeros((len(observations), self.spaces.action_size), np.float32), None
        if memory is None:
            memory = self._policy.blank_memory(len(observations))
        outputs, _, memory, _ = self._policy.decide(observations, previous, memory)
        return outputs, memory

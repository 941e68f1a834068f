"""The Learner seam: what turns rollouts into gradients."""

import abc
import pkgutil
from typing import Any, Protocol

import numpy as np

from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.rollout import Rollout
from mario_a3c.maths import losses
from mario_a3c.networks.network import Network
from mario_a3c.networks.parameter_client import ParameterClient
from mario_a3c.networks.policy import Policy, actor_critic
from mario_a3c.runtime import Tensor
from mario_a3c.settings.groups.learner import ALGORITHMS, LearnerSettings


class LossTerm(Protocol):
    """One more term for a learner's loss, such as a teacher's."""

    name: str  # in the metrics
    weight: float

    def targets(self, rollout: Rollout) -> np.ndarray:
        """Return [T, B, ...]: what `loss` needs to know of each step."""

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """Return [T, B], from the policy's outputs [T, B, O] and the same steps' targets."""


class Learner(abc.ABC):
    """Each worker has its own, which trains that worker's copy of the `policy`."""

    def __init__(
        self, settings: LearnerSettings, policy: Policy, generator: np.random.Generator
    ) -> None:
        self._settings = settings
        self._policy = policy
        self._generator = generator
        self.extra_terms: list[LossTerm] = []  # to be added before the first rollout
        # What it trains and keeps beside the policy, by name in the agent file.
        self.networks: dict[str, Network] = {}
        self.first_statistics: dict[str, Any] = {}

    @classmethod
    def build_policy(cls, settings: LearnerSettings, spaces: Spaces, seed: int) -> Policy:
        """Return a policy of the kind that this algorithm trains, with new weights."""
        return actor_critic(settings, spaces, seed)

    @abc.abstractmethod
    def learn(self, rollout: Rollout, client: ParameterClient) -> dict[str, float]:
        """Push the rollout's gradients to the shared weights, and return metrics by name."""

    def _log_probability(self, outputs: Tensor, actions: Tensor) -> Tensor:
        """Return [T, B]: log pi(action), from the policy's outputs [T, B, O]."""
        if self._policy.spaces.continuous:
            return losses.gaussian_log_probability(outputs, actions)
        return losses.log_probability(outputs, actions)


def algorithm(settings: LearnerSettings) -> type[Learner]:
    """Return the class that `--algo` names."""
    return pkgutil.resolve_name(f"{__package__}.{ALGORITHMS[settings.algo]}")


def pull_policy(policy: Policy, client: ParameterClient) -> None:
    """Copy the newest shared weights into a worker's policy."""
    for name, network in policy.networks.items():
        network.load(client.pull(name))

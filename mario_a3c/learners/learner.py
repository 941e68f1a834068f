"""The Learner seam, and how a learner reaches the weights that all workers share."""

import abc
import pkgutil
from typing import Any

import numpy as np

from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.actor import Rollout
from mario_a3c.maths import losses
from mario_a3c.networks.network import Network
from mario_a3c.networks.parameter_client import ParameterClient
from mario_a3c.networks.policy import Policy, actor_critic
from mario_a3c.runtime import Tensor
from mario_a3c.settings.groups.learner import ALGORITHMS, LearnerSettings


class Learner(abc.ABC):
    """Turns rollouts into gradients."""

    def __init__(
        self, settings: LearnerSettings, policy: Policy, generator: np.random.Generator
    ) -> None:
        self._settings, self._policy, self._generator = settings, policy, generator
        # What it trains and keeps beside the policy, by name in the agent file.
        self.networks: dict[str, Network] = {}
        self.first_statistics: dict[str, Any] = {}

    @classmethod
    def build_policy(cls, settings: LearnerSettings, spaces: Spaces, seed: int) -> Policy:
        return actor_critic(settings, spaces, seed)

    @abc.abstractmethod
    def learn(self, rollout: Rollout, client: ParameterClient) -> dict[str, float]:
        """Push gradients, and return metrics."""

    def _log_probability(self, outputs: Tensor, actions: Tensor) -> Tensor:
        if self._policy.spaces.continuous:
            return losses.gaussian_log_probability(outputs, actions)
        return losses.log_probability(outputs, actions)


def algorithm(settings: LearnerSettings) -> type[Learner]:
    return pkgutil.resolve_name(f"{__package__}.{ALGORITHMS[settings.algo]}")


def pull_policy(policy: Policy, client: ParameterClient) -> None:
    for name, network in policy.networks.items():
        network.load(client.pull(name))

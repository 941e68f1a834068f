"""The two kinds of agent, and the parts that each is made of. TensorFlow is imported late."""

from typing import TYPE_CHECKING

import numpy as np

from mario_a3c.config import Config
from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.options.choices import OptionChoice
from mario_a3c.networks.distributions import Distribution, distribution_for

if TYPE_CHECKING:
    from mario_a3c.learners.learner import Lesson
    from mario_a3c.networks.network import Network
    from mario_a3c.networks.policy import Policy


def build_distribution(config: Config, spaces: Spaces) -> Distribution:
    return OptionChoice(config, spaces) if config.has_options else distribution_for(spaces)


def build_policy(config: Config, spaces: Spaces) -> "Policy":
    from mario_a3c.learners.options.policy import OptionPolicy
    from mario_a3c.networks.policy import Policy

    return (OptionPolicy if config.has_options else Policy)(config, spaces)


def build_learner(config: Config, policy: "Policy", generator: np.random.Generator) -> "Lesson":
    from mario_a3c.learners.actor_critic import Learner
    from mario_a3c.learners.options.learner import OptionLearner
    from mario_a3c.learners.options.policy import OptionPolicy

    if isinstance(policy, OptionPolicy):
        return OptionLearner(config, policy, generator)
    return Learner(config, policy, generator)


def build_networks(config: Config, spaces: Spaces) -> dict[str, "Network"]:
    """Return every network that a run trains, by its name in the agent file."""
    from mario_a3c.curiosity.base import build_curiosity
    from mario_a3c.learners.options.successor import SuccessorNetwork

    networks: dict[str, Network] = {**build_policy(config, spaces).networks}
    if curiosity := build_curiosity(config, spaces):
        networks["curiosity"] = curiosity.predictor
    if config.algo == "eigenoption":
        networks["successor"] = SuccessorNetwork(config, spaces)
    return networks

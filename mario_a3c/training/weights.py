"""The checkpoint that training starts from: new weights, another agent's, or the run's own."""

import dataclasses
from typing import Any

import numpy as np

from mario_a3c import parts
from mario_a3c.curiosity.base import Curiosity, build_curiosity
from mario_a3c.curiosity.reward import IntrinsicReward
from mario_a3c.errors import InputError
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.learner import algorithm
from mario_a3c.maths.shared_statistics import OF_THE_BONUS
from mario_a3c.maths.statistics import Moments
from mario_a3c.networks.network import Network
from mario_a3c.settings.config import Config
from mario_a3c.settings.groups.curiosity import CuriositySettings
from mario_a3c.settings.groups.network import MOST_WEIGHTS
from mario_a3c.storage.agent_file import OPTIMIZER, Checkpoint
from mario_a3c.storage.lineage import TrainingRun


def build_networks(config: Config, spaces: Spaces) -> tuple[dict[str, Network], dict[str, Any]]:
    """Return every network that a run trains, and the statistics that it starts with."""
    with seeded_globals(config.seed):  # which Keras seeds a user's layers from
        policy = algorithm(config).build_policy(config, spaces, config.seed)
        curiosity = build_curiosity(config.only(CuriositySettings), spaces, config.seed)
    learner = algorithm(config)(config, policy, np.random.default_rng(config.seed))
    networks: dict[str, Network] = {**policy.networks, **learner.networks}
    statistics = dict(learner.first_statistics)
    if curiosity:
        networks["curiosity"] = curiosity
    if spaces.vector_size:
        statistics["observation"] = Moments(0, *np.zeros((2, spaces.vector_size)))
    return networks, statistics


def first_checkpoint(config: Config, spaces: Spaces, donor: Checkpoint | None = None) -> Checkpoint:
    """Return new weights, replaced by the donor's. Its bonus's serve only for the same bonus."""
    networks, statistics = build_networks(config, spaces)
    curiosity = networks.get("curiosity")
    if isinstance(curiosity, Curiosity) and parts.is_users(config.curiosity):
        _try_out(curiosity)
    if donor:
        keeps_bonus = donor.config.curiosity == config.curiosity and donor.part("curiosity")
        for part, network in networks.items():
            if part != "curiosity" or keeps_bonus:
                network.load_named(donor.part(part))
        statistics |= {
            name: statistic
            for name, statistic in donor.statistics.items()
            if name not in OF_THE_BONUS or keeps_bonus
        }
    tensors: dict[str, np.ndarray] = {}
    for part, network in networks.items():
        weights = network.named_weights()
        if sum(weight.size for weight in weights.values()) > MOST_WEIGHTS:
            raise InputError(f"the {part} network has over {MOST_WEIGHTS:,} weights, the most")
        tensors |= {f"{part}/{name}": weight for name, weight in weights.items()}
    lineage = (*(donor.lineage if donor else ()), TrainingRun.of(config))
    view_wrapper = donor.view_wrapper if donor else None
    first = Checkpoint(config, spaces, tensors, lineage, view_wrapper=view_wrapper)
    return first.with_statistics(statistics)


def resumed_checkpoint(config: Config, spaces: Spaces, saved: Checkpoint) -> Checkpoint:
    """A bonus that has taken the place of an older one starts with new weights."""
    first = first_checkpoint(config, spaces, saved)  # which refuses weights that do not fit
    slots = {key: value for key, value in saved.tensors.items() if key.startswith(OPTIMIZER)}
    lineage = (*saved.lineage[:-1], saved.lineage[-1].resumed(config))
    resumed = dataclasses.replace(first, tensors=first.tensors | slots, lineage=lineage)
    return resumed.with_statistics(saved.statistics)


def _try_out(curiosity: Curiosity) -> None:
    with parts.named_in_errors("curiosity", curiosity.settings.curiosity):
        IntrinsicReward(curiosity).try_out()

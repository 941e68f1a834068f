"""The checkpoint that training starts from: new weights, another agent's, or the run's own."""

import dataclasses
from typing import Any

import numpy as np

from mario_a3c import parts
from mario_a3c.curiosity.base import Curiosity, build_curiosity
from mario_a3c.curiosity.trial import try_out
from mario_a3c.errors import InputError
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.learner import algorithm
from mario_a3c.maths.shared_statistics import OF_THE_BONUS
from mario_a3c.maths.statistics import Moments
from mario_a3c.networks.network import Network, flatten
from mario_a3c.settings.config import Config
from mario_a3c.settings.groups.curiosity import CuriositySettings
from mario_a3c.settings.groups.network import MOST_WEIGHTS
from mario_a3c.storage.agent_file import OPTIMIZER, Checkpoint
from mario_a3c.storage.lineage import TrainingRun


def build_networks(config: Config, spaces: Spaces) -> tuple[dict[str, Network], dict[str, Any]]:
    """Return every network that a run trains, and the statistics that it starts with, by name."""
    learner_class = algorithm(config)
    with seeded_globals(config.seed):  # Keras seeds a user's layers from the global generators
        policy = learner_class.build_policy(config, spaces, config.seed)
        curiosity = build_curiosity(config.only(CuriositySettings), spaces, config.seed)
    learner = learner_class(config, policy, np.random.default_rng(config.seed))
    networks: dict[str, Network] = {**policy.networks, **learner.networks}
    if curiosity:
        networks["curiosity"] = curiosity
    statistics = dict(learner.first_statistics)
    if spaces.vector_size:
        size = spaces.vector_size
        statistics["observation"] = Moments(weight=0, mean=np.zeros(size), variance=np.zeros(size))
    return networks, statistics


def first_checkpoint(config: Config, spaces: Spaces, donor: Checkpoint | None = None) -> Checkpoint:
    """Return a new run's start: new weights, or those of the agent that it loads, the donor."""
    networks, statistics = build_networks(config, spaces)
    return _checkpoint_of(networks, statistics, config, spaces, donor)


def resumed_checkpoint(config: Config, spaces: Spaces, saved: Checkpoint) -> Checkpoint:
    """Return the saved checkpoint with these settings, once its weights are known to fit them.

    If a newer bonus has replaced the one that it was saved with, that starts from new weights.
    """
    networks, statistics = build_networks(config, spaces)
    start = _checkpoint_of(networks, statistics, config, spaces, donor=saved)
    tensors = start.tensors | _optimizer_state(saved, networks)
    lineage = (*saved.lineage[:-1], saved.lineage[-1].resumed(config))
    resumed = dataclasses.replace(start, tensors=tensors, lineage=lineage)
    return resumed.with_statistics(saved.statistics)


def _checkpoint_of(
    networks: dict[str, Network],
    statistics: dict[str, Any],
    config: Config,
    spaces: Spaces,
    donor: Checkpoint | None,
) -> Checkpoint:
    curiosity = networks.get("curiosity")
    if isinstance(curiosity, Curiosity) and parts.is_users(config.curiosity):
        with parts.named_in_errors("curiosity", config.curiosity):
            try_out(curiosity)
    if donor:
        statistics = statistics | _load_donor(donor, networks, config)
    earlier_runs = donor.lineage if donor else ()
    checkpoint = Checkpoint(
        config,
        spaces,
        _named_tensors(networks),
        lineage=(*earlier_runs, TrainingRun.of(config)),
        view_wrapper=donor.view_wrapper if donor else None,
    )
    return checkpoint.with_statistics(statistics)


def _load_donor(donor: Checkpoint, networks: dict[str, Network], config: Config) -> dict[str, Any]:
    """Load the donor's weights into the networks, and return the statistics that go with them.

    Curiosity's weights and statistics are taken only if the bonus is the same.
    """
    is_same_bonus = donor.config.curiosity == config.curiosity and bool(donor.part("curiosity"))
    for part, network in networks.items():
        if part != "curiosity" or is_same_bonus:
            network.load_named(donor.part(part))
    return {
        name: statistic
        for name, statistic in donor.statistics.items()
        if name not in OF_THE_BONUS or is_same_bonus
    }


def _named_tensors(networks: dict[str, Network]) -> dict[str, np.ndarray]:
    tensors: dict[str, np.ndarray] = {}
    for part, network in networks.items():
        weights = network.named_weights()
        if sum(weight.size for weight in weights.values()) > MOST_WEIGHTS:
            raise InputError(f"the {part} network has over {MOST_WEIGHTS:,} weights, the most")
        tensors |= {f"{part}/{name}": weight for name, weight in weights.items()}
    return tensors


def _optimizer_state(saved: Checkpoint, networks: dict[str, Network]) -> dict[str, np.ndarray]:
    """Return the saved state, without the momentum that would go on moving a newly frozen layer."""
    state = {key: value for key, value in saved.tensors.items() if key.startswith(OPTIMIZER)}
    for part, network in networks.items():
        key = f"{OPTIMIZER}/{part}/momentum"
        if key in state:
            state[key] = np.where(_is_trained(network), state[key], np.float32(0))
    return state


def _is_trained(network: Network) -> np.ndarray:
    """Return a flag for each number of the network's flat vector."""
    trained = network.trained
    variables = network.variables.items()
    return flatten({name: np.full(each.shape, name in trained) for name, each in variables})

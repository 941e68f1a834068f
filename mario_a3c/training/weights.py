"""The checkpoint that training starts from: new weights, another agent's, or the run's own."""

import dataclasses

import numpy as np

from mario_a3c import parts
from mario_a3c.config import Config
from mario_a3c.curiosity.base import Curiosity, build_curiosity
from mario_a3c.curiosity.settings import CuriositySettings
from mario_a3c.errors import InputError
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.learner import algorithm
from mario_a3c.maths.statistics import Moments
from mario_a3c.maths.stillness import Stillness
from mario_a3c.networks.network import Network
from mario_a3c.networks.settings import MOST_WEIGHTS
from mario_a3c.storage.agent_file import OBSERVATION, STILLNESS, Checkpoint, statistic_tensors
from mario_a3c.storage.lineage import TrainingRun


def first_checkpoint(config: Config, spaces: Spaces, donor: Checkpoint | None = None) -> Checkpoint:
    """Return new weights, replaced by the donor's wherever it has the same network."""
    with seeded_globals(config.seed):  # which Keras seeds a user's layers from
        policy = algorithm(config).build_policy(config, spaces, config.seed)
        curiosity = build_curiosity(config.only(CuriositySettings), spaces, config.seed)
    learner = algorithm(config)(config, policy, np.random.default_rng(config.seed))
    networks: dict[str, Network] = {**policy.networks, **learner.networks}
    if curiosity:
        networks["curiosity"] = curiosity
        if parts.is_users(config.curiosity):
            _try_out(curiosity)
    tensors: dict[str, np.ndarray] = {}
    for part, network in networks.items():
        if donor and (part != "curiosity" or _bonus_kind(donor.config) == _bonus_kind(config)):
            network.load_named(donor.part(part))
        weights = network.named_weights()
        if sum(weight.size for weight in weights.values()) > MOST_WEIGHTS:
            raise InputError(f"the {part} network has over {MOST_WEIGHTS:,} weights, the most")
        tensors |= {f"{part}/{name}": weight for name, weight in weights.items()}
    statistics = dict(learner.first_statistics)
    if spaces.vector_size:
        statistics[OBSERVATION] = Moments(0, *np.zeros((2, spaces.vector_size)))
    elif config.blank_static:
        statistics[STILLNESS] = Stillness.first(spaces.shape)
    for part, blank in statistics.items():
        tensors |= statistic_tensors(part, type(blank)(**donor.part(part)) if donor else blank)
    lineage = (*(donor.lineage if donor else ()), TrainingRun.of(config))
    return Checkpoint(config, spaces, tensors, lineage)


def resumed_checkpoint(config: Config, spaces: Spaces, saved: Checkpoint) -> Checkpoint:
    first_checkpoint(config, spaces, saved)  # which refuses weights that do not fit
    lineage = (*saved.lineage[:-1], saved.lineage[-1].resumed(config))
    return dataclasses.replace(saved, config=config, spaces=spaces, lineage=lineage, score=[])


def _bonus_kind(config: Config) -> tuple[str, str, bool]:
    return config.curiosity.removesuffix("-episodic"), config.icm_sees, config.paper_icm


def _try_out(curiosity: Curiosity, steps: int = 3, games: int = 2) -> None:
    spaces, generator = curiosity.spaces, np.random.default_rng(0)
    seen = generator.integers(256, size=(steps + 1, games, *spaces.shape), dtype=np.uint8)
    actions = np.zeros((steps, games, spaces.action_size), np.float32)
    actions[..., 0] = 1
    with parts.blamed("curiosity", curiosity.settings.curiosity):
        curiosity.study(
            seen / np.float32(255) if spaces.vector_size else seen,
            actions,
            np.zeros((steps, games), bool),
            np.full(spaces.action_size, 1 / spaces.action_size, np.float32),
        )

"""The checkpoint that training starts from: new weights, another agent's, or the run's own."""

import dataclasses
from typing import Any

import numpy as np

from mario_a3c.config import FIXED_SETTINGS, Config
from mario_a3c.envs.spaces import Spaces
from mario_a3c.errors import InputError
from mario_a3c.maths.statistics import Moments
from mario_a3c.playback.agent import check_fit
from mario_a3c.storage.agent_file import Checkpoint, observation_tensors
from mario_a3c.storage.config_file import read_settings
from mario_a3c.storage.run_directory import RunDirectory

# Changing these in mid-run would make its logs, its label or its saved state untrue.
_KEPT_ON_RESUME = ("env", "reward", "optimizer", "curiosity", "icm_sees", "paper_icm")


def inherited_settings(run: RunDirectory | None, donor: Checkpoint | None) -> dict[str, Any]:
    """Return what stands in for the defaults: a run's own settings, or a donor's fixed ones."""
    if run and run.is_run:
        if run.config.exists():
            return read_settings(run.config)
        if saved := run.newest():
            return dataclasses.asdict(saved.config)
    if donor:
        return {name: getattr(donor.config, name) for name in ("env", *FIXED_SETTINGS)}
    return {}


def check_compatible(saved: Checkpoint, config: Config, spaces: Spaces, resuming: bool) -> None:
    for name in (*FIXED_SETTINGS, *(_KEPT_ON_RESUME if resuming else ())):
        theirs, ours = getattr(saved.config, name), getattr(config, name)
        if theirs != ours:
            fix = "leave it out" if name in FIXED_SETTINGS else "start a new run with --load"
            owner = "run" if resuming else "agent"
            raise InputError(f"the saved {owner} has {name} = {theirs}, not {ours}; {fix}")
    check_fit(saved, config.env, spaces)


def first_checkpoint(config: Config, spaces: Spaces, donor: Checkpoint | None) -> Checkpoint:
    """Return new weights, replaced by the donor's wherever it has the same network."""
    from mario_a3c.agent.curiosity import build_curiosity
    from mario_a3c.agent.network import Network
    from mario_a3c.agent.policy import Policy

    networks: dict[str, Network] = {**Policy(config, spaces).networks}
    if curiosity := build_curiosity(config, spaces):
        networks["curiosity"] = curiosity.predictor
    for name, network in networks.items():
        if donor and (
            name != "curiosity" or _predictor_kind(donor.config) == _predictor_kind(config)
        ):
            network.load_named(donor.part(name))
    tensors = {
        f"{part}/{name}": weight
        for part, network in networks.items()
        for name, weight in network.named_weights().items()
    }
    if spaces.vector_size:
        blank = Moments(0, *np.zeros((2, spaces.vector_size)))
        tensors |= observation_tensors(donor.observation_moments if donor else blank)
    return Checkpoint(config, tensors)


def _predictor_kind(config: Config) -> tuple[str, str, bool]:
    return config.curiosity.removesuffix("-episodic"), config.icm_sees, config.paper_icm

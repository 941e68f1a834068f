"""The checkpoint that training starts from: new weights, another agent's, or the run's own."""

import dataclasses
from typing import Any

import numpy as np

from mario_a3c.config import FIXED_SETTINGS, Config
from mario_a3c.errors import InputError
from mario_a3c.games.spaces import Spaces
from mario_a3c.kinds import build_networks
from mario_a3c.maths.spectrum import Spectrum
from mario_a3c.maths.statistics import Moments
from mario_a3c.playing.agent import check_fit
from mario_a3c.storage.agent_file import Checkpoint, statistic_tensors
from mario_a3c.storage.config_file import read_settings
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.storage.shapes import OBSERVATION, SPECTRUM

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
        return {name: getattr(donor.config, name) for name in ("env", *_fixed(donor.config))}
    return {}


def _fixed(*configs: Config) -> list[str]:
    """a3c and appo train the same network, and each of the others has its own."""
    return ["algo"] * any(config.has_options for config in configs) + FIXED_SETTINGS


def check_compatible(saved: Checkpoint, config: Config, spaces: Spaces, resuming: bool) -> None:
    fixed = _fixed(saved.config, config)
    for name in (*fixed, *(_KEPT_ON_RESUME if resuming else ())):
        theirs, ours = getattr(saved.config, name), getattr(config, name)
        if theirs != ours:
            fix = "leave it out" if name in fixed else "start a new run with --load"
            owner = "run" if resuming else "agent"
            raise InputError(f"the saved {owner} has {name} = {theirs}, not {ours}; {fix}")
    check_fit(saved, config.env, spaces)


def first_checkpoint(config: Config, spaces: Spaces, donor: Checkpoint | None) -> Checkpoint:
    """Return new weights, replaced by the donor's wherever it has the same network."""
    networks = build_networks(config, spaces)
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
        tensors |= statistic_tensors(OBSERVATION, donor.observation_moments if donor else blank)
    if "successor" in networks:
        spectrum = Spectrum(**donor.part(SPECTRUM)) if donor else Spectrum.blank(config.options)
        tensors |= statistic_tensors(SPECTRUM, spectrum)
    return Checkpoint(config, tensors)


def _predictor_kind(config: Config) -> tuple[str, str, bool]:
    return config.curiosity.removesuffix("-episodic"), config.icm_sees, config.paper_icm

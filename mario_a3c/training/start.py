"""The checkpoint that training starts from: new weights, another agent's, or the run's own."""

import dataclasses
from typing import Any

from mario_a3c.config import FIXED_SETTINGS, Config
from mario_a3c.errors import InputError
from mario_a3c.playback.agent import check_fit
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.config_file import read_settings
from mario_a3c.storage.run_directory import RunDirectory

# Changing these in mid-run would make its logs, its best score or its label untrue.
_KEPT_ON_RESUME = ("env", "reward", "curiosity", "icm_sees", "paper_icm")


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


def check_compatible(saved: Checkpoint, config: Config, resuming: bool) -> None:
    for name in (*FIXED_SETTINGS, *(_KEPT_ON_RESUME if resuming else ())):
        theirs, ours = getattr(saved.config, name), getattr(config, name)
        if theirs != ours:
            fix = "leave it out" if name in FIXED_SETTINGS else "start a new run with --load"
            owner = "run" if resuming else "agent"
            raise InputError(f"the saved {owner} has {name} = {theirs}, not {ours}; {fix}")
    check_fit(saved, config)


def first_checkpoint(config: Config, action_count: int, donor: Checkpoint | None) -> Checkpoint:
    """Return new weights, replaced by the donor's wherever it has the same network."""
    from mario_a3c.agent.curiosity import build_curiosity
    from mario_a3c.agent.network import Network
    from mario_a3c.agent.policy import Policy

    networks: dict[str, Network] = {"policy": Policy(config, action_count)}
    if curiosity := build_curiosity(config, action_count):
        networks["curiosity"] = curiosity.predictor
    if donor:
        networks["policy"].load_named(donor.part("policy"))
        if curiosity and _predictor_kind(donor.config) == _predictor_kind(config):
            curiosity.predictor.load_named(donor.part("curiosity"))
    tensors = {
        f"{part}/{name}": weight
        for part, network in networks.items()
        for name, weight in network.named_weights().items()
    }
    return Checkpoint(config, tensors)


def _predictor_kind(config: Config) -> tuple[str, str, bool]:
    return config.curiosity.removesuffix("-episodic"), config.icm_sees, config.paper_icm

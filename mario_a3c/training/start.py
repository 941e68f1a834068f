"""Settles a run's settings, and refuses what cannot work before anything is written."""

import math
from collections.abc import Mapping
from typing import Any

from mario_a3c import parts
from mario_a3c.config import FIXED_SETTINGS, KEPT_ON_RESUME, Config, merged
from mario_a3c.errors import InputError
from mario_a3c.games.families import find_game
from mario_a3c.games.spaces import Spaces
from mario_a3c.layering import implied_settings, suited
from mario_a3c.machine import usable_memory
from mario_a3c.networks.settings import MOST_WEIGHTS
from mario_a3c.playing.match import check_fit
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.run_directory import RunDirectory


def settle(
    chosen: Mapping[str, Any],
    run: RunDirectory | None,
    donor: Checkpoint | None,
    base: Mapping[str, Any],
) -> Config:
    """Lay what was chosen over the run's own settings, or a donor's fixed ones.

    Under those lies `base`, a Config or a preset, and then the defaults.
    """
    inherited: dict[str, Any] = {}
    if run and run.is_run:
        inherited = run.settings()
    elif donor:  # a Config has an env of its own, even if it is the default
        names = [*([] if "env" in base else ["env"]), *parts.WRAPPERS, *_fixed(donor.config)]
        inherited = {name: getattr(donor.config, name) for name in names}
    asked = merged(inherited, chosen)
    settings = merged(implied_settings({**base, **asked}), suited(base, asked), asked)
    settings["env"] = find_game(settings.get("env", Config.env)).id
    return Config(**settings)


def checked_spaces(config: Config) -> Spaces:
    game = find_game(config.env)
    game.check(config)
    if config.reward == "none" and not config.curiosity_weight:
        raise InputError(
            "with no reward and a curiosity_weight of 0, there is nothing to learn from"
        )
    for kind in parts.KINDS:
        if parts.is_users(name := getattr(config, kind)):
            parts.find(kind, name)
    spaces = game.spaces(config)
    if config.has_options and spaces.continuous:
        raise InputError(f"{config.algo} needs discrete actions, and {config.env} has none")
    if (size := config.least_weights(spaces.shape)) > MOST_WEIGHTS:
        raise InputError(
            f"the policy would have over {size:,} weights, and {MOST_WEIGHTS:,} is the most; "
            "use larger strides or smaller layers"
        )
    _check_memory(config, spaces)
    return spaces


def _check_memory(config: Config, spaces: Spaces) -> None:
    """Learning holds each activation, its gradient, and at times a copy, all as float32."""
    steps = config.rollout * config.envs_per_thread
    at_once = steps // config.minibatches if config.algo == "appo" else steps
    at_once = max(at_once, config.envs_per_thread)
    inputs = math.prod(spaces.shape) * (at_once if config.curiosity == "none" else steps)
    workers = config.threads if config.backend == "threads" else 1  # Ray's may be elsewhere
    needed = 3 * 4 * workers * (inputs + at_once * config.activations(spaces.shape))
    if needed > (usable := usable_memory()):
        raise InputError(
            f"learning would need about {needed / 1e9:,.0f} GB of memory for activations, and "
            f"there are {usable / 1e9:.0f}; use smaller frames or layers, larger strides, or a "
            "lower rollout, envs_per_thread or threads"
        )


def _fixed(*configs: Config) -> list[str]:
    """a3c and appo train the same network, and each of the others has its own."""
    return ["algo"] * any(config.has_options for config in configs) + FIXED_SETTINGS


def check_compatible(saved: Checkpoint, config: Config, spaces: Spaces, resuming: bool) -> None:
    fixed = _fixed(saved.config, config)
    for name in (*fixed, *(KEPT_ON_RESUME if resuming else ())):
        theirs, ours = getattr(saved.config, name), getattr(config, name)
        if theirs != ours:
            fix = "leave it out" if name in fixed else "start a new run with --load"
            owner = "run" if resuming else "agent"
            raise InputError(f"the saved {owner} has {name} = {theirs}, not {ours}; {fix}")
    check_fit(saved, config.env, spaces)

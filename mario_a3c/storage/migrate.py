"""How the agents and config files of earlier releases become today's.

Nothing here may follow today's defaults: an old agent must play as it did. To make a new format:

1. Add a row to `_FORMATS`. Give each new setting the value that does what was done without it.
2. List each removed or renamed setting in `settings/removed.py`.
3. If weights change, or what a value means, give the row a function such as `_to_format_3`.
4. Keep a run from the last release in `tests/fixtures`.
"""

import contextlib
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.settings.removed import REMOVED, REMOVED_CHOICES, RENAMED
from mario_a3c.storage import mask

# fmt: off
# A file of format 1 may lack any setting. It then had the default of release 0.1.
_FORMAT_1_DEFAULTS = {
    "env": "SuperMarioBros-1-1-v0", "emulator": "builtin", "steps": 1500000, "minutes": 0.0,
    "seed": 0, "backend": "threads", "threads": 1, "envs_per_thread": 32, "device": "cpu",
    "reward": "game", "reward_scale": 1.0, "actions": "simple", "frame_skip": 4, "frame_size": 42,
    "frame_stack": 4, "noops": 30, "sticky": 0.0, "noise": 0.0, "episode_steps": 0,
    "stall_steps": 150, "goal_episodes": 0, "routes": 0, "route_starts": 0.0,
    "imitation_updates": 0, "rewind_starts": 0.0, "conv_layers": "32x3x2,32x3x2,32x3x2,32x3x2",
    "dense_layers": "", "lstm": True, "hidden_size": 256, "separate_critic": False, "algo": "a3c",
    "rollout": 10, "optimizer": "adam", "learning_rate": 0.001, "critic_learning_rate": 0.0,
    "schedule": "polynomial", "schedule_power": 1.0, "gamma": 0.95, "gae_lambda": 0.95,
    "normalize_advantages": True, "entropy_weight": 0.01, "value_weight": 0.25,
    "max_grad_norm": 0.5, "max_staleness": 0, "epochs": 3, "minibatches": 4, "clip": 0.2,
    "options": 4, "option_epsilon": 0.1, "termination_margin": 0.05, "curiosity": "icm",
    "curiosity_weight": 0.01, "curiosity_learning_rate": 0.002, "forward_weight": 0.2,
    "surprise_power": 0.5, "novelty_in": "pixels", "icm_sees": "motion", "paper_icm": False,
    "checkpoint_seconds": 60.0, "hang_seconds": 60.0, "keep_checkpoints": 3,
    "validate_every": 250000, "validate_episodes": 60, "video": False,
}
# These came while format 2 was in use, so a file of that format may lack any of them.
_ADDED_BEFORE_FORMAT_3 = {
    "encoder": "", "wrapper": "", "inner_wrapper": "", "observation": "pixels",
    "sticky_frames": 0.0, "noise_kind": "static", "deep_starts": 0.0, "varied_starts": False,
    "clear_bonus": 0.0, "death_penalty": 0.0, "maze_help": False, "entropy_decay": 0.0,
    "final_gamma": 0.0, "bfloat16": False, "teacher": "", "teacher_weight": 4.0,
    "curiosity_critic": False, "curiosity_gamma": 0.99, "novelty_power": 1.0,
    "novelty_radius": 20.0, "self_imitation": 0, "boredom": 0.0, "endless_curiosity": False,
    "blank_static": False, "float_images": False,
}
_ADDED_IN_FORMAT_4 = {
    "go_back": 0.0, "retry_share": 0.2, "frontier_share": 0.6, "show": "", "lead_in": "",
    "curiosity_update_share": 1.0,
}
# fmt: on

# The sequels' package passed their titles itself, so the agents of those games have no Start.
_INTO_THE_FIRST_STAGE = {
    "SuperMarioBros2USA": "noop*66 start*6 noop*120 A*6 noop*800",
    "SuperMarioBros3": "noop*66 start*6 noop*60 start*6 noop*360 right*6 noop*40 up*6 noop*40 "
    "A*6 noop*150",
}

_LEAST_STILL_SHARE = 0.06  # `blank_static` hid a pixel that held still on a smaller share of steps


@dataclass
class Stored:
    """An agent file's contents or, with no tensors, a config file's."""

    settings: dict[str, Any]
    tensors: dict[str, Any] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)  # how its run will now train differently
    is_bonus_replaced: bool = False


class _Format(NamedTuple):
    """The step to a format from the one before it."""

    added: Mapping[str, Any]  # the new settings, each with its value for older files
    # Changes the contents in place. They still have their removed settings, and the old names.
    convert: Callable[[Stored], None] | None = None


def _to_format_3(stored: Stored) -> None:
    if stored.settings["algo"] != "appo":  # the other algorithms ignored this setting
        stored.settings["minibatches"] = 1
    _join_critics(stored)
    _replace_bonus(stored)
    _fix_mask(stored)


def _to_format_4(stored: Stored) -> None:
    _move_sequel(stored)
    _replace_baseline(stored)
    _replace_deep_starts(stored)


def _replace_deep_starts(stored: Stored) -> None:
    """Start the same share of episodes from the archive, as the players' presets do."""
    settings = stored.settings
    share = settings.pop("deep_starts", 0.0)
    if not share:
        return
    if settings["emulator"] != "builtin":
        stored.notices.append("nes-py has no archive, so its episodes no longer start part-way")
        return
    settings |= {"go_back": share, "retry_share": 0.9, "frontier_share": 0.0}
    stored.notices.append("its deep starts now come from the archive, by go_back")


def _move_sequel(stored: Stored) -> None:
    """Move the sequels from nes-py and their package's rules to the console, as plain ROMs."""
    settings = stored.settings
    sequel = re.fullmatch(r"(SuperMarioBros(?:2USA|3))(-\d+-\d+)?-v0", settings["env"])
    if not sequel:
        return
    settings["env"] = f"{sequel[1]}-v0"
    settings["emulator"] = "builtin"
    settings["lead_in"] = _INTO_THE_FIRST_STAGE[sequel[1]]
    stored.notices.append(
        "its game now runs on the built-in console, starts in 1-1, and has no reward and no "
        "deaths, so only curiosity teaches it"
    )


_FORMATS = {
    3: _Format(_ADDED_BEFORE_FORMAT_3, _to_format_3),
    4: _Format(_ADDED_IN_FORMAT_4, _to_format_4),
}
FORMAT_VERSION = max(_FORMATS)


def upgrade(stored: Stored, version: int) -> Stored:
    """Return the settings and tensors of an older format as today's. The agent plays as it did."""
    upgraded = Stored(_with_floats(stored.settings), dict(stored.tensors))
    for number, step in _FORMATS.items():
        if number > version:
            upgraded.settings = {**step.added, **upgraded.settings}
            if step.convert:
                step.convert(upgraded)
    for name, removed in REMOVED.items():
        value = upgraded.settings.pop(name, removed.unused)
        if value != removed.unused and removed.instead:
            upgraded.notices.append(removed.instead)
    upgraded.settings = {
        RENAMED.get(name, name): value for name, value in upgraded.settings.items()
    }
    return upgraded


def complete_description(
    fields: dict[str, Any], shapes: Mapping[str, tuple[int, ...]], version: int
) -> dict[str, Any]:
    """Return an agent file's JSON with the spaces and the lineage, which format 1 lacked."""
    if version > 1:
        return fields
    config = _FORMAT_1_DEFAULTS | _ADDED_BEFORE_FORMAT_3 | fields["config"]
    policies = config["options"] if config["algo"] in ("option-critic", "eigenoption") else 1
    frames = [config["frame_size"], config["frame_size"], config["frame_stack"]]
    spaces = {
        "shape": shapes.get("observation/mean", frames),
        "action_size": math.prod(shapes["policy/actor/bias"]) // policies,
        "continuous": "policy/actor/log_deviation" in shapes,
        "action_names": [],
        "planes": False,
    }
    run = {name: config[name] for name in ("env", "reward", "curiosity", "wrapper")} | {
        "teachers": ["routes"] if config["routes"] else [],
        "steps": fields["step"],
        "minutes": fields["seconds"] / 60,
        "version": "0.1.0",
        "earlier_runs_unknown": True,  # format 1 forgot where `--load` took its weights from
    }
    return fields | {"config": config, "spaces": spaces, "lineage": [run]}


def part_name_in(version: int, name: str) -> str:
    """Return what a file of that format calls a user's part. Arguments are kept from format 3."""
    return name.partition("(")[0] if version < 3 else name


def is_older_config(table: Mapping[str, Any]) -> bool:
    """Return whether it is a run's config.toml from before these files said their format."""
    return table.keys() >= _FORMAT_1_DEFAULTS.keys()


def without_unused(table: Mapping[str, Any]) -> dict[str, Any]:
    """Drop each removed setting that is turned off, as in a file copied from an old run's."""
    unused = {
        name
        for name, value in _with_floats(table).items()
        if name in REMOVED and value == REMOVED[name].unused
    }
    return {name: value for name, value in table.items() if name not in unused}


def _with_floats(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Convert the fractions of a config file, which are read as text."""
    examples: dict[str, Any] = dict(_FORMAT_1_DEFAULTS)
    for step in _FORMATS.values():
        examples.update(step.added)
    converted = dict(settings)
    for name, value in settings.items():
        if isinstance(examples.get(name), float) and isinstance(value, str):
            with contextlib.suppress(ValueError):
                converted[name] = float(value)
    return converted


def _join_critics(stored: Stored) -> None:
    """Fold curiosity's own value head into the main one.

    The value was the main head plus `curiosity_weight` times the second. Both heads are linear,
    so one head with the same weighted sum of their weights gives the same value.
    """
    tensors = stored.tensors
    network = "critic" if stored.settings["separate_critic"] else "policy"
    second_head = f"{network}/curiosity_critic/"
    if f"{second_head}kernel" not in tensors:
        return

    # Each of the optimiser's slots is one vector of all weights, in the order of their names.
    names = sorted(name for name in tensors if name.startswith(f"{network}/"))
    is_kept = np.repeat(
        [not name.startswith(second_head) for name in names],
        [tensors[name].size for name in names],
    )
    for slot in ("momentum", "velocity"):
        key = f"optimizer/{network}/{slot}"
        if key in tensors:
            tensors[key] = tensors[key][is_kept]

    for weight in ("kernel", "bias"):
        key = f"{network}/critic/{weight}"
        second = tensors.pop(second_head + weight)
        tensors[key] = tensors[key] + stored.settings["curiosity_weight"] * second


def _replace_bonus(stored: Stored) -> None:
    """Drop the weights of a built-in bonus, because format 3 changed every one of them."""
    settings = stored.settings
    tensors = stored.tensors
    old = settings["curiosity"]
    if old == "none" or ":" in old:
        # A user's own bonus keeps its weights. It now always learns by Adam, which has momentum.
        velocity = tensors.get("optimizer/curiosity/velocity")
        if velocity is not None:
            tensors.setdefault("optimizer/curiosity/momentum", np.zeros_like(velocity))
        return

    new = "icm" if old in REMOVED_CHOICES["curiosity"] else old
    if new == "icm" and settings["paper_icm"]:
        new = "paper"
    _start_bonus_afresh(stored, new)


def _replace_baseline(stored: Stored) -> None:
    """Drop the weights of `rnd` and `disagreement`, whose networks format 4 changed."""
    bonus = stored.settings.get("curiosity")
    if bonus in ("rnd", "disagreement") and not stored.is_bonus_replaced:
        _start_bonus_afresh(stored, bonus)


def _start_bonus_afresh(stored: Stored, new: str) -> None:
    old = stored.settings["curiosity"]
    stored.settings["curiosity"] = new
    for name in list(stored.tensors):
        if name.startswith(("curiosity/", "optimizer/curiosity/", "surprise/", "whitening/")):
            del stored.tensors[name]
    stored.is_bonus_replaced = True
    stored.notices.append(f"its bonus {old} is replaced by today's {new}, which starts afresh")


def _fix_mask(stored: Stored) -> None:
    """Turn the running counts of `blank_static` into a mask that no longer changes."""
    steps = stored.tensors.pop("stillness/steps", 0)
    still_steps = stored.tensors.pop("stillness/still_steps", 0)  # [H, W]
    if not steps:
        return
    hidden = still_steps < _LEAST_STILL_SHARE * steps
    if hidden.any():
        stored.tensors[mask.TENSOR] = hidden.astype(np.float32)

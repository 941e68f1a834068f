"""The only code that knows the past: how stored settings and agents become today's.

Nothing here may follow a change in today's defaults. To change a setting, add it to a table. To
change weights, or what a value means, add to `_to_format_3`.
"""

import contextlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mario_a3c.settings.removed import REMOVED, REMOVED_CHOICES, RENAMED

FORMAT_VERSION = 3


_LEAST_STILL_SHARE = 0.06  # of the steps; `blank_static` hid a pixel that held still on fewer

# Each with the value that does what was done without it.
# fmt: off
ADDED = {
    "encoder": "", "wrapper": "", "inner_wrapper": "", "observation": "pixels",
    "sticky_frames": 0.0, "noise_kind": "static", "deep_starts": 0.0, "varied_starts": False,
    "clear_bonus": 0.0, "death_penalty": 0.0, "maze_help": False, "entropy_decay": 0.0,
    "final_gamma": 0.0, "bfloat16": False, "teacher": "", "teacher_weight": 4.0,
    "curiosity_critic": False, "curiosity_gamma": 0.99, "novelty_power": 1.0,
    "novelty_radius": 20.0, "self_imitation": 0, "boredom": 0.0, "endless_curiosity": False,
    "blank_static": False, "float_images": False,
}
# fmt: on
# fmt: off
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
# fmt: on


@dataclass
class Stored:
    """An agent file's contents or, with no tensors, a config file's."""

    settings: dict[str, Any]
    tensors: dict[str, Any] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)  # how a run will now train otherwise
    is_bonus_replaced: bool = False


def upgrade(stored: Stored, version: int) -> Stored:
    """Return a whole set of settings, and its tensors, as today's. The agent plays as it did."""
    new = Stored(ADDED | _with_floats(stored.settings), dict(stored.tensors))
    if version < 3:
        _to_format_3(new)
    for name, (unused, instead) in REMOVED.items():
        if new.settings.pop(name, unused) != unused and instead:
            new.notices.append(instead)
    new.settings = {RENAMED.get(name, name): value for name, value in new.settings.items()}
    return new


def _to_format_3(stored: Stored) -> None:
    """Change `stored` in place. It still has its removed settings, under their old names."""
    settings = stored.settings
    if settings["algo"] != "appo":  # which alone used it
        settings["minibatches"] = 1
    _join_critics(stored)
    _replace_bonus(stored)
    steps, still_steps = (stored.tensors.pop(f"stillness/{n}", 0) for n in ("steps", "still_steps"))
    if steps and (hidden := still_steps < _LEAST_STILL_SHARE * steps).any():
        stored.tensors["mask/hidden"] = hidden.astype("float32")


def _join_critics(stored: Stored) -> None:
    """The value of both rewards was the first head's, plus the second's times its weight."""
    tensors = stored.tensors
    network = "critic" if stored.settings["separate_critic"] else "policy"
    second = f"{network}/curiosity_critic/"
    if f"{second}kernel" not in tensors:
        return
    names = sorted(name for name in tensors if name.startswith(f"{network}/"))
    is_kept = [not name.startswith(second) for name in names for _ in range(tensors[name].size)]
    for slot in ("momentum", "velocity"):
        if (key := f"optimizer/{network}/{slot}") in tensors:
            tensors[key] = tensors[key][is_kept]
    for weight in ("kernel", "bias"):
        added = stored.settings["curiosity_weight"] * tensors.pop(second + weight)
        tensors[f"{network}/critic/{weight}"] = tensors[f"{network}/critic/{weight}"] + added


def _replace_bonus(stored: Stored) -> None:
    """Every built-in bonus has changed. A user's own keeps its weights, and now has Adam."""
    settings, tensors = stored.settings, stored.tensors
    old = settings["curiosity"]
    if old == "none" or ":" in old:
        if (velocity := tensors.get("optimizer/curiosity/velocity")) is not None:
            tensors.setdefault("optimizer/curiosity/momentum", 0 * velocity)
        return
    new = "icm" if old in REMOVED_CHOICES["curiosity"] else old
    settings["curiosity"] = new = "paper" if new == "icm" and settings["paper_icm"] else new
    for name in list(tensors):
        if name.startswith(("curiosity/", "optimizer/curiosity/")):
            del tensors[name]
    stored.is_bonus_replaced = True
    stored.notices.append(f"its bonus {old} is replaced by today's {new}, which starts afresh")


def is_older_config(table: Mapping[str, Any]) -> bool:
    """Return whether it is a run's config.toml from before these files said their format."""
    return table.keys() >= _FORMAT_1_DEFAULTS.keys()


def without_unused(table: Mapping[str, Any]) -> dict[str, Any]:
    """A file of some settings may be cut from an old run's, and turn off what is now gone."""
    unused = {name for name, value in _with_floats(table).items() if _is_unused(name, value)}
    return {name: value for name, value in table.items() if name not in unused}


def _is_unused(name: str, value: Any) -> bool:
    return name in REMOVED and value == REMOVED[name].unused


def _with_floats(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A config file's fractions arrive as text."""
    typed, examples = dict(settings), _FORMAT_1_DEFAULTS | ADDED
    for name, value in settings.items():
        if isinstance(examples.get(name), float) and isinstance(value, str):
            with contextlib.suppress(ValueError):
                typed[name] = float(value)
    return typed


def described_as_format_2(
    fields: dict[str, Any], shapes: dict[str, tuple[int, ...]]
) -> dict[str, Any]:
    """Return what format 1 left unsaid about an agent. The tensors are the same."""
    config = _FORMAT_1_DEFAULTS | ADDED | fields["config"]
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
    """Return what a file of that format would call a user's part."""
    return name.partition("(")[0] if version < 3 else name

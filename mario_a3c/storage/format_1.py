"""Reads what format 1 left unsaid. Nothing here may follow a change in today's defaults."""

import math
from typing import Any

from mario_a3c.storage.later_settings import LATER_SETTINGS

# fmt: off
_DEFAULTS = {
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


def upgraded(fields: dict[str, Any], shapes: dict[str, tuple[int, ...]]) -> dict[str, Any]:
    """Return the description that format 2 gives the same agent. The tensors are the same."""
    config = _DEFAULTS | LATER_SETTINGS | fields["config"]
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

"""Named groups of settings. Each lists only what differs from the defaults."""

from typing import Any, NamedTuple

from mario_a3c.errors import InputError


class Preset(NamedTuple):
    summary: str
    settings: dict[str, Any]


_REUSE = {
    "algo": "appo",
    "lstm": False,
    "envs_per_thread": 16,
    "rollout": 32,
    "epochs": 2,
    "validate_every": 100_000,
    "validate_episodes": 20,
}
_NO_REWARD = {"reward": "none", "actions": "paper", "frame_skip": 6, "episode_steps": 1500}
_CURIOUS = _REUSE | _NO_REWARD | {"curiosity_weight": 0.05, "gamma": 0.97, "entropy_weight": 0.005}

PRESETS = {
    "fast": Preset(
        "the quickest way to the flag, with game reward",
        {**_REUSE, "curiosity": "none", "steps": 500_000},
    ),
    "curious": Preset(
        "the flag with no reward at all",
        {
            **_CURIOUS,
            "curiosity": "icm-episodic",
            "surprise_power": 0.25,
            "steps": 700_000,
        },
    ),
    "icm": Preset(
        "ICM alone, with no reward and no episodic term",
        {**_CURIOUS, "icm_sees": "scenery", "curiosity_learning_rate": 3e-4, "steps": 300_000},
    ),
    "paper": Preset(
        "the constants of Pathak et al. 2017, with no reward",
        {
            **_NO_REWARD,
            "paper_icm": True,
            "envs_per_thread": 16,
            "rollout": 20,
            "curiosity_weight": 0.2,
            "learning_rate": 1e-4,
            "schedule": "constant",
            "curiosity_learning_rate": 1e-4,
            "gamma": 0.99,
            "gae_lambda": 1.0,
            "normalize_advantages": False,
            "entropy_weight": 0.0005,
            "max_grad_norm": 40,
        },
    ),
    "debug": Preset(
        "a tiny run that checks an install",
        {
            "steps": 400,
            "threads": 1,
            "envs_per_thread": 4,
            "rollout": 5,
            "hidden_size": 32,
            "episode_steps": 40,
            "validate_episodes": 2,
        },
    ),
}


def preset_settings(name: str | None) -> dict[str, Any]:
    if name is None:
        return {}
    if name.lower() not in PRESETS:
        raise InputError(f"unknown preset {name!r}; choose from {', '.join(PRESETS)}")
    return PRESETS[name.lower()].settings

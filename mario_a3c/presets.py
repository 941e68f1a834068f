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
_QUICK = _REUSE | {
    "curiosity": "none",
    "hidden_size": 128,
    "learning_rate": 2e-3,
    "gamma": 0.97,
    "gae_lambda": 0.9,
    "entropy_weight": 0.003,
    "stall_steps": 60,
}
_PLAYER = _QUICK | {
    "env": "all,generated",
    "actions": "complex",
    "sticky_frames": 0.25,
    "noops": 120,
    "deep_starts": 0.88,
    "varied_starts": True,
    "maze_help": True,
    "clear_bonus": 12,
    "death_penalty": 3,
    "stall_steps": 100,
    "hidden_size": 256,
    "envs_per_thread": 128,
    "epochs": 1,
    "minibatches": 2,
    "optimizer": "muon",
    "learning_rate": 4e-3,
    "reward_scale": 0.2,
    "gamma": 0.99,
    "gae_lambda": 0.85,
    "value_weight": 1.5,
    "entropy_weight": 0.025,
    "entropy_decay": 0.95,
    "validate_episodes": 400,
}
# A far horizon makes a good player careful, but makes a beginner stand still.
_ANY_STAGE = _PLAYER | {"final_gamma": 0.996}
_LIGHT = _REUSE | {
    "conv_layers": "16x4x3,32x3x2,32x3x2",
    "hidden_size": 128,
    "envs_per_thread": 32,
    "minibatches": 2,
    "optimizer": "muon",
    "learning_rate": 3e-3,
}
_NO_REWARD = {
    "reward": "none",
    "actions": "paper",
    "frame_skip": 6,
    "episode_steps": 1500,
}
_CURIOUS = {
    **_LIGHT,
    **_NO_REWARD,
    "sticky_frames": 0.25,
    "curiosity_weight": 0.05,
    "minibatches": 4,
    "gamma": 0.98,
    "final_gamma": 0.995,
    "gae_lambda": 0.85,
    "value_weight": 1.0,
    "entropy_weight": 0.025,
    "entropy_decay": 1.0,
    "validate_every": 500_000,
    "validate_episodes": 100,
    "steps": 1_000_000,
}
_VECTORS = {
    "algo": "appo",
    "lstm": False,
    "hidden_size": 64,
    "separate_critic": True,
    "envs_per_thread": 32,
    "rollout": 32,
    "epochs": 4,
    "gamma": 0.99,
    "entropy_weight": 0.0,
    "reward_scale": 0.1,
    "curiosity": "none",
    "validate_every": 100_000,
    "validate_episodes": 20,
}

PRESETS = {
    "fast": Preset(
        "the quickest way to the flag from pixels, with game reward",
        {**_QUICK, "conv_layers": "16x4x3,32x3x2,32x3x2", "steps": 450_000},
    ),
    "sturdy": Preset(
        "one stage from pixels, though the buttons slip",
        {
            **_PLAYER,
            "env": "1-1",
            "actions": "simple",
            "conv_layers": "32x3x2,32x3x2,32x3x2,32x3x2",  # as the first `1-1` had, for `--load`
            "envs_per_thread": 64,
            "minibatches": 4,
            "deep_starts": 0.7,
            "gamma": 0.98,
            "entropy_weight": 0.01,
            "validate_every": 2_500_000,
            "validate_episodes": 100,
            "steps": 2_500_000,
        },
    ),
    "tiles": Preset(
        "the flag in a minute, from tiles and with sticky frames",
        {
            **_QUICK,
            "observation": "tiles",
            "sticky_frames": 0.25,
            "conv_layers": "32x4x4,32x3x2",
            "envs_per_thread": 64,
            "minibatches": 8,
            "validate_every": 0,
            "minutes": 1,
        },
    ),
    "player-tiles": Preset(
        "one network that plays any stage, from tiles",
        {
            **_ANY_STAGE,
            "observation": "tiles",
            "conv_layers": "48x4x4,64x3x2",
            "dense_layers": "384",
            "validate_every": 22_000_000,
            "steps": 66_000_000,
        },
    ),
    "player": Preset(
        "one network that plays any stage, from pixels; player-tiles teaches it",
        {
            **_ANY_STAGE,
            "teacher": "player-tiles",
            "observation": "closeup",
            "frame_size": 64,
            "frame_stack": 2,
            "conv_layers": "32x4x4,48x3x2,64x3x2",
            "dense_layers": "384",
            "minibatches": 4,
            "entropy_weight": 0.0,
            "entropy_decay": 0.0,
            "learning_rate": 5e-3,
            "value_weight": 0.5,
            "validate_every": 8_000_000,
            "steps": 16_000_000,
        },
    ),
    "curious": Preset(
        "the flag with no reward at all",
        {
            **_CURIOUS,
            "curiosity": "icm-episodic",
            "surprise_power": 0.25,
            "novelty_power": 2,
            "boredom": 0.15,
            "blank_static": True,
        },
    ),
    "explorer": Preset(
        "as much of the whole game as it can find, with no reward",
        {
            **_CURIOUS,
            "env": "SuperMarioBros-v0",
            "episode_steps": 0,
            "curiosity": "rnd-episodic",
            "surprise_power": 0.5,
            "novelty_in": "shapes",
            "novelty_power": 1.5,
            "novelty_radius": 12,
            "frame_size": 48,
            "hidden_size": 256,
            "envs_per_thread": 64,
            "epochs": 1,
            "learning_rate": 1.5e-3,
            "schedule": "constant",
            "gamma": 0.99,
            "final_gamma": 0.0,
            "entropy_weight": 0.022,
            "entropy_decay": 0.0,
            "validate_every": 0,
            "steps": 30_000_000,
        },
    ),
    "icm": Preset(
        "ICM alone, with no reward and no episodic term",
        {
            **_CURIOUS,
            "icm_sees": "scenery",
            "curiosity_learning_rate": 1e-4,
            "gamma": 0.97,
            "final_gamma": 0.985,
            "entropy_weight": 0.01,
        },
    ),
    "paper": Preset(
        "the constants of Pathak et al. 2017, with no reward",
        {
            **_NO_REWARD,
            "conv_layers": "32x3x2,32x3x2,32x3x2,32x3x2",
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
    "doom": Preset(
        "the ICM paper's mazes; doom-sparse unless another is named",
        {
            **_LIGHT,
            "env": "doom-sparse",
            "curiosity": "counts",
            "novelty_in": "shades",
            "novelty_radius": 29,
            "surprise_power": 0.6,
            "novelty_power": 0.6,
            "curiosity_critic": True,
            "endless_curiosity": True,
            "curiosity_weight": 0.05,
            "reward_scale": 10,
            "self_imitation": 8,
            "threads": 1,  # two trial runs with two workers learned far more slowly
            "gae_lambda": 0.98,
            "envs_per_thread": 16,
            "rollout": 64,
            "gamma": 0.993,
            "entropy_weight": 0.03,
            "entropy_decay": 0.9,
            "validate_every": 500_000,
            "steps": 1_000_000,
        },
    ),
    "cartpole": Preset(
        "CartPole-v1; a start for other tasks with vectors",
        {**_VECTORS, "env": "CartPole-v1", "steps": 300_000},
    ),
    "pendulum": Preset(
        "Pendulum-v1; a start for other short tasks with continuous actions",
        {**_VECTORS, "env": "Pendulum-v1", "gamma": 0.95, "learning_rate": 2e-3, "steps": 400_000},
    ),
    "mountain-car": Preset(
        "MountainCar-v0, with curiosity",
        {
            **_VECTORS,
            "env": "MountainCar-v0",
            "curiosity": "icm-episodic",
            "curiosity_weight": 0.02,
            "entropy_weight": 0.02,
            "steps": 300_000,
        },
    ),
    "walker": Preset(
        "BipedalWalker-v3",
        {
            **_VECTORS,
            "env": "BipedalWalker-v3",
            "hidden_size": 128,
            "envs_per_thread": 16,
            "rollout": 128,
            "epochs": 6,
            "minibatches": 8,
            "gamma": 0.98,
            "reward_scale": 0.3,
            "learning_rate": 5e-4,
            "critic_learning_rate": 1e-3,
            "validate_every": 500_000,
            "validate_episodes": 50,
            "steps": 4_500_000,
        },
    ),
    "breakout": Preset(
        "ALE/Breakout-v5; a start for other Atari games",
        {
            **_REUSE,
            "env": "ALE/Breakout-v5",
            "frame_size": 48,
            "conv_layers": "16x4x2,32x4x2,32x3x2",
            "rollout": 64,
            "epochs": 3,
            "learning_rate": 7e-4,
            "gamma": 0.98,
            "curiosity": "none",
            "validate_every": 500_000,
            "validate_episodes": 10,
            "steps": 3_500_000,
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
    if not isinstance(name, str) or name.lower() not in PRESETS:
        raise InputError(f"unknown preset {name!r}; choose from {', '.join(PRESETS)}")
    return PRESETS[name.lower()].settings

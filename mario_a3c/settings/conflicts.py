"""Settings that cannot go together, and settings that others leave with no effect."""

import dataclasses
import math
from typing import TYPE_CHECKING, Any

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.settings.groups.curiosity import CuriositySettings
from mario_a3c.settings.groups.learner import MAX_ROLLOUT_BYTES
from mario_a3c.settings.groups.mario import SHAPING_SETTINGS, START_SETTINGS

if TYPE_CHECKING:
    from mario_a3c.games.game import Game
    from mario_a3c.games.spaces import Spaces

MAX_ENVIRONMENTS = 4096

# Changing these in mid-run would make its logs, its label or its saved state untrue.
KEPT_ON_RESUME = ("env", *parts.WRAPPERS, "reward", "optimizer", "curiosity")

_NOT_WITH_OPTIONS = (
    "self_imitation",
    "separate_critic",
    "teacher",
    "entropy_decay",
    "final_gamma",
    "deep_starts",  # which, like the next, chooses some moves in the policy's place
    "maze_help",
)
_OF_SOME_GAMES = ("emulator", "actions", "noops", "stall_steps")


def check_conflicts(config: Any) -> None:
    """Refuse a `Config` that cannot be trained, on any game."""
    for name in _NOT_WITH_OPTIONS:
        if config.has_options and getattr(config, name):
            raise InputError(f"{config.algo} does not work with {name}")
    if config.critic_learning_rate and not config.separate_critic:
        raise InputError("critic_learning_rate needs separate_critic")
    if config.self_imitation and config.lstm:
        raise InputError("self_imitation repeats single steps, so lstm must be false")
    if config.video and not config.validate_every:
        raise InputError("video records validations, so validate_every must not be 0")
    _check_sizes(config)
    if config.reward == "none":
        _check_nothing_stands_in_for_reward(config)


def _check_sizes(config: Any) -> None:
    if config.threads * config.envs_per_thread > MAX_ENVIRONMENTS:
        raise InputError(f"threads x envs_per_thread must be at most {MAX_ENVIRONMENTS}")
    steps = config.rollout * config.envs_per_thread
    if steps * math.prod(config.frame_shape) > MAX_ROLLOUT_BYTES:
        raise InputError(
            "a rollout's frames would exceed 256 MB; lower rollout, envs_per_thread, "
            "frame_size or frame_stack"
        )


def _check_nothing_stands_in_for_reward(config: Any) -> None:
    if config.curiosity == "none":
        raise InputError("reward and curiosity are both 'none': there is nothing to learn from")
    for name in START_SETTINGS:
        if getattr(config, name):
            raise InputError(f"{name} read Mario's memory, so they need a reward")
    for name in SHAPING_SETTINGS:
        if getattr(config, name):
            raise InputError(f"{name} tells how the game is going, so it needs a reward")
    if config.observation == "tiles":
        raise InputError("tiles are read from Mario's memory, so they need a reward")
    if config.teacher:
        raise InputError("a teacher passes on what it was paid for, so it needs a reward")


def without_effect(config: Any, game: "Game", spaces: "Spaces | None") -> dict[str, str]:
    """Return each setting that does nothing in this run, with the reason.

    One that is off, or is a single frame or update, is not listed: it says what happens anyway.
    """
    of_curiosity = [each.name for each in dataclasses.fields(CuriositySettings)]
    of_curiosity.remove("curiosity")
    is_vector = bool(spaces and spaces.vector_size)
    has_no_frames = is_vector and not config.wrapper  # which may have flattened them
    is_grid = bool(spaces and spaces.planes and not game.has_tiles)
    rules = [
        (config.reward != "game", f"with reward {config.reward}", ["stall_steps"]),
        (True, f"on {game.id}", [name for name in _OF_SOME_GAMES if name not in game.reads]),
        (is_vector, f"on {game.id}, which shows no images", ["conv_layers"]),
        (has_no_frames, f"on {game.id}, which shows no images", ["frame_skip", "frame_stack"]),
        (config.observation == "tiles", "on tiles", ["frame_size", "frame_stack"]),
        (config.encoder, "with your own encoder", ["conv_layers", "dense_layers"]),
        (config.algo != "appo", f"with {config.algo}; it is for appo", ["epochs", "clip"]),
        (
            not config.has_options,
            f"with {config.algo}, which learns no options",
            ["options", "option_epsilon", "termination_margin"],
        ),
        (not config.teacher, "without a teacher", ["teacher_weight"]),
        (config.schedule == "constant", "with a constant schedule", ["schedule_power"]),
        (config.curiosity == "none", "with no curiosity", of_curiosity),
        (config.has_options, f"with {config.algo}", ["minibatches"]),
        (
            config.curiosity == "paper",
            "with the paper's bonus, which is not normalised",
            ["boredom"],
        ),
        (
            config.curiosity == "episodic",
            "with a bonus that does not learn",
            ["curiosity_learning_rate"],
        ),
        (not config.noise, "without noise", ["noise_kind"]),
        (is_grid, f"on {game.id}", ["frame_skip", "frame_size", "frame_stack"]),
    ]
    return {
        name: reason
        for holds, reason, names in rules
        for name in names
        if holds and getattr(config, name) and (name, getattr(config, name)) not in _SINGLE
    }


_SINGLE = (("frame_skip", 1), ("frame_stack", 1), ("minibatches", 1))

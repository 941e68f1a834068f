"""The settings of learning, and the table of algorithms."""

import os
from dataclasses import dataclass
from typing import Any

from mario_a3c.errors import InputError
from mario_a3c.settings.fields import setting
from mario_a3c.settings.groups.network import NetworkSettings
from mario_a3c.terminal import printable

# Each as `file:Class` in this folder.
ALGORITHMS = {
    "a3c": "actor_critic:A3C",
    "appo": "actor_critic:APPO",
    "option-critic": "options.learner:OptionCritic",
    "eigenoption": "options.learner:Eigenoptions",
}
OPTION_ALGOS = ("option-critic", "eigenoption")
STEPS_IN_AN_UPDATE = 128  # of self-imitation
MAX_ROLLOUT_BYTES = 2**28


def _read_teacher(name: str, value: Any) -> str:
    if not isinstance(value, str | os.PathLike) or printable(text := str(value)) != text:
        raise InputError(f"{name} must be an agent's path or name, not {value!r}")
    return text.strip()


@dataclass(frozen=True, kw_only=True)
class LearnerSettings(NetworkSettings):
    """Learning"""

    # fmt: off
    algo: str = setting("a3c", "a3c learns from a rollout once and appo reuses it; the others "
                        "learn options", *ALGORITHMS)
    rollout: int = setting(10, "steps in each environment between updates", 1, 512)
    reward_scale: float = setting(1.0, "multiplies the game's reward for learning, but not in "
                                  "scores", 1e-9, 10**6)
    gamma: float = setting(0.95, "discount for each step", 0, 1)
    final_gamma: float = setting(0.0, "the discount moves evenly to this by the run's end; 0 keeps "
                                 "gamma", 0, 1)
    gae_lambda: float = setting(0.95, "lambda of generalised advantage estimation", 0, 1)
    normalize_advantages: bool = setting(True, "standardise the advantages of each rollout")
    entropy_weight: float = setting(0.01, "weight of the entropy bonus", 0, 10)
    entropy_decay: float = setting(0.0, "share of that weight that is gone by the run's end", 0, 1)
    value_weight: float = setting(0.25, "weight of the squared value error", 0, 100)
    epochs: int = setting(3, "appo: passes over each rollout", 1, 100)
    minibatches: int = setting(1, "parts that a rollout is learned from, with an update for each",
                               1, 1024)
    clip: float = setting(0.2, "appo: how far the probability ratio may move from 1", 0, 10)
    self_imitation: int = setting(0, "updates after each rollout that repeat what led to a reward; "
                                  "for a rare one", 0, 1024)
    teacher: str = setting("", "an agent whose choices are imitated, wherever the student goes",
                           read=_read_teacher)
    teacher_weight: float = setting(4.0, "weight of that imitation in the loss", 0, 1000)
    options: int = setting(4, "options that are learned", 1, 32, fixed=True)
    option_epsilon: float = setting(0.1, "chance that an option is chosen at random", 0, 1)
    termination_margin: float = setting(0.05, "an option learns to end only where it is worse "
                                        "than the best by more than this", 0, 100)
    # fmt: on

    @property
    def has_options(self) -> bool:
        return self.algo in OPTION_ALGOS

    @property
    def passes(self) -> int:
        return self.epochs if self.algo == "appo" else 1

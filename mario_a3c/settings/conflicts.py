"""Checks what each setting's declaration says: what it requires, and when it applies."""

import dataclasses
import math
from typing import Any

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.settings.conditions import Situation
from mario_a3c.settings.groups.learner import MAX_ROLLOUT_BYTES

MAX_ENVIRONMENTS = 4096

# Changing these in mid-run would make its logs, its label or its saved state untrue.
KEPT_ON_RESUME = ("env", *parts.WRAPPERS, "reward", "optimizer", "curiosity")


class ConflictError(InputError):
    """Some settings cannot go together. `names` says which."""

    def __init__(self, message: str, *names: str) -> None:
        super().__init__(message)
        self.names = names


def check_conflicts(config: Any) -> None:
    """Raise a `ConflictError` if these settings cannot be trained on any game."""
    for field in dataclasses.fields(config):
        if not getattr(config, field.name):
            continue
        for requirement in field.metadata["requires"]:
            if not requirement.holds(config):
                message = requirement.otherwise.format(name=field.name, config=config)
                raise ConflictError(message, field.name, requirement.other_setting)
    _check_sizes(config)


def _check_sizes(config: Any) -> None:
    if config.threads * config.envs_per_thread > MAX_ENVIRONMENTS:
        message = f"threads x envs_per_thread must be at most {MAX_ENVIRONMENTS}"
        raise ConflictError(message, "threads", "envs_per_thread")
    steps = config.rollout * config.envs_per_thread
    if steps * math.prod(config.frame_shape) > MAX_ROLLOUT_BYTES:
        factors = ("rollout", "envs_per_thread", "frame_size", "frame_stack")
        message = f"a rollout's frames would exceed 256 MB; lower one of {', '.join(factors)}"
        raise ConflictError(message, *factors)


def inapplicable(run: Situation) -> dict[str, str]:
    """Return each setting whose value makes no difference to this run, with the reason."""
    reasons = {}
    for field in dataclasses.fields(run.config):
        for condition in field.metadata["applies"]:
            if not condition.holds(run):
                reasons[field.name] = condition.otherwise.format(config=run.config, game=run.game)
                break
    return reasons


def without_effect(run: Situation) -> dict[str, str]:
    """Return the `inapplicable` settings whose values claim something that will not happen.

    A value that turns its setting off, such as `noops = 0` on CartPole, is true and is left out.
    """
    off = {field.name: field.metadata["off"] for field in dataclasses.fields(run.config)}
    return {
        name: reason
        for name, reason in inapplicable(run).items()
        if getattr(run.config, name) != off[name]
    }

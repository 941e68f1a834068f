"""How a setting is declared, and read as people type it. Each part declares its own group."""

import contextlib
import dataclasses
import math
import os
import re
from collections.abc import Callable, Iterable
from numbers import Real
from pathlib import Path
from typing import Any

from mario_a3c.errors import InputError, nearest_hint
from mario_a3c.terminal import printable

_MULTIPLIERS = {"K": 1e3, "M": 1e6}
_THOUSANDS_COMMAS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_THOUSANDS_DOT = re.compile(r"\+?[1-9]\d*(\.\d{3})+")
_SECONDS = {"s": 1, "m": 60, "h": 3600}
_DURATION = r"(.*[\d.]) ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?)"
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}

# What Stable-Baselines3 and CleanRL call our settings. A similar spelling would mislead.
# fmt: off
_ELSEWHERE = {
    "n_steps": "rollout", "num_steps": "rollout", "total_timesteps": "steps",
    "n_timesteps": "steps", "n_envs": "envs_per_thread", "num_envs": "envs_per_thread",
    "ent_coef": "entropy_weight", "vf_coef": "value_weight", "n_epochs": "epochs",
    "update_epochs": "epochs", "num_minibatches": "minibatches", "clip_range": "clip",
    "clip_coef": "clip", "norm_adv": "normalize_advantages", "anneal_lr": "schedule",
    "lr": "learning_rate", "env_id": "env", "n_stack": "frame_stack", "capture_video": "video",
    "eval_freq": "validate_every", "n_eval_episodes": "validate_episodes",
    "int_coef": "curiosity_weight", "ext_coef": "reward_scale", "noop_max": "noops",
    "screen_size": "frame_size", "max_episode_steps": "episode_steps",
    "minibatch_size": None, "learning_starts": None,
}
# fmt: on


def setting(
    default: Any,
    meaning: str,
    *allowed: Any,
    fixed: bool = False,
    needs: str = "",
    read: Callable[[str, Any], Any] | None = None,
) -> Any:
    """`allowed` is the choices, or the lowest and highest value, unless `read` decides.

    `fixed` ties it to the weights. `needs` names the games that read it, if only some do.
    """
    about = {"meaning": meaning, "allowed": allowed, "fixed": fixed, "needs": needs}
    kind: Any = {"default_factory" if callable(default) else "default": default}
    return dataclasses.field(**kind, metadata=about | {"read": read})


def setting_hint(name: str, known: Iterable[str]) -> str:
    """Return ' (did you mean ...?)' for a typing error or another library's name, or nothing."""
    if name not in _ELSEWHERE:
        return nearest_hint(name, known, cutoff=0.8)
    ours = _ELSEWHERE[name]
    return f" (did you mean {ours!r}?)" if ours and ours in known else ""


def parse_number(name: str, value: Any, kind: Any, low: float, high: float) -> Any:
    """Read a number as people write it: 2000000, 2e6, 2_000_000, 2,000,000 or 2M."""
    number = math.nan
    with contextlib.suppress(ValueError, OverflowError):
        if isinstance(value, str):
            number = _read_number(value.strip(), kind)
        elif isinstance(value, Real) and not isinstance(value, bool):
            number = float(value)
    if kind is int and isinstance(value, str) and _THOUSANDS_DOT.fullmatch(value.strip()):
        raise InputError(f"{name}: the dot in {value!r} may mean thousands or not; leave it out")
    if not low <= number <= high or (kind is int and not number.is_integer()):
        what = "a whole number" if kind is int else "a number"
        raise InputError(f"{name} must be {what} from {low:,} to {high:,}, not {value!r}")
    return kind(number)


def _read_number(text: str, kind: Any) -> float:
    if kind is int and _THOUSANDS_COMMAS.fullmatch(text):
        return float(text.replace(",", ""))
    # Beside a fraction, a small m is as likely to mean a thousandth.
    scale = _MULTIPLIERS.get(text[-1:].upper() if kind is int else text[-1:].replace("k", "K"))
    return round(float(text[:-1]) * scale, 6) if scale else float(text)


def _parse_duration(name: str, value: Any, unit: str, low: float, high: float) -> float:
    """Read a time in the setting's own unit, or one that names another: 90s, 5m or 2 hours."""
    given = re.fullmatch(_DURATION, str(value).strip().lower())
    if given and isinstance(value, str):
        value = parse_number(name, given[1], float, 0, math.inf) * _SECONDS[given[2][0]]
        value /= _SECONDS[unit[0]]
    return parse_number(name, value, float, low, high)


def parse_path(what: str, value: str | os.PathLike[str]) -> Path:
    """An unset shell variable would otherwise mean the current folder."""
    if not os.fspath(value).strip():
        raise InputError(f"the path of {what} is empty")
    return Path(os.path.expanduser(value))


def parse_choice(name: str, value: Any, allowed: tuple[str, ...]) -> str:
    if (choice := str(value).strip().lower().replace("_", "-")) not in allowed or value is None:
        raise InputError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
    return choice


def parse_value(field: dataclasses.Field[Any], value: Any) -> Any:
    """Return `value` as the type of this setting, or say what is wrong with it."""
    name, allowed = field.name, field.metadata["allowed"]
    if read := field.metadata["read"]:
        return read(name, value)
    if field.type is bool:
        if (parsed := _BOOLEANS.get(str(value).strip().lower())) is None:
            raise InputError(f"{name} must be true or false, not {value!r}")
        return parsed
    if (unit := name.rpartition("_")[2]) in ("minutes", "seconds"):
        return _parse_duration(name, value, unit, *allowed)
    if field.type is not str:
        return parse_number(name, value, field.type, *allowed)
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, not {value!r}")
    if allowed:
        return parse_choice(name, value, allowed)
    if not (text := value.strip()) or printable(text) != text:
        raise InputError(f"{name} must not be empty or hold control characters, as {value!r} does")
    return text

"""How a setting is declared, and read as people type it."""

import contextlib
import dataclasses
import math
import os
import re
from collections.abc import Callable, Iterable, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

from mario_a3c.errors import InputError, nearest_hint
from mario_a3c.settings.conditions import Condition, Requirement
from mario_a3c.terminal import printable

_MULTIPLIERS = {"K": 1e3, "M": 1e6}
_THOUSANDS_COMMAS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_THOUSANDS_DOT = re.compile(r"\+?[1-9]\d*(\.\d{3})+")
_SECONDS = {"s": 1, "m": 60, "h": 3600}
_DURATION = r"(.*[\d.]) ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?)"
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}

# What Stable-Baselines3 and CleanRL call our settings. None is for one that we lack, where the
# nearest spelling would be a wrong hint.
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
    applies: Sequence[Condition] = (),
    off: Any = 0,
    requires: Sequence[Requirement] = (),
    read: Callable[[str, Any], Any] | None = None,
) -> Any:
    """Declare a setting, as a field of one of the dataclasses in `groups/`.

    Args:
        default: its general default, or a function that returns it.
        meaning: what `--help-all` and the docs say of it.
        allowed: the choices of a text, or the lowest and highest value of a number.
        fixed: it is tied to the weights, so neither `--load` nor a resume may change it.
        needs: names the games that list it in `Game.reads`. Others refuse it, in play too.
        applies: what must hold for it to have an effect on training. Elsewhere it is refused.
        off: the value that asks for nothing, and so is accepted anywhere. None if it has none.
        requires: what the other settings must be like, when this one is not 0, false or empty.
        read: parses a value, given the setting's name, in place of its type and `allowed`.
    """
    metadata = {
        "meaning": meaning,
        "allowed": allowed,
        "fixed": fixed,
        "needs": needs,
        "applies": applies,
        "off": off,
        "requires": requires,
        "read": read,
    }
    if callable(default):
        return dataclasses.field(default_factory=default, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


def describe(field: dataclasses.Field[Any]) -> str:
    """Return a setting's meaning, followed by its choices if it has any."""
    meaning = field.metadata["meaning"]
    choices = field.metadata["allowed"] if field.type is str else ()
    return f"{meaning}: {', '.join(choices)}" if choices else meaning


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
    suffix = text[-1:]
    if suffix == "m" and kind is not int:
        raise ValueError("beside a fraction, a small m is as likely to mean a thousandth")
    if suffix.upper() in _MULTIPLIERS:
        return round(float(text[:-1]) * _MULTIPLIERS[suffix.upper()], 6)
    return float(text)


def _parse_duration(name: str, value: Any, unit: str, low: float, high: float) -> float:
    """Read a time in the setting's own unit, or one that names another: 90s, 5m or 2 hours."""
    with_unit = re.fullmatch(_DURATION, str(value).strip().lower())
    if with_unit and isinstance(value, str):
        amount, their_unit = with_unit.groups()
        seconds = parse_number(name, amount, float, 0, math.inf) * _SECONDS[their_unit[0]]
        value = seconds / _SECONDS[unit[0]]
    return parse_number(name, value, float, low, high)


def parse_path(what: str, value: str | os.PathLike[str]) -> Path:
    """Expand `~`, and refuse an empty path: an unset shell variable would mean this folder."""
    if not os.fspath(value).strip():
        raise InputError(f"the path of {what} is empty")
    return Path(os.path.expanduser(value))


def read_optional_path(name: str, value: Any) -> str:
    """Read a setting that names a file, and is off when it is empty."""
    if not isinstance(value, str | os.PathLike) or printable(str(value)) != str(value):
        raise InputError(f"{name} must be a path or name, not {value!r}")
    return str(value).strip()


def parse_choice(name: str, value: Any, allowed: tuple[str, ...]) -> str:
    """Return the one of `allowed` that `value` is, whatever its case, and with _ or -."""
    choice = str(value).strip().lower().replace("_", "-")
    if choice not in allowed or value is None:  # Python's None is not the choice "none"
        raise InputError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
    return choice


def parse_value(field: dataclasses.Field[Any], value: Any) -> Any:
    """Return `value` as the type of this setting, or say what is wrong with it."""
    name = field.name
    allowed = field.metadata["allowed"]
    if field.metadata["read"]:
        return field.metadata["read"](name, value)
    if field.type is bool:
        return _parse_boolean(name, value)
    if field.type is str:
        return _parse_text(name, value, allowed)
    last_word = name.rpartition("_")[2]
    if last_word in ("minutes", "seconds"):
        return _parse_duration(name, value, last_word, *allowed)
    return parse_number(name, value, field.type, *allowed)


def _parse_boolean(name: str, value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in _BOOLEANS:
        raise InputError(f"{name} must be true or false, not {value!r}")
    return _BOOLEANS[word]


def _parse_text(name: str, value: Any, choices: tuple[str, ...]) -> str:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, not {value!r}")
    if choices:
        return parse_choice(name, value, choices)
    text = value.strip()
    if not text or printable(text) != text:
        raise InputError(f"{name} must not be empty or hold control characters, as {value!r} does")
    return text

"""How a setting is declared, and read as people type it. Each part declares its own group."""

import dataclasses
import math
from collections.abc import Callable
from numbers import Real
from typing import Any

from mario_a3c.errors import InputError

_MULTIPLIERS = {"k": 1e3, "m": 1e6}
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def setting(
    default: Any,
    meaning: str,
    *allowed: Any,
    fixed: bool = False,
    retired: bool = False,
    read: Callable[[str, Any], Any] | None = None,
) -> Any:
    """`allowed` is the choices, or the lowest and highest value, unless `read` decides.

    `fixed` ties it to the weights. A `retired` one works, but is left out of `--help`.
    """
    about = {"meaning": meaning, "allowed": allowed, "fixed": fixed, "retired": retired}
    kind: Any = {"default_factory" if callable(default) else "default": default}
    return dataclasses.field(**kind, metadata=about | {"read": read})


def parse_number(name: str, value: Any, kind: Any, low: float, high: float) -> Any:
    """Read a number as people write it: 2000000, 2e6, 2_000_000 or 2M."""
    number = math.nan
    try:
        if isinstance(value, str):
            text = value.strip().lower()
            scale = _MULTIPLIERS.get(text[-1:])
            number = round(float(text[:-1]) * scale, 6) if scale else float(text)
        elif isinstance(value, Real) and not isinstance(value, bool):
            number = float(value)
    except (ValueError, OverflowError):
        pass
    if not low <= number <= high or (kind is int and not number.is_integer()):
        what = "a whole number" if kind is int else "a number"
        raise InputError(f"{name} must be {what} from {low:,} to {high:,}, not {value!r}")
    return kind(number)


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
    if field.type is not str:
        return parse_number(name, value, field.type, *allowed)
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, not {value!r}")
    return parse_choice(name, value, allowed) if allowed else value.strip()

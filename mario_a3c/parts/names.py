"""How a part is named, as in `module:Class(k=2)`. Nothing here imports or runs a user's code."""

import ast
import contextlib
import functools
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from mario_a3c.errors import InputError
from mario_a3c.terminal import printable

Given: TypeAlias = Callable[..., Any] | str | None  # a part as a user may give it

KINDS = ("curiosity", "encoder", "wrapper", "inner_wrapper")
WRAPPERS = ("wrapper", "inner_wrapper")

_NAME = re.compile(r"([\w.<>-]+):([\w.<>]+) *(\(.*\))?")
_LONGEST_ARGUMENTS = 500
_UNWRITABLE_ARGUMENTS = "(...)"  # stands for those of a partial that are not plain values


class Part(str):
    """A part's name, as a setting shows and stores it, together with the object itself."""

    code: Callable[..., Any]

    def __new__(cls, name: str, code: Callable[..., Any]) -> "Part":
        part = super().__new__(cls, name)
        part.code = code
        return part

    def __reduce__(self) -> tuple[Any, ...]:
        return Part, (str(self), self.code)

    def __deepcopy__(self, memo: Any) -> "Part":
        return self


def is_users(name: str) -> bool:
    """Return whether the name is of a user's part, and not of a built-in one such as `icm`."""
    return ":" in name


def read_part(kind: str, value: Any) -> str:
    """Return what a setting holds: a `Part` for an object, and for text, its one spelling."""
    if isinstance(value, Part):
        return value
    if callable(value):
        return Part(_name_of(value), value)
    if isinstance(value, str) and not value.strip():
        return ""
    found = _NAME.fullmatch(value.strip()) if isinstance(value, str) else None
    if not found:
        raise InputError(f"{kind} must be module:name, a class or a function, not {value!r}")
    module, attribute, arguments = found.groups()
    if arguments != _UNWRITABLE_ARGUMENTS:
        arguments = _as_text(read_keywords(kind, arguments))
    return f"{module}:{attribute}{arguments}"


def read_keywords(kind: str, arguments: str | None) -> dict[str, Any]:
    """Read `(k=2, name='a')`. Only literals are allowed, so nothing is run."""
    if not arguments:
        return {}
    try:
        return _literal_keywords(arguments)
    except (SyntaxError, ValueError, TypeError, RecursionError):
        raise InputError(
            f"a {kind}'s arguments must be keywords with plain values, such as "
            f"module:Class(k=2, name='a'); not {arguments[:_LONGEST_ARGUMENTS]!r}"
        ) from None


def _literal_keywords(arguments: str) -> dict[str, Any]:
    if len(arguments) > _LONGEST_ARGUMENTS or printable(arguments) != arguments:
        raise ValueError("too long, or not printable")
    call = ast.parse(f"f{arguments}", mode="eval").body
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name) or call.args:
        raise ValueError("not one call with keywords alone")
    values = {word.arg: ast.literal_eval(word.value) for word in call.keywords if word.arg}
    if len(values) < len(call.keywords):
        raise ValueError("a keyword is repeated, or is unpacked with **")
    return values


def _name_of(code: Callable[..., Any]) -> str:
    arguments = ""
    if isinstance(code, functools.partial):
        arguments = _arguments_of(code)
        code = code.func
    named = code if hasattr(code, "__qualname__") else type(code)
    return f"{named.__module__}:{named.__qualname__}{arguments}"


def _arguments_of(partial: functools.partial[Any]) -> str:
    """Write its keywords, if they can be read back."""
    if not partial.args:
        with contextlib.suppress(InputError):
            return _as_text(read_keywords("part", _as_text(partial.keywords)))
    return _UNWRITABLE_ARGUMENTS


def _as_text(keywords: Mapping[str, Any]) -> str:
    listed = ", ".join(f"{name}={value!r}" for name, value in sorted(keywords.items()))
    return f"({listed})" if listed else ""

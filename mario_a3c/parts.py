"""Users' own parts: a curiosity bonus, an encoder or a wrapper, each known as `module:name`.

A setting holds only that name, and may have come from a stranger's file. So a name leads to code
only after the user has handed over the object, or typed the name for `trust`.
"""

import contextlib
import functools
import importlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, TypeAlias

from mario_a3c.errors import InputError, describe_error
from mario_a3c.terminal import flag

Part: TypeAlias = Callable[..., Any] | str | None

KINDS = ("curiosity", "encoder", "wrapper", "inner_wrapper")
WRAPPERS = ("wrapper", "inner_wrapper")

trusted: dict[str, Callable[..., Any]] = {}
named_modules: set[str] = set()  # by the user, so a command that we suggest may name them again


def is_users(name: str) -> bool:
    return ":" in name


def read_part(kind: str, value: Any) -> str:
    """Return the name that a setting holds for this object or text. Nothing is imported."""
    if callable(value):
        named = value.func if isinstance(value, functools.partial) else value
        named = named if hasattr(named, "__qualname__") else type(named)
        trusted[name := f"{named.__module__}:{named.__qualname__}"] = value
        return name
    if not isinstance(value, str) or not re.fullmatch(r"([\w.<>-]+:[\w.<>]+)?", value.strip()):
        raise InputError(f"{kind} must be module:name, a class or a function, not {value!r}")
    return value.strip()


def import_module(name: str) -> ModuleType:
    """Never call this with a name that came from a file."""
    named_modules.add(name)
    if os.getcwd() not in sys.path:  # as `python -m` would have it, but after what is installed
        sys.path.append(os.getcwd())
    try:
        with contextlib.redirect_stdout(sys.stderr):
            return importlib.import_module(name)
    except Exception as error:
        raise InputError(f"cannot import {name!r}: {describe_error(error)}") from error


def trust(**given: Part) -> dict[str, Any]:
    """Take parts from the user, importing those that are named. Return them as settings."""
    settings = {}
    for kind, part in given.items():
        if isinstance(part, str) and not is_users(part):
            settings[kind] = part
        elif part is not None:
            settings[kind] = name = read_part(kind, part)
            if isinstance(part, str):
                if kind not in WRAPPERS:  # it will import Keras, which we must set up first
                    importlib.import_module(f"{__package__}.runtime")
                module, _, attribute = name.partition(":")
                if not callable(found := getattr(import_module(module), attribute, None)):
                    raise InputError(f"the module {module} has no class or function {attribute}")
                trusted[name] = found
    return settings


def find(kind: str, name: str) -> Callable[..., Any]:
    if name not in trusted:
        raise InputError(
            f"this needs the {kind} {name!r}, and a file or a Config imports nothing; if you "
            f"know that code and trust it, name it yourself with {flag(kind)}, or {kind}= in Python"
        )
    return trusted[name]


@contextlib.contextmanager
def blamed(kind: str, name: str) -> Iterator[None]:
    """While a part is first tried, whatever goes wrong is put down to it."""
    try:
        yield
    except Exception as error:
        if not is_users(name):
            raise
        raise InputError(f"the {kind} {name} does not work: {describe_error(error)}") from error

"""Users' own parts: a curiosity bonus, an encoder or a wrapper, each known as `module:name`.

A file holds only that name, and may be a stranger's. So a name leads to code only after the user
has handed over the object, or typed the name for `trust`. Either gives a `Part`.
"""

import ast
import contextlib
import dataclasses
import functools
import importlib
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from types import ModuleType
from typing import Any, TypeAlias, TypeVar

from mario_a3c.errors import InputError, describe_error
from mario_a3c.terminal import flag, printable

Given: TypeAlias = Callable[..., Any] | str | None

KINDS = ("curiosity", "encoder", "wrapper", "inner_wrapper")
WRAPPERS = ("wrapper", "inner_wrapper")

named_modules: set[str] = set()  # by the user, so a command that we suggest may name them again

_NAME = re.compile(r"([\w.<>-]+):([\w.<>]+) *(\(.*\))?")
_LONGEST_NAME = 500
_NOT_LITERALS = "(...)"
_Settings = TypeVar("_Settings", bound=Any)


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
    return ":" in name


def read_part(kind: str, value: Any) -> str:
    """Return what a setting holds for this object or text. Nothing is imported."""
    if isinstance(value, Part):
        return value
    if callable(value):
        return Part(_name_of(value), value)
    if isinstance(value, str) and not value.strip():
        return ""
    if not isinstance(value, str) or not (found := _NAME.fullmatch(value.strip())):
        raise InputError(f"{kind} must be module:name, a class or a function, not {value!r}")
    module, attribute, call = found.groups()
    if call == _NOT_LITERALS:
        return f"{module}:{attribute}{call}"
    return f"{module}:{attribute}{_spelled(_keywords(kind, call))}"


def _name_of(code: Callable[..., Any]) -> str:
    arguments = ""
    if isinstance(code, functools.partial):
        arguments = _NOT_LITERALS
        with contextlib.suppress(InputError):
            if not code.args:
                arguments = _spelled(_keywords("", _spelled(code.keywords)))
        code = code.func
    named = code if hasattr(code, "__qualname__") else type(code)
    return f"{named.__module__}:{named.__qualname__}{arguments}"


def _spelled(keywords: Mapping[str, Any]) -> str:
    listed = ", ".join(f"{name}={value!r}" for name, value in sorted(keywords.items()))
    return f"({listed})" if listed else ""


def _keywords(kind: str, call: str | None) -> dict[str, Any]:
    """Read `(k=2, name='a')`. Only literals are allowed, so nothing is run."""
    if not call:
        return {}
    with contextlib.suppress(SyntaxError, ValueError, TypeError, RecursionError):
        fits = len(call) <= _LONGEST_NAME and printable(call) == call
        tree = ast.parse(f"f{call}", mode="eval").body if fits else None
        if isinstance(tree, ast.Call) and isinstance(tree.func, ast.Name) and not tree.args:
            values = {word.arg: ast.literal_eval(word.value) for word in tree.keywords if word.arg}
            if len(values) == len(tree.keywords):
                return values
    raise InputError(
        f"a {kind}'s arguments must be keywords with plain values, such as "
        f"module:Class(k=2, name='a'); not {call[:_LONGEST_NAME]!r}"
    )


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


def trust(**given: Given) -> dict[str, Any]:
    """Take parts from the user, importing those that are named. Return them as settings."""
    settings = {}
    for kind, part in given.items():
        if isinstance(part, Part) or (isinstance(part, str) and not is_users(part)):
            settings[kind] = part
        elif isinstance(part, str):
            settings[kind] = _imported(kind, read_part(kind, part))
        elif part is not None:
            settings[kind] = read_part(kind, part)
    return settings


def _imported(kind: str, name: str) -> Part:
    path, bracket, call = name.partition("(")
    module, _, attribute = path.partition(":")
    keywords = _keywords(kind, bracket + call)
    if kind not in WRAPPERS:  # it will import Keras, which we must set up first
        importlib.import_module(f"{__package__}.runtime")
    if not callable(code := getattr(import_module(module), attribute, None)):
        raise InputError(f"the module {module} has no class or function {attribute}")
    return Part(name, functools.partial(code, **keywords) if keywords else code)


def with_own_code(config: _Settings, own: Mapping[str, Any]) -> _Settings:
    """Return the settings with the code of each part in `own` that they name."""
    same = {kind: part for kind, part in own.items() if getattr(config, kind) == part}
    return dataclasses.replace(config, **same) if same else config


def find(kind: str, name: str) -> Callable[..., Any]:
    if not isinstance(name, Part):
        raise InputError(
            f"this needs the {kind} {name!r}, and a file or a Config imports nothing; if you "
            f"know that code and trust it, name it yourself with {flag(kind)}, or {kind}= in Python"
        )
    return name.code


@contextlib.contextmanager
def named_in_errors(kind: str, name: str) -> Iterator[None]:
    """While a part is first tried, whatever goes wrong is put down to it."""
    try:
        yield
    except Exception as error:
        if not is_users(name):
            raise
        raise InputError(f"the {kind} {name} does not work: {describe_error(error)}") from error

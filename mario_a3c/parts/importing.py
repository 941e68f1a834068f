"""Imports what the user has named. Never call these with a name that came from a file."""

import contextlib
import functools
import importlib
import os
import sys
from types import ModuleType
from typing import Any

from mario_a3c.errors import InputError, describe_error
from mario_a3c.parts.names import WRAPPERS, Given, Part, is_users, read_keywords, read_part

named_modules: set[str] = set()  # by the user, so a command that we suggest may name them again


def import_module(name: str) -> ModuleType:
    """Import from what is installed, or else from the current folder."""
    named_modules.add(name)
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        with contextlib.redirect_stdout(sys.stderr):  # what it prints is not our answer
            return importlib.import_module(name)
    except Exception as error:
        raise InputError(f"cannot import {name!r}: {describe_error(error)}") from error


def trust(**given: Given) -> dict[str, Any]:
    """Take parts from the user by kind, importing those that are named. Return them as settings."""
    return {kind: _trusted(kind, part) for kind, part in given.items() if part is not None}


def _trusted(kind: str, part: Given) -> str:
    if not isinstance(part, str):
        return read_part(kind, part)
    if isinstance(part, Part) or not is_users(part):
        return part
    return _imported(kind, read_part(kind, part))


def _imported(kind: str, name: str) -> Part:
    path = name.partition("(")[0]
    module, _, attribute = path.partition(":")
    keywords = read_keywords(kind, name.removeprefix(path))
    if kind not in WRAPPERS:  # the module will import Keras, which we must set up first
        importlib.import_module("mario_a3c.runtime")
    code = getattr(import_module(module), attribute, None)
    if not callable(code):
        raise InputError(f"the module {module} has no class or function {attribute}")
    return Part(name, functools.partial(code, **keywords) if keywords else code)

"""From a setting that names a part to its code, and the errors of running that code."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from mario_a3c.errors import InputError, describe_error
from mario_a3c.parts.names import Part, is_users
from mario_a3c.terminal import flag

_Settings = TypeVar("_Settings", bound=Any)


def with_own_code(config: _Settings, own: Mapping[str, Any]) -> _Settings:
    """Return the settings with the code of each part in `own` that they name."""
    same = {kind: part for kind, part in own.items() if getattr(config, kind) == part}
    return dataclasses.replace(config, **same) if same else config


def find(kind: str, name: str) -> Callable[..., Any]:
    """Return the code of a setting's part, or refuse a bare name, which the user has not given."""
    if not isinstance(name, Part):
        raise InputError(
            f"this needs the {kind} {name!r}, and a file or a Config imports nothing; if you "
            f"know that code and trust it, name it yourself with {flag(kind)}, or {kind}= in Python"
        )
    return name.code


@contextlib.contextmanager
def named_in_errors(kind: str, name: str) -> Iterator[None]:
    """While a user's part is first tried, turn any error into one that names the part."""
    try:
        yield
    except Exception as error:
        if not is_users(name):
            raise
        raise InputError(f"the {kind} {name} does not work: {describe_error(error)}") from error

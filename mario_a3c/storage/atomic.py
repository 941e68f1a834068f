"""Files that appear whole or not at all."""

import contextlib
import errno
import io
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from mario_a3c.errors import InputError, RunError

PARTIAL_SUFFIX = ".partial"

_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0)  # seconds
_Result = TypeVar("_Result")


class WriteError(RunError, OSError):
    """A file could not be written. What was there before is unharmed."""


class HeldOpenError(WriteError):
    """Trying again later may work."""


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's error into one that names the file and says what to do."""
    try:
        yield
    except WriteError:
        raise
    except OSError as error:
        cause = error.strerror or str(error)
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            cause = "the disk is full; free some space and try again"
        raise WriteError(f"cannot write {path}: {cause}. Earlier files are whole") from error


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, and move it to `path` only if the block succeeds."""
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        with writing(path):
            yield partial
            with _patiently(partial.open, "rb+") as written:
                os.fsync(written.fileno())
            try:
                _patiently(partial.replace, path)
            except PermissionError as error:
                if not path.exists():
                    raise
                raise HeldOpenError(
                    f"cannot replace {path}: it is read-only, or open in another program"
                ) from error
    finally:
        with contextlib.suppress(PermissionError):
            partial.unlink(missing_ok=True)


def _patiently(action: Callable[..., _Result], *arguments: Any) -> _Result:
    """Windows denies access while a virus scanner, OneDrive or a reader has the file open."""
    for pause in _PAUSES:
        with contextlib.suppress(PermissionError):
            return action(*arguments)
        time.sleep(pause)
    return action(*arguments)


def write_whole(path: Path, data: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(data)


def append_whole(path: Path, data: bytes) -> None:
    """Add all of `data` to the file, or none of it."""
    with writing(path), _patiently(io.FileIO, path, "a") as file:
        length = file.tell()
        try:
            while data:
                data = data[file.write(data) :]
        except OSError:
            file.truncate(length)
            raise


def prepare_output(path: Path) -> None:
    """Make the file's folder, or say now that the file cannot be written."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    probe = path.with_name(f".{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError as error:
        cause = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write in {path.parent}: {cause}") from error

"""Files that appear whole or not at all."""

import contextlib
import errno
import os
from collections.abc import Iterator
from pathlib import Path

from mario_a3c.errors import InputError, RunError

PARTIAL_SUFFIX = ".partial"


class WriteError(RunError, OSError):
    """A file could not be written. What was there before is unharmed."""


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
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, data: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(data)


def append_whole(path: Path, data: bytes) -> None:
    """Add all of `data` to the file, or none of it."""
    with writing(path), path.open("ab", buffering=0) as file:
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

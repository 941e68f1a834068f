"""Files that appear whole or not at all.

New contents go to a hidden partial file beside the real one, which is then renamed over it. The
writer holds its partial file locked, so one that nobody holds was left by a killed program.
"""

import contextlib
import errno
import io
import os
import re
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, TypeVar

from mario_a3c.errors import InputError, RunError

if sys.platform != "win32":
    import fcntl

PARTIAL_SUFFIX = ".partial"

_PARTIAL_NAME = re.compile(rf"\..+\.\d+{re.escape(PARTIAL_SUFFIX)}", re.DOTALL)  # .NAME.PID.partial
_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0)  # seconds between tries
_Result = TypeVar("_Result")


class WriteError(RunError, OSError):
    """A file could not be written. What was there before is unharmed."""


class HeldOpenError(WriteError):
    """The file that is there cannot be replaced now. Another name, or a later try, may work."""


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
    with replacing_together([path]) as (partial,), writing(path):
        yield partial


@contextlib.contextmanager
def replacing_together(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """Yield a temporary path for each file. None is moved until all of them are on the disk."""
    with contextlib.ExitStack() as stack:
        files = [stack.enter_context(_partial_file(path)) for path in paths]
        partials = [Path(file.name) for file in files]
        yield partials
        for path, file in zip(paths, files, strict=True):
            with writing(path):
                os.fsync(file.fileno())
                if obstacle := _obstacle(path):
                    raise HeldOpenError(f"cannot replace {path}: {obstacle}")
            if sys.platform == "win32":  # which cannot rename an open file
                file.close()
        for path, partial in zip(paths, partials, strict=True):
            _move_into_place(partial, path)


def write_whole(path: Path, data: bytes) -> None:
    """Replace the file's contents with all of `data`, or leave it as it was."""
    with replacing(path) as partial:
        partial.write_bytes(data)


def append_whole(path: Path, data: bytes) -> None:
    """Add all of `data` to the file, or none of it."""
    with writing(path), _patiently(io.FileIO, path, "a") as file:
        old_length = file.tell()
        try:
            while data:
                written = file.write(data)
                data = data[written:]
        except OSError:
            file.truncate(old_length)
            raise


def check_replaceable(path: Path) -> None:
    """Refuse a name that is taken by anything other than a plain, writable file."""
    if obstacle := _obstacle(path):
        raise InputError(f"cannot write {path}: {obstacle}")


def prepare_output(path: Path) -> None:
    """Make the file's folder and tidy it, or say now that the file cannot be written."""
    check_replaceable(path)
    probe = _partial_path(path.parent / "probe")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink(missing_ok=True)
    except OSError as error:
        cause = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write in {path.parent}: {cause}") from error
    remove_abandoned_partials(path.parent)


def remove_abandoned_partials(folder: Path) -> None:
    """Delete the partial files that killed programs left here. A live writer's file stays."""
    try:
        names = os.listdir(folder)
    except OSError:
        return
    for name in filter(_PARTIAL_NAME.fullmatch, names):
        partial = folder / name
        with contextlib.suppress(OSError):  # it is being written, or is another user's
            if partial.is_file():
                with partial.open("rb+") as file:
                    _lock(file)
                partial.unlink()


def _obstacle(path: Path) -> str:
    """Return why a rename must not take this name over, or "" if it may."""
    try:
        mode = path.lstat().st_mode
    except OSError:  # nothing is there, or writing will report the cause
        return ""
    if stat.S_ISLNK(mode):
        return "it is a link; name the file that it points to"
    if stat.S_ISDIR(mode):
        return "it is a folder"
    if not stat.S_ISREG(mode):
        return "it is a device, a pipe or a socket; name a plain file"
    # The mode is read too, because the system would let root write anything.
    if not mode & stat.S_IWUSR or not os.access(path, os.W_OK):
        return "it is write-protected"
    return ""


def _partial_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")


@contextlib.contextmanager
def _partial_file(path: Path) -> Iterator[IO[bytes]]:
    """Create the partial file of `path` and hold it. If it is still there afterwards, delete it."""
    partial = _partial_path(path)
    with writing(path):
        file = partial.open("wb")
    try:
        with file:
            with contextlib.suppress(OSError):  # some network drives have no locks
                _lock(file)
            yield file
    finally:
        with contextlib.suppress(PermissionError):
            partial.unlink(missing_ok=True)


def _lock(file: IO[bytes]) -> None:
    """Hold the file until it is closed, or raise OSError if a writer holds it.

    Windows needs no lock, because it deletes no file that is open.
    """
    if sys.platform != "win32":
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _move_into_place(partial: Path, path: Path) -> None:
    with contextlib.suppress(OSError):  # there may be no old file
        shutil.copymode(path, partial)  # so that a private file stays private
    with writing(path):
        try:
            _patiently(partial.replace, path)
        except PermissionError as error:
            if not path.exists():
                raise
            raise HeldOpenError(
                f"cannot replace {path}: it is read-only, or open in another program"
            ) from error


def _patiently(action: Callable[..., _Result], *arguments: Any) -> _Result:
    """Retry, because Windows denies access while a virus scanner or a reader has the file open."""
    for pause in _PAUSES:
        with contextlib.suppress(PermissionError):
            return action(*arguments)
        time.sleep(pause)
    return action(*arguments)

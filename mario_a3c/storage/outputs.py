"""The one rule for every verb that writes: replace only what we wrote and nobody has changed.

A receipt holds the digest of each file that we write, so the rule is the same for every format.
Receipts are in the user's cache. A lost one only means that its file is no longer replaced.
"""

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import platformdirs

from mario_a3c.errors import InputError
from mario_a3c.storage.atomic import prepare_output, replacing, writing

_OWN_RECEIPTS = ".receipts"


def check_output(
    path: Path, inputs: Iterable[object] = (), may_replace: Callable[[Path], bool] | None = None
) -> None:
    """Refuse now, before any work, a file that must not or cannot be written. Make its folder.

    `inputs` is what the command reads; any that is not a path is passed over. `may_replace` is
    for a caller that reads the old file and loses nothing of it.
    """
    if path.exists() and not path.is_dir() and not (may_replace and may_replace(path)):
        sources = (source for source in inputs if isinstance(source, str | os.PathLike))
        if any(os.path.exists(source) and path.samefile(source) for source in sources):
            raise InputError(f"{path} is also an input; choose another name for the output")
        if not _is_as_we_left_it(path):
            raise InputError(
                f"{path} is not ours to replace: mario-a3c did not write it, or it has changed "
                "since; choose another name, or delete it"
            )
    prepare_output(path)


@contextlib.contextmanager
def output_file(path: Path, may_replace: Callable[[Path], bool] | None = None) -> Iterator[Path]:
    """Yield a temporary path, which becomes `path` if the block succeeds and the rule allows."""
    check_output(path, may_replace=may_replace)
    with replacing(path) as partial:
        yield partial
        check_output(path, may_replace=may_replace)  # a long job gives a person time to edit it
    with contextlib.suppress(OSError):
        receipt = _receipt(path)
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.write_bytes(_digest(path))


def write_output(
    path: Path, data: bytes, may_replace: Callable[[Path], bool] | None = None
) -> None:
    with output_file(path, may_replace) as partial:
        partial.write_bytes(data)


def keep_receipts_in(folder: Path) -> None:
    """For a folder whose work may go on elsewhere, as a comparison's does."""
    with writing(folder):
        (folder / _OWN_RECEIPTS).mkdir(parents=True, exist_ok=True)


def _is_as_we_left_it(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        return not path.stat().st_size or _receipt(path).read_bytes() == _digest(path)
    except OSError:
        return False


def _receipt(path: Path) -> Path:
    if (own := path.parent / _OWN_RECEIPTS).is_dir():
        return own / path.name
    name = hashlib.sha256(os.fsencode(path.parent.resolve() / path.name)).hexdigest()
    return platformdirs.user_cache_path("mario-a3c", appauthor=False) / "receipts" / name


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()

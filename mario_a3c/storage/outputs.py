"""The one rule for every command that writes a file for the user.

An output replaces only a plain file that we wrote, that nobody has changed since, that is of the
same kind, and that the command does not read. To tell, we keep a receipt for each file that we
write: its digest and its kind. Receipts are in the user's cache. If one is lost, its file is
simply no longer replaced.
"""

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import platformdirs

from mario_a3c.errors import InputError
from mario_a3c.storage.atomic import (
    check_replaceable,
    prepare_output,
    replacing,
    replacing_together,
    writing,
)

MayReplace = Callable[[Path], bool] | None

_LOCAL_RECEIPTS = ".receipts"


def check_output(path: Path, inputs: Iterable[object] = (), may_replace: MayReplace = None) -> None:
    """Refuse now, before any work, a file that must not or cannot be written. Make its folder.

    Args:
        inputs: what the command reads. Any that is not a path is passed over.
        may_replace: says whether an old file may go even without a receipt. It is for a caller
            that reads the old file, and replaces it only by a better one.
    """
    _check_old_file(path, inputs, may_replace, kind=None)
    prepare_output(path)


@contextlib.contextmanager
def output_file(path: Path, may_replace: MayReplace = None, kind: str = "") -> Iterator[Path]:
    """Yield a temporary path, which becomes `path` if the block succeeds and the rule allows.

    `kind` says what the output is, such as "trace", unless its suffix alone says so.
    """
    _check_old_file(path, (), may_replace, kind)
    prepare_output(path)
    with replacing(path) as partial:
        yield partial
        _check_old_file(path, (), may_replace, kind)  # a long job gives a person time to edit it
    _write_receipt(path, kind)


def write_output(path: Path, data: bytes, may_replace: MayReplace = None) -> None:
    """Write one output, if the rule allows."""
    with output_file(path, may_replace) as partial:
        partial.write_bytes(data)


def write_outputs(contents: Mapping[Path, bytes]) -> None:
    """Write files that belong together. If the disk cannot hold them all, the old ones stay."""
    paths = list(contents)
    for path in paths:
        _check_old_file(path, (), None, kind="")
        prepare_output(path)
    with replacing_together(paths) as partials:
        for path, partial in zip(paths, partials, strict=True):
            with writing(path):
                partial.write_bytes(contents[path])
    for path in paths:
        _write_receipt(path, kind="")


def keep_receipts_in(folder: Path) -> None:
    """Keep this folder's receipts inside it, so that its work can go on after it is moved."""
    with writing(folder):
        (folder / _LOCAL_RECEIPTS).mkdir(parents=True, exist_ok=True)


def _check_old_file(
    path: Path, inputs: Iterable[object], may_replace: MayReplace, kind: str | None
) -> None:
    """Apply the rule. With `kind` None, the output's kind is not known yet."""
    check_replaceable(path)  # first, because reading a pipe would wait for ever
    if not path.exists():
        return
    if any(_is_same_file(path, source) for source in inputs):
        raise InputError(f"{path} is also an input; choose another name for the output")
    status = path.stat()
    if status.st_nlink > 1:
        raise InputError(f"cannot write {path}: it is a hard link, which a new file would break")
    if may_replace and may_replace(path):
        return
    if status.st_size == 0:  # such as one that `mktemp` made for us
        return
    old_kind = _kind_on_receipt(path)
    if old_kind is None:
        raise InputError(
            f"{path} is not ours to replace: mario-a3c did not write it, or it has changed "
            "since; choose another name, or delete it"
        )
    if kind is not None and old_kind != kind:
        raise InputError(
            f"{path} holds another kind of file than this command writes; choose another name, "
            "or delete it"
        )


def _is_same_file(path: Path, source: object) -> bool:
    if not isinstance(source, str | os.PathLike):
        return False
    source = os.path.expanduser(source)
    return os.path.exists(source) and path.samefile(source)


def _write_receipt(path: Path, kind: str) -> None:
    with contextlib.suppress(OSError):  # the output matters more than its receipt
        receipt = _receipt_path(path)
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.write_bytes(_digest(path) + kind.encode())


def _kind_on_receipt(path: Path) -> str | None:
    """Return the kind of a file that is as we wrote it, or None for any other file."""
    try:
        receipt = _receipt_path(path).read_bytes()
        digest = _digest(path)
    except OSError:
        return None
    if not receipt.startswith(digest):
        return None
    return receipt.removeprefix(digest).decode(errors="replace")


def _receipt_path(path: Path) -> Path:
    local = path.parent / _LOCAL_RECEIPTS
    if local.is_dir():
        return local / path.name
    full_name = os.fsencode(path.parent.resolve() / path.name)
    cache = platformdirs.user_cache_path("mario-a3c", appauthor=False)
    return cache / "receipts" / hashlib.sha256(full_name).hexdigest()


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()

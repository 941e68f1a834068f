"""Makes entry points from Python into compiled code, and keeps them on disk between starts.

Numba's own cache watches only the file that a function is in, and trusts what it reads. This one
replaces private parts of it, so setup.cfg pins Numba's version.
"""

import contextlib
import functools
import hashlib
import pickle
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import caching, serialize

from mario_a3c import machine
from mario_a3c.errors import InputError
from mario_a3c.nes.state import KERNEL_OPTIONS

CONSOLE_SOURCES = Path(__file__).parent

_COMPILING = threading.RLock()


def array_of(dtype: Any, dimensions: int = 1) -> Any:
    """Return Numba's type for a C-contiguous array, of numbers or of records."""
    return numba.types.Array(numba.from_dtype(np.dtype(dtype)), dimensions, "C")


def compiled(
    function: Callable[..., Any], *argument_types: Any, sources: Path = CONSOLE_SOURCES
) -> Callable[..., Any]:
    """Compile a plain function, which may call kernels, to run without the GIL.

    The result is cached on disk until a file of the console or under `sources` changes. Asking
    again in one process is cheap. Like a kernel, the function cannot allocate arrays.

    Calls skip Numba's type matching, which is slow for records, so nothing checks that their
    arguments have these types, or that arrays are contiguous.
    """
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        raise InputError("the built-in console must be compiled; unset NUMBA_DISABLE_JIT")
    with _COMPILING, machine.compiling():
        (overload,) = _dispatcher(function, argument_types, sources).overloads.values()
    return overload.entry_point


@functools.cache
def _dispatcher(function: Callable[..., Any], argument_types: tuple, sources: Path) -> Any:
    dispatcher = numba.njit(**KERNEL_OPTIONS)(function)
    cache = _numba_cache(function)
    if cache is None:
        announce_compiling()
    else:
        cache._cache_file = CacheFile(function, cache._impl.filename_base, sources)
        dispatcher._cache = cache
    dispatcher.compile(argument_types)
    return dispatcher


def _numba_cache(function: Callable[..., Any]) -> Any:
    try:
        return _FunctionCache(function)
    except RuntimeError:  # neither the package nor the user's cache folder is writable
        return None


class _FunctionCache(caching.FunctionCache):
    """Numba tests the folder again before it saves, which fails if the disk has filled up."""

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)


class CacheFile:
    """Values by key, under `name` in the folder where Numba would cache the function `owner`.

    A value is forgotten if it is damaged, or if a file of the console or under `sources` changes.
    """

    def __init__(self, owner: Callable[..., Any], name: str, sources: Path) -> None:
        self._stamp = _source_digest(sources)
        cache = _numba_cache(owner)
        self._file: Any = None
        if cache is not None:
            self._file = caching.IndexDataCacheFile(cache.cache_path, name, self._stamp)

    @property
    def is_writable(self) -> bool:
        return self._file is not None

    def _seal(self, key: Any, payload: bytes) -> bytes:
        """Return a checksum that also covers the key and the sources.

        Numba writes its index first, so after a failed write the index can lead to an older value.
        """
        return hashlib.sha256(self._stamp + str(key).encode() + payload).digest()

    def load(self, key: Any) -> Any:
        """Return the value, or else say that compiling follows and return None."""
        try:
            seal, payload = self._file.load(key)
            if seal == self._seal(key, payload):
                return pickle.loads(payload)
        except Exception:  # absent or damaged, and unpickling garbage can raise anything
            pass
        announce_compiling()
        return None

    def save(self, key: Any, value: Any) -> None:
        if self._file is None:
            return
        payload = serialize.dumps(value)
        entry = self._seal(key, payload), payload
        with contextlib.suppress(OSError):
            try:
                self._file.save(key, entry)
            except Exception:  # saving reads the index, which may be the damaged file
                self._file.flush()
                self._file.save(key, entry)


@functools.cache
def _source_digest(folder: Path) -> bytes:
    sources = sorted({*folder.rglob("*.py"), *CONSOLE_SOURCES.rglob("*.py")})
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sources)).digest()


@functools.cache
def announce_compiling() -> None:
    print("Compiling the NES console (first start only)...", file=sys.stderr, flush=True)

"""What this process may use of the machine."""

import contextlib
import math
import os
from collections.abc import Iterator
from pathlib import Path

MAX_THREADS = 256

# TensorFlow takes memory on every GPU that it sees. A command can hide them; a library must not.
hides_gpus = False

# One entry for each compilation under way. That may take minutes, and is not a hung worker.
compilations: list[None] = []


@contextlib.contextmanager
def compiling() -> Iterator[None]:
    """Count the block among `compilations`."""
    compilations.append(None)
    try:
        yield
    finally:
        compilations.pop()


def usable_cores() -> int:
    """Count the cores that this process may use, heeding a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cores = min(cores or 1, MAX_THREADS)
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return min(cores, math.ceil(int(quota) / int(period)))
    except (OSError, ValueError):  # no such file, or the quota is "max"
        return cores


def usable_memory() -> int:
    """Count the bytes that this process may use, heeding a container's limit and `ulimit -v`."""
    import psutil

    limits = [psutil.virtual_memory().total]
    with contextlib.suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return min(limit for limit in limits if limit > 0)


@contextlib.contextmanager
def temporary_environment(**variables: str) -> Iterator[None]:
    """Set these environment variables for the block, and then put back what was there."""
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables.keys() - before.keys():
            os.environ.pop(name, None)
        os.environ.update(before)

"""What the benchmark scripts share: the machine's description, a display, and results on disk."""

import contextlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mario_a3c.config import usable_cores
from mario_a3c.storage.atomic import write_whole

RESULTS = Path(__file__).parent / "results"
COMMAND = [sys.executable, "-m", "mario_a3c"]


def machine() -> dict[str, Any]:
    processor = platform.processor()
    with contextlib.suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    return {
        "processor": processor,
        "cores": usable_cores(),
        "python": platform.python_version(),
        **{package: version(package) for package in ("tensorflow", "numba", "nes-py")},
    }


def save(path: Path, results: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, (json.dumps(results, indent=1) + "\n").encode())


@contextlib.contextmanager
def virtual_display() -> Iterator[str]:
    """Start Xvfb on a free display, and yield its name."""
    read_end, write_end = os.pipe()
    command = ["Xvfb", "-displayfd", str(write_end), "-screen", "0", "1024x768x24", "-noreset"]
    server = subprocess.Popen(
        [*command, "-nolisten", "tcp"], pass_fds=[write_end], stderr=subprocess.DEVNULL
    )
    os.close(write_end)
    try:
        with os.fdopen(read_end) as announcement:
            yield f":{announcement.readline().strip()}"
    finally:
        server.terminate()
        server.wait()


@contextlib.contextmanager
def loopback_only() -> Iterator[list[str]]:
    """Yield a prefix that runs a command in a network with only loopback, if one can be made."""
    script = "ip link set lo up && echo ready && exec cat"
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))):
        yield []
        return
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["unshare", "-rn", "sh", "-c", script], **pipes) as holder:
        assert holder.stdout
        enter = ["nsenter", "-t", str(holder.pid), "-U", "-n", "--preserve-credentials"]
        yield enter if holder.stdout.readline() else []

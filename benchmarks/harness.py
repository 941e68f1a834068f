"""What the benchmark scripts share: training, a display, and results on disk and in tables."""

import contextlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mario_a3c.machine import usable_cores
from mario_a3c.storage.atomic import write_whole

RESULTS = Path(__file__).parent / "results"
COMMAND = [sys.executable, "-m", "mario_a3c"]


def machine() -> dict[str, Any]:
    """Describe the hardware and the libraries, to be stored with a result."""
    processor = platform.processor()
    with contextlib.suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    return {
        "processor": processor,
        "cores": usable_cores(),
        "python": platform.python_version(),
        **{package: version(package) for package in ("tensorflow", "numba", "nes-py")},
    }


def saved_so_far(path: Path) -> dict[str, Any]:
    """Return the results in a file that is filled piece by piece, and may not exist yet."""
    return json.loads(path.read_text()) if path.exists() else {}


def save(path: Path, results: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, (json.dumps(results, indent=1) + "\n").encode())


def train(run: Path, flags: list[str]) -> None:
    """Run `mario-a3c train`, cut off from the network where the system allows that."""
    with loopback_only() as network:
        subprocess.run([*network, *COMMAND, "train", "--run-dir", str(run), *flags], check=True)


def markdown(rows: Iterable[dict[str, str]]) -> str:
    """Return a table, from rows of title to cell that all have the same titles."""
    rows = list(rows)
    lines = [f"| {' | '.join(cells)} |\n" for cells in (rows[0], *(row.values() for row in rows))]
    lines.insert(1, "|---" * len(rows[0]) + "|\n")
    return "".join(lines)


def print_tables(rows: Iterable[dict[str, str]]) -> None:
    """Print Markdown, from rows of title to cell. Rows with the same titles share a table."""
    tables = defaultdict(list)
    for row in rows:
        tables[tuple(row)].append(row)
    for table in tables.values():
        print(markdown(table))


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
    # The network lasts as long as this shell, which waits until its input is closed.
    script = "ip link set lo up && echo ready && exec cat"
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))):
        yield []
        return
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["unshare", "-rn", "sh", "-c", script], **pipes) as holder:
        assert holder.stdout
        enter = ["nsenter", "-t", str(holder.pid), "-U", "-n", "--preserve-credentials"]
        yield enter if holder.stdout.readline() else []

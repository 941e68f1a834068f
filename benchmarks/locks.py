"""Measures the share of one worker's time in which it holds Python's lock, or the optimiser's.

Only one thread can hold a lock, so N workers cannot all be busy unless each share is below 1 / N.
Run it on an idle machine, with `.[benchmark]`.
"""

import argparse
import ast
import functools
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from pathlib import Path

import harness

_SAMPLES_A_SECOND = 200
_WORKER = Path(__file__).with_name("step_profile.py")
_TRAINING = Path(__file__).parent.parent / "mario_a3c/training"


def sampled_stacks(seconds: float, *spy_flags: str) -> Counter[str]:
    """Return how often py-spy found a worker in each call stack, once its graphs were traced."""
    with tempfile.TemporaryDirectory() as folder:
        samples = Path(folder, "samples.txt")
        spy = [str(Path(sysconfig.get_path("scripts"), "py-spy")), "record", "--format", "raw"]
        spy += ["--rate", str(_SAMPLES_A_SECOND), "--output", str(samples), *spy_flags]
        worker = [sys.executable, str(_WORKER), "--seconds", str(seconds), "--no-timers"]
        # py-spy's exit status is not to be trusted, as it races with its child's end.
        subprocess.run([*spy, "--", *worker], check=False, stdout=subprocess.DEVNULL)
        lines = [line.rpartition(" ") for line in samples.read_text().splitlines()]
    return Counter({stack: int(count) for stack, _, count in lines if "train_for" in stack})


@functools.cache
def _lines_in_the_lock() -> list[str]:
    """Return the lines inside a `with ...lock:`, as py-spy's stacks name them."""
    lines = []
    for name in ("parameter_server.py", "optimizers.py"):
        source = ast.parse((_TRAINING / name).read_text(encoding="utf-8"))
        for block in ast.walk(source):
            if isinstance(block, ast.With) and ast.unparse(block.items[0]).endswith("lock"):
                numbers = range(block.lineno, (block.end_lineno or block.lineno) + 1)
                lines += [f"{name}:{number})" for number in numbers]
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=15)
    seconds = parser.parse_args().seconds
    everywhere = sampled_stacks(seconds)
    with_pythons_lock = sampled_stacks(seconds, "--gil")
    with_the_optimisers = sum(
        count for stack, count in everywhere.items() if any(map(stack.count, _lines_in_the_lock()))
    )
    shares = {
        "python": with_pythons_lock.total() / everywhere.total(),
        "optimiser": with_the_optimisers / everywhere.total(),
    }
    harness.save(harness.RESULTS / "locks.json", {"machine": harness.machine(), **shares})
    print(shares)


if __name__ == "__main__":
    main()

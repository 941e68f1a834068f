"""Times this checkout beside release 0.1, taken from git. Run it on an idle machine.

The two alternate over several rounds, because machines drift. Each ratio is the median of the
rounds' ratios.
"""

import argparse
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import linear_regression, median
from typing import Any

import harness

from mario_a3c.storage.jsonl import read_rows

RELEASE = "cbded6f"
CHECKOUT = Path(__file__).parent.parent
RESULTS = harness.RESULTS / "against-release.json"

_WARM_UP_SECONDS, _TRAINING_SECONDS = 6, 16
_STEPPING = """
import sys, time, cv2, gymnasium as gym, mario_a3c
cv2.setNumThreads(1)
if sys.argv[1] == "make_env":
    env, games = mario_a3c.make_env("1-1"), 1
else:
    env, games = gym.make_vec("mario_a3c:Mario-v0", 64, observation=sys.argv[1]), 64
env.reset(seed=0)
env.action_space.seed(0)
actions = [env.action_space.sample() for _ in range(20_000 // games)]
start = time.perf_counter()
for action in actions:
    _, _, terminated, truncated, _ = env.step(action)
    if games == 1 and (terminated or truncated):
        env.reset()
print(len(actions) * games / (time.perf_counter() - start))
"""

Figures = dict[str, float]


def _python(tree: Path, *arguments: str) -> tuple[str, float]:
    """Return the output, and the peak megabytes."""
    where: Any = {"cwd": tree, "env": os.environ | {"PYTHONPATH": str(tree)}}
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, **where)
    assert process.stdout
    output = process.stdout.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed in {tree}: {arguments}")
    return output, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def stepping(tree: Path, seed: int) -> Figures:
    def speed(kind: str) -> float:
        return float(_python(tree, "-c", _STEPPING, kind)[0])

    if tree != CHECKOUT:
        return dict.fromkeys(("pixels, steps/s", "tiles, steps/s"), speed("make_env"))
    return {f"{kind}, steps/s": speed(kind) for kind in ("pixels", "tiles")}


def training(tree: Path, seed: int) -> Figures:
    minutes = (_WARM_UP_SECONDS + _TRAINING_SECONDS) / 60
    with tempfile.TemporaryDirectory() as run:
        flags = f"--minutes {minutes} --validate-every 0 --seed {seed}".split()
        _python(tree, "-m", "mario_a3c", "train", "--run-dir", run, *flags)
        rows = list(read_rows(Path(run) / "metrics.jsonl"))
    steady = [(r["seconds"], r["step"]) for r in rows[:-1] if r["seconds"] >= _WARM_UP_SECONDS]
    return {"steps/s": linear_regression(*zip(*steady, strict=True)).slope}


def scoring(tree: Path, seed: int) -> Figures:
    start, command = time.perf_counter(), "eval all --env all --episodes 10 --json"
    output, _ = _python(tree, "-m", "mario_a3c", *command.split())
    return {"seconds": time.perf_counter() - start, "flag rate": json.loads(output)["flag_rate"]}


def fast(tree: Path, seed: int) -> Figures:
    run = f"runs/learning/fast/seed={seed}"  # where `learning.py` finds it
    shutil.rmtree(tree / run, ignore_errors=True)
    _python(tree, *f"-m mario_a3c train --preset fast --seed {seed} --run-dir {run}".split())
    last = list(read_rows(tree / run / "metrics.jsonl"))[-1]
    score = json.loads(_python(tree, "-m", "mario_a3c", "eval", run, "--json")[0])
    return {"minutes": last["seconds"] / 60, "flag rate": score["flag_rate"]}


def memory(tree: Path, seed: int) -> Figures:
    with tempfile.TemporaryDirectory() as run:
        flags = f"--steps 40k --validate-every 20k --seed {seed}".split()
        return {"MB": _python(tree, "-m", "mario_a3c", "train", "--run-dir", run, *flags)[1]}


MEASURES: dict[str, Callable[[Path, int], Figures]] = {
    measure.__name__: measure for measure in (stepping, training, scoring, fast, memory)
}


def compare(name: str, release: Path, rounds: int) -> dict[str, Any]:
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for seed in range(rounds):
        for label, tree in (("release", release), ("now", CHECKOUT)):
            for figure, value in MEASURES[name](tree, seed).items():
                samples[figure][label].append(round(value, 3))
    results: dict[str, Any] = {"machine": harness.machine()}
    for figure, own in samples.items():
        ratio = median(new / old for new, old in zip(own["now"], own["release"], strict=True))
        results[figure] = {**own, "ratio": round(ratio, 3)}
        print(f"{name}, {figure}: {results[figure]}", flush=True)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="+", choices=MEASURES)
    parser.add_argument("--rounds", type=int, default=3, help="a round's number is its seed")
    options = parser.parse_args()
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    release = CHECKOUT / "runs" / RELEASE  # kept, with its compiled console
    if not release.exists():
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=CHECKOUT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(release, filter="data")
    for tree in (release, CHECKOUT):  # compiling is not timed
        _python(tree, "-m", "mario_a3c", "eval", "random", "--episodes", "1")
    for name in options.measures:
        results[name] = compare(name, release, options.rounds)
        harness.save(RESULTS, results)


if __name__ == "__main__":
    main()

"""Measures our training and the stock stack in one run, and prints their ratios.

Run it on an idle machine. Stable-Baselines3 is measured if it is installed (`.[benchmark]`).
Measurements alternate over several rounds, because machines drift, and each ratio is the median
of the rounds' ratios.
"""

import argparse
import importlib.util
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median
from typing import Any

import harness
import numpy as np
import stock
from scaling import train

from mario_a3c.settings.groups.run import default_workers

_RATIOS = [
    ("training", "stock stepping"),
    ("training", "Stable-Baselines3 A2C"),
]


def training_speed(seconds: float) -> float:
    return train(seconds, default_workers(), "--validate-every", "0").steps_a_second


def _in_own_process(function: Callable[[float], float], seconds: float) -> float:
    """A child's peak memory starts from its parent's, so PyTorch must stay out of this process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, seconds).result()


def measurements(seconds: float) -> dict[str, Callable[[], float]]:
    found = {
        "training": lambda: training_speed(seconds),
        "Stable-Baselines3 A2C": lambda: _in_own_process(stock.stable_baselines_a2c, seconds),
        "stock stepping": lambda: stock.stepping_alone(seconds),
    }
    if not importlib.util.find_spec("stable_baselines3"):
        found.pop("Stable-Baselines3 A2C", None)
    return found


def compare(measures: dict[str, Callable[[], float]], rounds: int) -> dict[str, Any]:
    samples = defaultdict(list)
    for _ in range(rounds):
        for name, measure in measures.items():
            samples[name].append(round(measure(), 1))
            print(f"{name:32}{samples[name][-1]:10,.0f}", flush=True)
    ratios = {}
    for top, bottom in _RATIOS:
        if top in samples and bottom in samples:
            ratio = ratios[f"{top} / {bottom}"] = median(np.divide(samples[top], samples[bottom]))
            print(f"{top} / {bottom}: {ratio:.2f}")
    return {"samples": samples, "ratios": ratios}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=12, help="for each measurement")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    results = compare(measurements(options.seconds), options.rounds)
    results["peak_megabytes"] = round(train(options.seconds, default_workers()).megabytes)
    print(f"peak memory, with validation: {results['peak_megabytes']} MB")
    harness.save(harness.RESULTS / "throughput.json", {"machine": harness.machine(), **results})


if __name__ == "__main__":
    main()

"""From the lines of metrics.jsonl to curves: which there are, their titles, and their table."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mario_a3c.reports.history import Run
from mario_a3c.reports.runs import Variant
from mario_a3c.storage.jsonl import Row
from mario_a3c.storage.spreadsheet import writing_rows
from mario_a3c.terminal import printable

PLAY = {
    "stages_found": "Stages found",
    "mean_distance": "Distance",
    "flag_rate": "Flag rate",
    "solved_rate": "Solved",
    "coverage": "Coverage: places reached",
    "mean_return": "Game return",
    "mean_shaped_return": "Return as your wrapper pays it",
}
CURIOSITY = {
    "archive_size": "Places in the archive",
    "intrinsic_reward": "Bonus paid for a step",
    "inverse_gain": "Inverse model: nats better than a blind guess",
    "inverse_accuracy_gain": "Inverse model: accuracy above a blind guess",
    "forward_loss": "Forward model: loss",
    "forward_ratio": "Forward model: loss, where “nothing changes” is 1",
    "contrastive_loss": "Contrastive loss",
    "bonus_variation": "Deviation of the normalised bonus",
}
LEARNING = {
    "mean_length": "Steps in an episode",
    "entropy": "Policy entropy",
    "explained_variance": "Variance that the critic explains",
}
TITLES = PLAY | CURIOSITY | LEARNING
RATES = ("flag_rate", "solved_rate")

# These are in the CSV file and in TensorBoard, but get no chart.
_UNCHARTED = {
    *("step", "seconds", "steps_per_second", "resumed_at", "learning_rate", "staleness"),
    *("rejected_updates", "stale_updates", "replaced_workers"),
    *("policy_loss", "value_loss", "grad_norm", "approx_kl", "clip_fraction"),
    *("inverse_loss", "inverse_baseline_loss", "inverse_accuracy", "inverse_baseline_accuracy"),
    *("inverse_unaided_accuracy", "forward_baseline_loss"),
    "inverse_uniform_accuracy",  # of older runs
}
# What the inverse model adds to a blind guess: the first metric less the second.
GAINS = {
    "inverse_gain": ("inverse_baseline_loss", "inverse_loss"),
    "inverse_accuracy_gain": ("inverse_accuracy", "inverse_baseline_accuracy"),
}
_MOST_POINTS = 150
# Seeds never log the very same steps. Each is carried on by this share of the axis at both ends,
# or the line would jump to whichever seed logged first or last.
_OVERHANG = 0.02


class Curve(NamedTuple):
    """One metric of a variant. Each array is [P], and is over the seeds that reached that step."""

    steps: np.ndarray
    median: np.ndarray
    low: np.ndarray
    high: np.ndarray


def charted(variants: Iterable[Variant]) -> list[str]:
    """Return the metrics that get a chart: ours in their order, and then any other."""
    names = [
        name
        for name in _logged(variants)
        if name not in _UNCHARTED and not name.startswith(("stages/", "validation_"))
    ]
    ours = [name for name in TITLES if name in names]
    return ours + [name for name in names if name not in TITLES]


def curve(variant: Variant, name: str) -> Curve | None:
    """Return the median and range of a metric over the variant's runs, if any of them has it."""
    return pooled(points_of(run, name) for run in variant.runs)


def pooled(seeds: Iterable[np.ndarray]) -> Curve | None:
    """Return the median and range of each seed's steps and values [P, 2], if any seed has some."""
    series = [points for points in seeds if len(points)]
    if not series:
        return None
    steps = np.unique(np.concatenate([points[:, 0] for points in series]))
    overhang = _OVERHANG * steps[-1]
    values = np.full((len(series), len(steps)), np.nan)
    for seed, points in enumerate(series):
        own_steps, own_values = points.T
        reached = (own_steps[0] - overhang <= steps) & (steps <= own_steps[-1] + overhang)
        values[seed, reached] = np.interp(steps[reached], own_steps, own_values)
    return Curve(steps, np.nanmedian(values, 0), np.nanmin(values, 0), np.nanmax(values, 0))


def write_curves(path: Path, variants: list[Variant]) -> None:
    """Write a CSV row for each line of each run's log, with the values that the curves have."""
    columns = list(dict.fromkeys(["run", "variant", "seed", "step", *_logged(variants)]))
    with writing_rows(path, [printable(name) for name in columns]) as write:
        for variant in variants:
            for run in variant.runs:
                names = {"run": run.name, "variant": variant.label, "seed": run.config.seed}
                for row in map(_with_gains, run.rows):
                    write({printable(name): value for name, value in row.items()} | names)


def points_of(run: Run, name: str, most: int = _MOST_POINTS) -> np.ndarray:
    """Return steps and values [P, 2]. A long log is averaged down, which also smooths it."""
    rows = map(_with_gains, run.rows)
    points = [(row["step"], row[name]) for row in rows if isinstance(row.get(name), int | float)]
    if not points:
        return np.zeros((0, 2))
    bins = np.array_split(np.array(points, float), min(len(points), most))
    return np.array([each.mean(0) for each in bins])


def _with_gains(row: Row) -> Row:
    """Add the comparisons with a baseline that the row can give, and does not have yet."""
    row = dict(row)
    for name, (first, second) in GAINS.items():
        if first in row and second in row:
            row.setdefault(name, row[first] - row[second])
    if "forward_loss" in row and row.get("forward_baseline_loss"):
        row.setdefault("forward_ratio", row["forward_loss"] / row["forward_baseline_loss"])
    return row


def _logged(variants: Iterable[Variant]) -> list[str]:
    rows = (_with_gains(row) for variant in variants for run in variant.runs for row in run.rows)
    return list(dict.fromkeys(name for row in rows for name in row))

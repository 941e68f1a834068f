"""From the lines of metrics.jsonl to curves: which there are, their titles, and their table."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mario_a3c.reports.runs import Variant
from mario_a3c.settings.config import Config
from mario_a3c.storage.jsonl import Row
from mario_a3c.storage.spreadsheet import writing_rows

PLAY = {
    "mean_distance": "Distance",
    "flag_rate": "Flag rate",
    "solved_rate": "Solved",
    "coverage": "Coverage: places reached",
    "mean_return": "Game return",
    "mean_shaped_return": "Return as your wrapper pays it",
}
CURIOSITY = {
    "intrinsic_reward": "Bonus paid for a step",
    "inverse_gain": "Inverse model: nats better than a blind guess",
    "inverse_accuracy_gain": "Inverse model: accuracy above a blind guess",
    "forward_loss": "Forward model: loss",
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
    "inverse_uniform_accuracy",  # of older runs
}
GAINS = {
    "inverse_gain": ("inverse_baseline_loss", "inverse_loss"),
    "inverse_accuracy_gain": ("inverse_accuracy", "inverse_baseline_accuracy"),
}
_OF_EPISODES = (*RATES, "mean_distance", "mean_return", "mean_shaped_return", "mean_length")
_EPISODES_TO_SETTLE = 3
_POINTS = 150


class Curve(NamedTuple):
    """Across a variant's seeds, over the steps that all of them reached."""

    steps: np.ndarray
    median: np.ndarray
    low: np.ndarray
    high: np.ndarray


def with_gains(row: Row) -> Row:
    """Add what the inverse model does better than a guess from the policy alone."""
    gains = {name: row[a] - row[b] for name, (a, b) in GAINS.items() if a in row and b in row}
    return row | gains | row


def without_early_episodes(rows: list[Row], config: Config) -> list[Row]:
    """Leave out the episode figures from just after a start, when only short ones have ended.

    A run that is mostly start keeps them, or it would have no curve.
    """
    ready, start, is_settled = [], 0, False
    for row in rows:
        if "resumed_at" in row:
            start, is_settled = row["resumed_at"], False
        played = (row["step"] - start) / (config.threads * config.envs_per_thread)
        is_settled |= played >= _EPISODES_TO_SETTLE * row.get("mean_length", math.inf)
        ready.append(is_settled)
    if 2 * sum(ready) < len(rows):
        return rows
    return [
        row if is_ready else {k: v for k, v in row.items() if k not in _OF_EPISODES}
        for row, is_ready in zip(rows, ready, strict=True)
    ]


def _logged(variants: Iterable[Variant]) -> list[str]:
    rows = (with_gains(row) for variant in variants for run in variant.runs for row in run.rows)
    return list(dict.fromkeys(name for row in rows for name in row))


def charted(variants: Iterable[Variant]) -> list[str]:
    """Return the metrics that get a chart: ours in their order, and then any other."""
    names = [
        name
        for name in _logged(variants)
        if name not in _UNCHARTED and not name.startswith(("stages/", "validation_"))
    ]
    return [name for name in TITLES if name in names] + [n for n in names if n not in TITLES]


def curve(variant: Variant, name: str) -> Curve | None:
    series = []
    for run in variant.runs:
        rows = map(with_gains, without_early_episodes(run.rows, run.config))
        points = [(r["step"], r[name]) for r in rows if isinstance(r.get(name), int | float)]
        if points:  # a long log is averaged down, since picking lines would keep their noise
            parts = np.array_split(np.array(points, float), min(len(points), _POINTS))
            series.append(np.array([part.mean(0) for part in parts]).T)
    if not series:
        return None
    last = min(steps[-1] for steps, _ in series)
    first = min(last, max(steps[0] for steps, _ in series))
    shared = np.unique(np.clip(np.concatenate([steps for steps, _ in series]), first, last))
    values = np.array([np.interp(shared, *points) for points in series])
    return Curve(shared, np.median(values, 0), values.min(0), values.max(0))


def write_curves(path: Path, variants: list[Variant]) -> None:
    """Write a row for each line of each run's log, as it was logged."""
    columns = list(dict.fromkeys(["run", "variant", "seed", "step", *_logged(variants)]))
    with writing_rows(path, columns) as write:
        for variant in variants:
            for run in variant.runs:
                names = {"run": str(run.path), "variant": variant.label, "seed": run.config.seed}
                for row in run.rows:
                    write(with_gains(row) | names)

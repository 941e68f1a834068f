"""From results to the one score, and to the notes that say what it rests on."""

import dataclasses
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from mario_a3c.benchmark.results import Result
from mario_a3c.benchmark.tasks import Size
from mario_a3c.games.registry import install_command
from mario_a3c.maths.aggregates import (
    interquartile_interval,
    interquartile_mean,
    probability_of_improvement,
)
from mario_a3c.maths.intervals import Interval
from mario_a3c.settings.groups.curiosity import BUILT_IN


def overall(result: Result) -> tuple[float, Interval | None] | None:
    """Return the one score with its bootstrap interval, or None if a task is missing."""
    if result.missing:
        return None
    return interquartile_mean(_scores(result)), interquartile_interval(_scores(result))


def chances(result: Result, everyone: Sequence[Result]) -> dict[str, float]:
    """Return the probability of improvement over each other result, where both have every task."""
    return {
        other.label: probability_of_improvement(_scores(result), _scores(other))
        for other in everyone
        if other is not result and not other.missing and not result.missing
    }


def _scores(result: Result) -> list[list[float]]:
    return [result.tasks[name].scores for name in sorted(result.tasks)]


def summarize(result: Result, everyone: Sequence[Result]) -> dict[str, Any]:
    """Return what `--json` says of one bonus."""
    score, interval = overall(result) or (None, None)
    return {
        "curiosity": result.curiosity,
        "size": result.size,
        "seeds": result.seeds,
        "score": score,
        "score_interval": interval,
        "beats": chances(result, everyone),
        "boredom": dataclasses.asdict(result.boredom),
        "weight_factor": dataclasses.asdict(result.weight_factor),
        "tasks": {
            name: {
                "score": fmean(task.scores),
                "scores": task.scores,
                "values": task.values,
                "random": task.random,
                "solved": task.solved,
                "steps": task.steps,
            }
            for name, task in result.tasks.items()
        },
        "missing": result.missing,
    }


def missing_notes(size: Size) -> list[str]:
    """Return a sentence for each task that cannot run here."""
    return [
        f"{task.title} is left out, so there is no overall score. It needs the extra "
        f"{task.extra}: {install_command(task.extra)}."
        for task in size.tasks
        if task.extra and not task.is_installed
    ]


def notes(size: Size, shipped: Sequence[Result]) -> list[str]:
    """Return what a reader must know about these results, a sentence or two each."""
    sentences = missing_notes(size)
    if len(size.seeds) == 1:
        sentences.append("One seed gives no interval, and another seed may rank bonuses otherwise.")
    lacking = [name for name in BUILT_IN if name not in {each.curiosity for each in shipped}]
    advice = "To compare with a built-in bonus, add it to --curiosity after a comma."
    if not shipped:
        sentences.append(f"No results ship for the {size.name} benchmark. {advice}")
    elif lacking:
        sentences.append(f"No {size.name} results ship for {', '.join(lacking)}. {advice}")
    return sentences

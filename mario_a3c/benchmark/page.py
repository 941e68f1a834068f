"""The benchmark's page and its figure: the user's bonuses among the shipped ones."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from mario_a3c.benchmark import summary
from mario_a3c.benchmark.results import Result, Search, TaskResult
from mario_a3c.benchmark.tasks import SEARCH_MARGIN, SEARCH_SEED, Size, Task
from mario_a3c.reports import charts, curves, markup, scorecard
from mario_a3c.reports.names import rough_count, shortened
from mario_a3c.reports.runs import RANDOM_LABEL
from mario_a3c.reports.tasks import TaskChart, methods_table, tasks_figure
from mario_a3c.storage.outputs import write_outputs

OUTPUTS = ("report.html", "figure.png")

_SCORE_STYLE = "z.2f"  # with no "-0.00"
_SCORES_EXPLAINED = (
    "On each task, random play scores 0 and a solved task 1. A task's cell is the mean over the "
    "seeds. The overall score is the interquartile mean: the mean of the middle half of all the "
    "runs' scores."
)
_BRACKETS_EXPLAINED = (
    "A task's brackets hold the range of its seeds, and the overall score's hold a stratified "
    "bootstrap interval. In simulations with three seeds, that interval held the true score about "
    "95 times in 100 where scores vary smoothly, and 74 times in the worst case tried."
)
_CHANCES_EXPLAINED = (
    "The chance that a run of the column's bonus scores more than a run of the row's, on a task "
    "drawn at random. A tie counts as half."
)
_SEARCH_EXPLAINED = (
    f"Every bonus tries the same values, in short runs on seed {SEARCH_SEED}, which is not scored. "
    f"The first value stays unless another scores over {SEARCH_MARGIN:g} more. The weight is a "
    "multiple of each task's own, and applies to the tasks that have a reward."
)


def write_report(
    folder: Path, size: Size, own: Sequence[Result], shipped: Sequence[Result]
) -> list[Path]:
    """Write the page and its figure into the folder, and return their paths."""
    everyone = [*own, *shipped]
    figure = _figure(size, everyone)
    body = markup.chart(figure)
    body += "".join(map(markup.paragraph, summary.notes(size, shipped)))
    body += _scores(size, everyone)
    body += _chances(own, everyone)
    body += _measures(size, everyone)
    body += _searches(everyone)
    body += _settings(size, own, shipped)
    page, picture = (folder / name for name in OUTPUTS)
    write_outputs({page: markup.document(body), picture: charts.encoded(figure)})
    return [page, picture]


def overall_cell(result: Result) -> str:
    """Return the one score with its interval, or "none"."""
    overall = summary.overall(result)
    return scorecard.bracketed(*overall, _SCORE_STYLE) if overall else "none"


def score_cell(result: TaskResult) -> str:
    """Return a task's mean score, with the range of its seeds."""
    scores = result.scores
    return scorecard.bracketed(fmean(scores), (min(scores), max(scores)), _SCORE_STYLE)


def _figure(size: Size, everyone: Sequence[Result]) -> Figure:
    names = {result.label: shortened(result.label, 60) for result in everyone}
    colours = charts.colours_for(names.values())
    task_charts = []
    for task in size.tasks:
        results = _on_task(task, everyone)
        if results:
            lines = {
                names[label]: curves.pooled(map(np.array, result.curves))
                for label, result in results.items()
            }
            random = next(iter(results.values())).random
            task_charts.append(TaskChart(task.title, task.metric, lines, random, task.steps))
    spread = "median and range of the seeds" if len(size.seeds) > 1 else "one seed"
    note = f"Curves: training episodes; {spread}. Overall score: 0 is random play, and 1 is solved."
    scored = {names[result.label]: result for result in everyone if not result.missing}
    draw_overall = functools.partial(_draw_overall, scored, colours) if scored else None
    title = f"The {size.name} benchmark of curiosity"
    return tasks_figure(title, note, task_charts, colours, draw_overall)


def _draw_overall(results: Mapping[str, Result], colours: Mapping[str, str], axes: Any) -> None:
    """Draw each overall score as a dot on its interval, with the best at the top."""
    scores = {name: each for name, result in results.items() if (each := summary.overall(result))}
    ranked = sorted(scores, key=lambda name: scores[name][0])
    for height, name in enumerate(ranked):
        score, interval = scores[name]
        if interval:
            axes.plot(interval, [height, height], color=colours[name], lw=6, alpha=0.35)
        axes.plot(score, height, "o", color=colours[name], ms=10)
        axes.annotate(
            format(score, _SCORE_STYLE),
            (interval[1] if interval else score, height),
            xytext=(9, 0),
            textcoords="offset points",
            va="center",
            size="small",
        )
    axes.axvline(0, color=charts.GRAY, linestyle=":", lw=2)
    axes.set_title("Overall score", weight="bold", size="medium")
    axes.set(xlim=(min(axes.get_xlim()[0], -0.05), 1.1), ylim=(-0.7, len(ranked) - 0.3))
    axes.set(yticks=[], xlabel="interquartile mean")
    axes.spines["left"].set_visible(False)
    axes.grid(alpha=0.2)


def _on_task(task: Task, everyone: Sequence[Result]) -> dict[str, TaskResult]:
    return {each.label: each.tasks[task.name] for each in everyone if task.name in each.tasks}


def _column(
    task: Task, everyone: Sequence[Result], cell: Callable[[TaskResult], str]
) -> dict[str, str]:
    results = _on_task(task, everyone)
    return {
        each.label: cell(results[each.label]) if each.label in results else "not run"
        for each in everyone
    }


def _scores(size: Size, everyone: Sequence[Result]) -> str:
    columns = {"Overall score": {result.label: overall_cell(result) for result in everyone}}
    columns |= {task.title: _column(task, everyone, score_cell) for task in size.tasks}
    html = markup.section("Scores", _SCORES_EXPLAINED) + methods_table(columns)
    if len(size.seeds) > 1:
        html += markup.paragraph(_BRACKETS_EXPLAINED)
    return html


def _chances(own: Sequence[Result], everyone: Sequence[Result]) -> str:
    columns = {}
    for result in own:
        chances = summary.chances(result, everyone)
        if chances:
            cells = {label: f"{chance:.2f}" for label, chance in chances.items()}
            columns[f"Beaten by {result.label}"] = cells
    if not columns:
        return ""
    return markup.section("Probability of improvement", _CHANCES_EXPLAINED) + methods_table(columns)


def _measures(size: Size, everyone: Sequence[Result]) -> str:
    """The same results in each task's own unit."""
    columns = {}
    for task in size.tasks:
        cells = _column(task, everyone, functools.partial(_measure_cell, task.metric))
        levels = dict.fromkeys(
            scorecard.with_interval(task.metric, result.random, None)
            for result in _on_task(task, everyone).values()
        )
        cells["solved"] = scorecard.with_interval(task.metric, task.solved, None)
        cells[RANDOM_LABEL] = "; ".join(levels)
        unit = scorecard.FIGURES[task.metric][0].lower()
        columns[f"{task.title}: {unit} after {rough_count(task.steps)} steps"] = cells
    text = "Stages are counted in training. The other figures are of each run's last checkpoint."
    return markup.section("What was measured", text) + methods_table(columns)


def _measure_cell(metric: str, result: TaskResult) -> str:
    return scorecard.mean_and_range(metric, [{metric: value} for value in result.values])


def _searches(everyone: Sequence[Result]) -> str:
    rows = [["Method", "Boredom", "Each boredom's score", "Weight", "Each weight's score"]]
    for result in everyone:
        rows.append([result.label, *_tried(result.boredom, ""), *_tried(result.weight_factor, "x")])
    return markup.section("What the search picked", _SEARCH_EXPLAINED) + markup.table(rows)


def _tried(search: Search, unit: str) -> list[str]:
    if search.picked is None:
        return ["has no effect", ""]
    scores = (f"{value:g}{unit} gave {score:{_SCORE_STYLE}}" for value, score in search.tried)
    return [f"{search.picked:g}{unit}", "; ".join(scores) or "not searched"]


def _settings(size: Size, own: Sequence[Result], shipped: Sequence[Result]) -> str:
    """How to repeat a run, and where the shipped results come from."""
    html = markup.section("Settings", f"These repeat the first seed of {own[0].label}.")
    for task in size.tasks:
        if task.name in own[0].tasks:
            html += markup.paragraph(
                f"{task.title}: mario-a3c train {own[0].tasks[task.name].flags}"
            )
    origins = {
        f"version {result.version}, on {result.machine['processor']}"
        for result in shipped
        if result.machine
    }
    if origins:
        html += markup.paragraph(f"The shipped results are from {'; '.join(sorted(origins))}.")
    return html

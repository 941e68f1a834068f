"""Several methods on several tasks: a table of one by the other, and a chart for each task."""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from mario_a3c.reports import charts, curves, markup
from mario_a3c.reports.runs import RANDOM_LABEL, Variant, by_task
from mario_a3c.reports.scorecard import FIGURES

Figures = Mapping[str, Any]  # a score, or the last metrics of a run
Columns = Mapping[str, Mapping[str, str]]  # by its title, each column's cell for each method

# A task is judged by the first of these that it has.
_HEADLINES = ("stages_found", "mean_distance", "solved_rate", "mean_places", "mean_return")
_COLUMNS_IN_A_TABLE = 7  # so that it fits the page
_CHARTS_IN_A_ROW = 3


class TaskChart(NamedTuple):
    """The learning curves of all the methods on one task."""

    title: str
    metric: str
    curves: Mapping[str, curves.Curve | None]  # by method
    random: float | None  # random play's level
    last_step: int


def methods_table(columns: Columns) -> str:
    """Return HTML with a row for each method. Columns that would not fit go in a further table."""
    methods = list(dict.fromkeys(method for cells in columns.values() for method in cells))
    methods.sort(key=lambda method: method == RANDOM_LABEL)
    html = ""
    for first in range(0, len(columns), _COLUMNS_IN_A_TABLE):
        titles = list(columns)[first : first + _COLUMNS_IN_A_TABLE]
        rows = [[name, *(columns[title].get(name, "") for title in titles)] for name in methods]
        html += markup.table([["Method", *titles], *rows])
    return html


def figures_table(
    figures: Mapping[Variant, Sequence[Figures]],
    random: Mapping[Variant, Figures],
    cell: Callable[[str, Sequence[Figures]], str],
) -> str:
    """Return a table of each task's main figure, and on Mario also its flag rate.

    `figures` has those of each variant's runs, and `random` those of random play on its game.
    `cell` writes one named figure of some runs.
    """
    columns = {}
    for task, variants in by_task(figures).items():
        known = {name for variant in variants for run in figures[variant] for name in run}
        known.update(*(random[variant] for variant in variants))
        keys = [_headline(known)]
        if "flag_rate" in known:
            keys.insert(0, "flag_rate")
        for key in keys:
            cells = {variant.method: cell(key, figures[variant]) for variant in variants}
            # Methods may differ in their actions or their pace, and then so does random play.
            levels = dict.fromkeys(cell(key, [random[variant]]) for variant in variants)
            cells[RANDOM_LABEL] = "; ".join(levels)
            columns[f"{task}: {FIGURES[key][0].lower()}"] = cells
    return methods_table(columns)


def charted_metric(variants: Sequence[Variant]) -> str:
    """Return the metric that the chart of these variants' task shows."""
    # A run may be too short to log the metric, and random play's means have it all the same.
    of_random_play = {name for variant in variants for name in variant.baseline}
    return _headline(of_random_play | set(curves.charted(variants)))


def _headline(known: set[str]) -> str:
    return next((name for name in _HEADLINES if name in known), _HEADLINES[-1])


def runs_figure(variants: list[Variant], note: str) -> Figure:
    """Return the figure of runs on several tasks."""
    task_charts = []
    for task, own in by_task(variants).items():
        metric = charted_metric(own)
        lines = {variant.method: curves.curve(variant, metric) for variant in own}
        levels = {variant.baseline.get(metric) for variant in own}
        random = levels.pop() if len(levels) == 1 else None
        last_step = max(run.steps for variant in own for run in variant.runs)
        task_charts.append(TaskChart(task, metric, lines, random, last_step))
    colours = {variant.method: colour for variant, colour in charts.palette(variants).items()}
    return tasks_figure("How they learned on each task", note, task_charts, colours)


@charts.style(14)
def tasks_figure(
    title: str,
    note: str,
    task_charts: Sequence[TaskChart],
    colours: Mapping[str, str],
    draw_summary: Callable[[Any], None] | None = None,
) -> Figure:
    """Return a chart for each task under one legend. `draw_summary` fills one more, the last."""
    entries = [Line2D([], [], color=colour, lw=3, label=name) for name, colour in colours.items()]
    if any(chart.random is not None for chart in task_charts):
        entries.append(charts.random_entry())
    legend_columns = charts.legend_columns(entries, characters=125)
    count = len(task_charts) + bool(draw_summary)
    columns = 2 if count == 4 else min(count, _CHARTS_IN_A_ROW)
    rows = math.ceil(count / columns)
    header_inches = 0.8 + 0.34 * math.ceil(len(entries) / legend_columns)
    charts_inches = 0.9 + 3.6 * rows

    figure = Figure(figsize=(16, header_inches + charts_inches), layout="constrained")
    halves = figure.add_gridspec(2, height_ratios=[header_inches, charts_inches])
    header = figure.add_subfigure(halves[0])
    body = figure.add_subfigure(halves[1])
    header.suptitle(title, x=0.01, y=0.94, ha="left", size=27, weight="bold")
    header.legend(handles=entries, loc="lower left", ncols=legend_columns)
    body.supxlabel(note, x=0.01, ha="left", color=charts.GRAY, size=11)
    grid = body.add_gridspec(rows, columns, hspace=0.06)
    for place, chart in enumerate(task_charts):
        _draw_task(body.add_subplot(grid[place]), chart, colours)
    if draw_summary:
        draw_summary(body.add_subplot(grid[count - 1]))
    return figure


def _draw_task(axes: Any, chart: TaskChart, colours: Mapping[str, str]) -> None:
    if chart.random is not None:
        axes.axhline(chart.random, color=charts.GRAY, linestyle=":", lw=2)
    for method, curve in reversed(list(chart.curves.items())):  # so that the first is on top
        if curve:
            charts.draw_curve(axes, curve, colours[method], width=2.4)
    if not any(chart.curves.values()):
        middle = {"ha": "center", "transform": axes.transAxes}
        axes.text(0.5, 0.6, "too short for a curve", color=charts.GRAY, **middle)
    axes.set_title(textwrap.fill(chart.title, 36), weight="bold", size="medium")
    axes.set_ylabel(FIGURES[chart.metric][0].lower())
    charts.scale_axes(axes, chart.metric, chart.last_step)

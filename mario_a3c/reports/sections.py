"""The sections of the report's page. Each function returns HTML, or nothing if it has no part."""

from html import escape
from pathlib import Path
from typing import Any

from mario_a3c.games.families import find_game
from mario_a3c.reports import charts, curves, labels, markup, path_charts, scorecard, tasks
from mario_a3c.reports.figure import headline_curves
from mario_a3c.reports.history import Run
from mario_a3c.reports.names import game_title
from mario_a3c.reports.runs import RANDOM_EPISODES, RANDOM_LABEL, Variant, by_task
from mario_a3c.settings.config import flags_for
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.terminal import printable, quoted

_SCORED_EPISODES = 30
_COLUMNS = {"step": ("Steps", ",.0f"), "minutes": ("Minutes", ".1f")} | scorecard.FIGURES

_CURVES_EXPLAINED = (
    "Runs that differ only in their seed share a colour: the line is the median of those that got "
    "so far, and the band their range. Triangles mark resumes."
)
_CURIOSITY_EXPLAINED = (
    "The inverse model guesses what the agent did between two frames. A blind guess knows the "
    "agent's habits and sees no frames, so only what lies above 0 was learned from them. The "
    "forward model predicts the next frame's features. The bonus is in the game reward's unit."
)


def training(variants: list[Variant]) -> str:
    """A table of where each run ended, beside random play, and how the runs were trained."""
    ends = {run: _last_figures(run) for variant in variants for run in variant.runs}
    all_figures = [*ends.values(), *(variant.baseline for variant in variants)]
    keys = [key for key in _COLUMNS if any(key in figures for figures in all_figures)]

    def cells(figures: dict[str, Any]) -> list[str]:
        return [format(figures[key], _COLUMNS[key][1]) if key in figures else "" for key in keys]

    rows = [["Run", "Variant", *(_COLUMNS[key][0] for key in keys)]]
    for variant in variants:
        for run in variant.runs:
            name = run.name.removesuffix(f",seed={run.config.seed}")
            rows.append([f"{name}, seed {run.config.seed}", variant.label, *cells(ends[run])])
    groups = by_task(variants) or {"": variants}
    for task, group in groups.items():
        baselines = {each.label: cells(each.baseline) for each in group if each.baseline}
        for whose, own in scorecard.merged_alike(baselines):
            rows.append([RANDOM_LABEL, whose or task, *own])
    text = (
        "Where each run ended. The figures are means of its last 100 or more training episodes, "
        "and are blank if it stopped before its longer episodes could end."
    )
    if any(variant.baseline for variant in variants):
        text += f" Random play had {RANDOM_EPISODES} episodes, with the same actions and cut-offs."
    recipes = "".join(map(_recipes, groups.values()))
    return markup.section("Training", text) + markup.table(rows) + recipes


def methods_by_tasks(variants: list[Variant]) -> str:
    """A table of where each method ended on each task, if there are several."""
    if not by_task(variants):
        return ""
    ends = {variant: [_last_figures(run) for run in variant.runs] for variant in variants}
    random = {variant: variant.baseline for variant in variants}
    text = "Means of each run's last training episodes, with the range across seeds if they differ."
    table = tasks.figures_table(ends, random, scorecard.mean_and_range)
    return markup.section("Methods by tasks", text) + table


def _last_figures(run: Run) -> dict[str, Any]:
    """Return the newest value of each metric."""
    figures = {name: value for row in run.rows for name, value in row.items()}
    return figures | {"minutes": figures.get("seconds", 0) / 60}


def _recipes(variants: list[Variant]) -> str:
    """Give the settings, and whatever a variant's label or those settings leave unsaid."""
    flags = " ".join(map(quoted, flags_for(variants[0].config)))
    html = markup.paragraph(f"The settings of {variants[0].name}, as today's flags: {flags}")
    varied = labels.varied_settings([variant.runs[0] for variant in variants])
    for variant in variants:
        run = variant.runs[0]
        unlike_its_flags = [
            name
            for name, value in run.recipe.items()
            if hasattr(run.config, name) and value != str(getattr(run.config, name))
        ]
        names = list(dict.fromkeys(varied + unlike_its_flags))
        describe = labels.describe_method if variant.method else labels.describe
        description = describe(run, names)
        if description not in (variant.label, variant.method):
            html += markup.paragraph(f"{variant.label}: {description}.")
        if run.donor and run.checkpoint:
            html += markup.paragraph(f"{variant.label} began with --load. Its lineage:")
            html += markup.table(scorecard.lineage_table(run.checkpoint))
    return html


def more_curves(variants: list[Variant], colours: charts.Palette) -> str:
    """Charts of the metrics that the figure leaves out. Each task has its own."""
    variants_of = by_task(colours)
    if not variants_of:
        return _curves_beyond(headline_curves(variants), variants, colours, "")
    return "".join(
        _curves_beyond([tasks.charted_metric(own)], own, colours, f": {task}")
        for task, own in variants_of.items()
    )


def _curves_beyond(
    in_figure: list[str], variants: list[Variant], colours: charts.Palette, title_ending: str
) -> str:
    remaining = [name for name in curves.charted(variants) if name not in in_figure]
    of_curiosity = [name for name in remaining if name in curves.CURIOSITY]
    others = [name for name in remaining if name not in curves.CURIOSITY]
    html = ""
    for title, text, names in (
        ("Curiosity", _CURIOSITY_EXPLAINED, of_curiosity),
        ("More curves", _CURVES_EXPLAINED, others),
    ):
        drawn = {
            variant: colours[variant]
            for variant in variants
            if set(names) & set(curves.charted([variant]))
        }
        if drawn:
            html += markup.section(title + title_ending, text)
            html += markup.chart(charts.curve_grid(names, drawn))
    return html


def agent(variant: Variant) -> str:
    """The lineage and the score of an agent that has no run."""
    if variant.checkpoint:
        html = markup.section(variant.name, f"{variant.checkpoint.caption}.")
        html += markup.table(scorecard.lineage_table(variant.checkpoint))
    else:
        html = markup.section("Random play", "Each action is as likely as any other.")
    match = variant.match
    if match:
        episodes = max(2, _SCORED_EPISODES // max(1, len(match.game.stages)))
        html += markup.paragraph(f"On {match.game.id}: {scorecard.protocol(match, episodes)}")
        html += markup.table(scorecard.score_table(match, episodes))
    return html


def stages(variant: Variant) -> str:
    """A grid of how a run on several stages did on each."""
    game = find_game(variant.config.env)
    logged_names = dict.fromkeys(game.stage_of({"stage": stage}) for stage in game.stages)
    grid = game.stage_grid(logged_names)
    if not grid:
        return ""
    figures = _last_figures(next(run for run in variant.runs if run.name == variant.name))

    def cell(stage: str) -> str:
        if f"stages/{stage}/flag_rate" not in figures:
            return f"<td>{escape(stage)}"
        rate = figures[f"stages/{stage}/flag_rate"]
        distance = figures[f"stages/{stage}/mean_distance"]
        shade = f'style="background: rgb(0 158 115 / {0.6 * rate:.2f})"'
        return f"<td {shade}>{escape(stage)} <b>{rate:.0%}</b> <small>{distance:,.0f}</small>"

    text = "Flag rate and distance in the last training episodes that began at each stage's start."
    rows = "".join("<tr>" + "".join(map(cell, row)) for row in grid)
    title = f"The stages of {variant.name}"
    return markup.section(title, text) + f'<table class="stages">{rows}</table>'


def stages_found(variant: Variant) -> str:
    """A grid of when each run on a whole game first reached each stage."""
    game = find_game(variant.config.env)
    html = ""
    for run in variant.runs:
        found = RunDirectory(run.path).stages_found(game)
        if not found:
            continue
        html += markup.section(f"The stages that {run.name} found", "Each with its first step.")
        html += '<table class="stages">'
        for row in game.stage_grid(found):
            html += "<tr>"
            for name in row:
                html += f"<td>{escape(name)} <small>{found[name]:,}</small>" if name else "<td>"
        html += "</table>"
    return html


def maps(variant: Variant, colour: str) -> str:
    """A large map of the agent's paths on each stage."""
    if not variant.surveys:
        return ""
    text = "Rooms behind pipes are not drawn."
    if variant.checkpoint:
        text = f"The agent from step {variant.checkpoint.step:,}. {text}"
    if variant.surveys[0].match.player.meter:
        text += " The dots are the steps of its furthest episode; darker ones earned more bonus."
    html = markup.section(f"Where {variant.name} goes", text)
    for survey in variant.surveys:
        picture = charts.encoded(path_charts.stage_map(survey, colour))
        html += markup.paragraph(f"{game_title(survey.match.game.short_id)}: {survey.summary}.")
        html += markup.image(picture, "Paths and deaths")
    return html


def options(variant: Variant, arrays_path: Path) -> str:
    """Pictures of what an agent's options have learned. Its arrays go to `arrays_path`."""
    if not (variant.checkpoint and variant.config.has_options and variant.match):
        return ""
    from mario_a3c.reports.option_report import option_pictures  # which imports TensorFlow

    pictures = option_pictures(variant.checkpoint, arrays_path)
    if not pictures:
        return ""
    text = f"The agent from step {variant.checkpoint.step:,}."
    if variant.config.algo == "eigenoption":
        text += f" Its successor features and eigenvectors are in {printable(arrays_path.name)}."
    images = "".join(markup.image(png, description) for description, png in pictures.items())
    return markup.section(f"The options of {variant.name}", text) + images

"""`report`: one HTML page about runs and agents, or its figure alone, or its curves as a table."""

import itertools
import os
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.games.families import find_game
from mario_a3c.reports import charts, curves, markup, scorecard
from mario_a3c.reports.figure import game_title, has_figure, headline_curves, talk_figure
from mario_a3c.reports.runs import RANDOM_EPISODES, RANDOM_LABEL, Source, Variant, read_variants
from mario_a3c.settings.config import flags_for
from mario_a3c.settings.fields import parse_path
from mario_a3c.storage.outputs import check_output, write_output
from mario_a3c.terminal import quoted

_SCORED_EPISODES = 30
_PAGES, _FIGURES = (".html", ".htm"), (".png", ".svg")
_COLUMNS = {"step": ("Steps", ",.0f"), "minutes": ("Minutes", ".1f")} | scorecard.FIGURES

_CURVES_EXPLAINED = (
    "Runs that differ only in their seed share a colour: the line is their median, and the band "
    "their range. Triangles mark resumes."
)
_CURIOSITY_EXPLAINED = (
    "The inverse model guesses what the agent did between two frames. A blind guess knows the "
    "agent's habits and sees no frames, so only what lies above 0 was learned from them. The "
    "forward model predicts the next frame's features. The bonus is in the game reward's unit."
)


def report(
    runs: Source | Iterable[Source],
    path: Source | None = None,
    *,
    csv: Source | None = None,
    **own_parts: parts.Given,
) -> Path:
    """Write the page (.html) or its figure (.png, .svg) to `path`, and the curves to `csv`.

    `runs` are runs, folders of runs, agents or "random". Those that were trained with parts of
    your own need them again, to play. Return `path`, or else `csv`.
    """
    for name in own_parts.keys() - set(parts.KINDS):
        raise TypeError(f"unexpected keyword argument {name!r}")
    sources = [runs] if isinstance(runs, str | os.PathLike) else list(runs)
    if not sources:
        raise InputError("a report needs at least one run")
    output = _output("the report", path, _PAGES + _FIGURES)
    table = _output("the curves", csv, (".csv",))
    if not (written := output or table):
        raise InputError("name a file to write, with -o or --csv")
    for file in filter(None, (output, table)):
        check_output(file, inputs=sources)
    trusted = parts.trust(**own_parts)
    variants = read_variants(sources, lambda _: trusted)
    if table and not any(variant.runs for variant in variants):
        raise InputError("only a run has curves to write to a CSV file; an agent has none")
    if output and output.suffix.lower() in _FIGURES:
        write_figure(output, variants)
    elif output:
        write_page(output, variants)
    if table:
        curves.write_curves(table, variants)
    return written


def _output(what: str, name: Source | None, suffixes: tuple[str, ...]) -> Path | None:
    path = None if name is None else parse_path(what, name)
    if path and path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {path}: the name must end in {' or '.join(suffixes)}")
    return path


def write_figure(path: Path, variants: list[Variant]) -> None:
    write_output(path, charts.encoded(talk_figure(variants), path.suffix[1:].lower()))


def write_page(path: Path, variants: list[Variant], scores: str = "") -> None:
    """`scores` is HTML to put under the figure."""
    colours, body = charts.palette(variants), ""
    if has_figure(variants):
        body += markup.chart(talk_figure(variants))
    body += scores
    if trained := [variant for variant in variants if variant.runs]:
        body += _training(trained) + _curves(trained, colours)
    suffixes = (f"-{number}" if number > 1 else "" for number in itertools.count(1))
    for variant, suffix in zip(variants, suffixes, strict=False):
        body += _stages(variant) if variant.runs else _agent(variant)
        body += _maps(variant, colours[variant])
        body += _options(variant, path.with_name(f"{path.stem}{suffix}.npz"))
    write_output(path, markup.document(body))


def _training(variants: list[Variant]) -> str:
    ends = [
        (variant, run, run.rows[-1] | {"minutes": run.rows[-1].get("seconds", 0) / 60})
        for variant in variants
        for run in variant.runs
    ]
    keys = [key for key in _COLUMNS if any(key in end | v.baseline for v, _, end in ends)]

    def cells(values: dict[str, Any]) -> list[str]:
        return [format(values[key], _COLUMNS[key][1]) if key in values else "" for key in keys]

    rows = [["Run", "Variant", *(_COLUMNS[key][0] for key in keys)]]
    for variant, run, end in ends:
        name = str(run.path).removesuffix(f",seed={run.config.seed}")
        rows.append([f"{name}, seed {run.config.seed}", variant.label, *cells(end)])
    baselines = {variant.label: cells(variant.baseline) for variant in variants if variant.baseline}
    rows += [[RANDOM_LABEL, whose, *own] for whose, own in scorecard.merged_alike(baselines)]
    text = "Where each run ended. The figures are means of its last 100 training episodes."
    if baselines:
        text += f" Random play had {RANDOM_EPISODES} episodes, with the same actions and cut-offs."
    flags = " ".join(map(quoted, flags_for(variants[0].config)))
    settings = markup.paragraph(f"The first run's settings: {flags}")
    return markup.section("Training", text) + markup.table(rows) + settings


def _curves(variants: list[Variant], colours: charts.Palette) -> str:
    names = [name for name in curves.charted(variants) if name not in headline_curves(variants)]
    of_curiosity = [name for name in names if name in curves.CURIOSITY]
    others = [name for name in names if name not in curves.CURIOSITY]
    html = ""
    for title, text, own in (
        ("Curiosity", _CURIOSITY_EXPLAINED, of_curiosity),
        ("More curves", _CURVES_EXPLAINED, others),
    ):
        if own:
            drawn = {v: colours[v] for v in variants if set(own) & set(curves.charted([v]))}
            html += markup.section(title, text) + markup.chart(charts.curve_grid(own, drawn))
    return html


def _agent(variant: Variant) -> str:
    if agent := variant.checkpoint:
        html = markup.section(variant.name, f"{agent.caption}.")
        html += markup.table(scorecard.lineage_table(agent))
    else:
        html = markup.section("Random play", "Each action is as likely as any other.")
    if match := variant.match:
        episodes = max(2, _SCORED_EPISODES // max(1, len(match.game.stages)))
        html += markup.paragraph(f"On {match.game.id}: {scorecard.protocol(match, episodes)}")
        html += markup.table(scorecard.score_table(match, episodes))
    return html


def _stages(variant: Variant) -> str:
    def cell(stage: str) -> str:
        logged = [row for row in variant.runs[0].rows if f"stages/{stage}/flag_rate" in row]
        if not logged:
            return f"<td>{escape(stage)}"
        rate, distance = (logged[-1][f"stages/{stage}/{k}"] for k in ("flag_rate", "mean_distance"))
        shade = f'style="background: rgb(0 158 115 / {0.6 * rate:.2f})"'
        return f"<td {shade}>{escape(stage)} <b>{rate:.0%}</b> <small>{distance:,.0f}</small>"

    game = find_game(variant.config.env)
    if not (
        grid := game.stage_grid(dict.fromkeys(game.stage_of({"stage": s}) for s in game.stages))
    ):
        return ""
    text = "Flag rate and distance in the last training episodes that began at each stage's start."
    rows = "".join("<tr>" + "".join(map(cell, row)) for row in grid)
    title = f"The stages of {variant.name}"
    return markup.section(title, text) + f'<table class="stages">{rows}</table>'


def _maps(variant: Variant, colour: str) -> str:
    if not variant.surveys:
        return ""
    text = "Rooms behind pipes are not drawn."
    if agent := variant.checkpoint:
        text = f"The agent from step {agent.step:,}. {text}"
    if variant.surveys[0].match.player.meter:
        text += " The dots are the steps of its furthest episode; darker ones earned more bonus."
    html = markup.section(f"Where {variant.name} goes", text)
    for survey in variant.surveys:
        html += markup.paragraph(f"{game_title(survey.match.game.short_id)}: {survey.summary}.")
        html += markup.image(charts.encoded(charts.stage_map(survey, colour)), "Paths and deaths")
    return html


def _options(variant: Variant, arrays_path: Path) -> str:
    if not (variant.checkpoint and variant.config.has_options and variant.match):
        return ""
    from mario_a3c.reports.option_report import option_pictures

    if not (pictures := option_pictures(variant.checkpoint, arrays_path)):
        return ""
    text = f"The agent from step {variant.checkpoint.step:,}."
    if variant.config.algo == "eigenoption":
        text += f" Its successor features and eigenvectors are in {arrays_path.name}."
    images = "".join(markup.image(png, description) for description, png in pictures.items())
    return markup.section(f"The options of {variant.name}", text) + images

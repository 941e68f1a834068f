"""One figure for a slide: the variants as curves, and as paths on the stage."""

import math
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from mario_a3c.errors import InputError
from mario_a3c.games.families import find_game
from mario_a3c.playing.player import RandomPlayer
from mario_a3c.reports import charts, curves, path_charts, tasks
from mario_a3c.reports.history import START
from mario_a3c.reports.labels import varied_settings
from mario_a3c.reports.names import game_title, shortened
from mario_a3c.reports.runs import RANDOM_LABEL, Variant, by_task
from mario_a3c.reports.trails import Survey, survey

_MOST_CURVES = 3
_MOST_STRIPS = 7
_NARROWEST_STAGE = 1200  # pixels; a shorter one is not blown up to the full width
_LONGEST_STRIP_LABEL = 64  # characters; a longer one is set in smaller type

# The layout, in inches. Three curves over three strips of 1-1 come to about 16 by 9.
_WIDTH = 16.0
_MARGIN = 0.45
_INNER_WIDTH = _WIDTH - 2 * _MARGIN
_HEADER = 1.1
_LEGEND_LINE = 0.34
_CURVES = 2.85
_STRIP_TITLE = 0.45
_FOOTER = 0.52
_LEFT_OF_AXES = 0.9
_BELOW_AXES = 0.62
_ABOVE_AXES = 0.42

_REWARDS = {"game": "game reward", "flag": "reward only at the flag", "none": "no reward"}


class _Strip(NamedTuple):
    """One player's paths on one stage."""

    label: str
    colour: str
    survey: Survey


class _Slide:
    """A figure on which things are placed in inches from the top left corner."""

    def __init__(self, height: float) -> None:
        self.height = height
        self.figure = Figure(figsize=(_WIDTH, height))

    def at(self, left: float, top: float) -> tuple[float, float]:
        return left / _WIDTH, 1 - top / self.height

    def text(self, top: float, text: str, **style: Any) -> None:
        self.figure.text(*self.at(_MARGIN, top), text, **style)

    def legend(self, left: float, top: float, entries: list[Line2D], **style: Any) -> None:
        anchor = self.at(left, top)
        self.figure.legend(handles=entries, bbox_to_anchor=anchor, borderaxespad=0, **style)

    def axes(self, left: float, top: float, width: float, height: float) -> Any:
        corner = self.at(left, top + height)
        return self.figure.add_axes((*corner, width / _WIDTH, height / self.height))


def headline_curves(variants: list[Variant]) -> list[str]:
    """Return the metrics that the figure shows, if the variants are on one task."""
    return curves.charted(variants)[:_MOST_CURVES]


def has_figure(variants: list[Variant]) -> bool:
    return any(variant.runs or variant.surveys for variant in variants)


@charts.style(14)
def talk_figure(variants: list[Variant]) -> Figure:
    """Return the figure: a title, a row of curves, a strip of paths for each player, and a note.

    Runs on several tasks get a chart for each task instead.
    """
    if not has_figure(variants):
        raise InputError("there is nothing to draw: a figure needs a run, or an agent on a stage")
    if by_task(variants):
        return tasks.runs_figure(variants, _note(variants, []))
    colours = charts.palette(variants)
    names = headline_curves(variants)
    strips = _strips(colours)

    entries = charts.legend_entries(colours, names)
    columns = charts.legend_columns(entries, characters=125)
    curves_top = _HEADER + _LEGEND_LINE * math.ceil(len(entries) / columns)
    curves_height = _CURVES if strips else 1.6 * _CURVES
    strips_top = curves_top + curves_height if names else _HEADER
    stage_width = max([_NARROWEST_STAGE, *(strip.survey.picture.shape[1] for strip in strips)])
    strip_height = _INNER_WIDTH * len(strips[0].survey.picture) / stage_width if strips else 0
    slide = _Slide(strips_top + len(strips) * (_STRIP_TITLE + strip_height) + _FOOTER)

    slide.text(0.6, _title(variants), size=27, weight="bold")
    slide.text(0.97, _subtitle(variants), color=charts.GRAY)
    if names:
        slide.legend(_MARGIN, _HEADER, entries, loc="upper left", ncols=columns, borderpad=0.1)
        _draw_curves(slide, names, colours, curves_top, curves_height)
    for place, strip in enumerate(strips):
        top = strips_top + place * (_STRIP_TITLE + strip_height) + _STRIP_TITLE
        _draw_strip(slide.axes(_MARGIN, top, _INNER_WIDTH, strip_height), strip, stage_width)
    slide.text(slide.height - 0.19, _note(variants, strips), color=charts.GRAY, size=11)
    if strips:
        endings = path_charts.ending_entries()
        compact = {"ncols": 3, "fontsize": 11, "handletextpad": 0, "columnspacing": 0.8}
        slide.legend(_WIDTH - _MARGIN, slide.height - 0.08, endings, loc="lower right", **compact)
    return slide.figure


def _draw_curves(
    slide: _Slide, names: list[str], colours: charts.Palette, top: float, height: float
) -> None:
    cell = _INNER_WIDTH / len(names)
    for place, name in enumerate(names):
        axes = slide.axes(
            left=_MARGIN + place * cell + _LEFT_OF_AXES,
            top=top + _ABOVE_AXES,
            width=cell - _LEFT_OF_AXES - 0.1,
            height=height - _ABOVE_AXES - _BELOW_AXES,
        )
        charts.draw_curves(axes, name, colours, width=2.6)


def _draw_strip(axes: Any, strip: _Strip, stage_width: int) -> None:
    path_charts.draw_paths(axes, strip.survey, strip.colour)
    axes.set(xlim=(0, stage_width), xticks=[])
    size = 16 * _LONGEST_STRIP_LABEL / max(len(strip.label), _LONGEST_STRIP_LABEL)
    axes.set_title(strip.label, color=strip.colour, size=size, weight="bold")
    axes.set_title(strip.survey.summary, loc="right", size="medium")


def _strips(colours: charts.Palette) -> list[_Strip]:
    """Return each variant on its first stage. Random play follows the variants of each stage."""
    by_stage: dict[str, list[_Strip]] = {}
    for variant, colour in list(colours.items())[:_MOST_STRIPS]:
        if variant.surveys:
            first = variant.surveys[0]
            strip = _Strip(variant.label, colour, first)
            by_stage.setdefault(first.match.game.short_id, []).append(strip)
    strips = []
    for stage, own in by_stage.items():
        if not any(isinstance(strip.survey.match.player, RandomPlayer) for strip in own):
            match = own[0].survey.match
            random = survey(match._replace(player=RandomPlayer(match.player.spaces)))
            own.append(_Strip(RANDOM_LABEL, charts.GRAY, random))
        if _games(list(colours)) != {stage}:  # the subtitle does not name this stage
            title = shortened(game_title(stage), 30)
            own = [strip._replace(label=f"{title}: {strip.label}") for strip in own]
        strips += own
    return strips


def _games(variants: list[Variant]) -> set[str]:
    """Return the games that the runs trained on, and that the lone agents play."""
    games = set()
    for variant in variants:
        env = variant.env if variant.env and not variant.runs else variant.config.env
        games.add(find_game(env).short_id)
    return games


def _title(variants: list[Variant]) -> str:
    if not all(variant.runs for variant in variants):
        return "How they play" if len(variants) > 1 else "How it plays"
    if len(variants) == 1:
        return "How it learned"
    runs = [variant.runs[0] for variant in variants]
    varied = ["the start" if name == START else name for name in varied_settings(runs)]
    if 1 <= len(varied) <= 2:
        return f"What did {' and '.join(varied).replace('_', ' ')} change?"
    return "How the runs compare"


def _subtitle(variants: list[Variant]) -> str:
    """Say what they all have in common."""
    candidates = [{shortened(game_title(game), 60) for game in _games(variants)}]
    if all(variant.runs for variant in variants):
        runs = [variant.runs[0] for variant in variants]
        candidates += [
            {_REWARDS[run.config.reward] for run in runs},
            {run.recipe[START] if run.donor else "" for run in runs},
            {"with a teacher" if run.recipe["teacher"] else "" for run in runs},
            {_count_seeds(variant) for variant in variants},
        ]
    shared = [values.pop() for values in candidates if len(values) == 1]
    return "  ·  ".join(filter(None, shared))


def _count_seeds(variant: Variant) -> str:
    runs = len(variant.runs)
    seeds = len({run.config.seed for run in variant.runs})
    text = "one seed" if seeds == 1 else f"{seeds} seeds"
    return text if seeds == runs else f"{runs} runs of {text}"


def _note(variants: list[Variant], strips: list[_Strip]) -> str:
    has_seeds = any(len(variant.runs) > 1 for variant in variants)
    notes = []
    if any(variant.runs for variant in variants):
        spread = "; median and range of the runs" if has_seeds else ""
        notes.append(f"Curves: training episodes{spread}.")
    if strips:
        whose = "one run's agent" if has_seeds else "evaluation episodes"
        sticky = strips[0].survey.match.settings.sticky_frames
        notes.append(f"Paths: {whose}, with sticky frames of {sticky:g}.")
    if len(variants) > _MOST_STRIPS and strips:
        notes.append(f"The first {_MOST_STRIPS} are drawn.")
    return " ".join(notes)

"""One figure for a slide: the variants as curves, and as paths on the stage."""

import re
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from mario_a3c.errors import InputError
from mario_a3c.games.families import find_game
from mario_a3c.playing.player import RandomPlayer
from mario_a3c.reports import charts, curves
from mario_a3c.reports.runs import RANDOM_LABEL, Variant, varied_settings
from mario_a3c.reports.trails import Survey, survey

_MOST_CURVES, _MOST_STRIPS = 3, 7
_NARROWEST_STAGE = 1200  # pixels; a shorter one is not blown up to the full width

# In inches. Three curves over three strips of 1-1 come to about 16 by 9.
_WIDTH, _MARGIN = 16.0, 0.45
_HEADER, _LEGEND_LINE, _CURVES, _STRIP_TITLE, _FOOTER = 1.1, 0.34, 2.85, 0.45, 0.52
_AXIS_LEFT, _AXIS_BELOW, _AXIS_ABOVE = 0.9, 0.62, 0.42

_REWARDS = {"game": "game reward", "flag": "reward only at the flag", "none": "no reward"}


class _Strip(NamedTuple):
    label: str
    colour: str
    survey: Survey


def headline_curves(variants: list[Variant]) -> list[str]:
    return curves.charted(variants)[:_MOST_CURVES]


def has_figure(variants: list[Variant]) -> bool:
    return any(variant.runs or variant.surveys for variant in variants)


@charts.style(14)
def talk_figure(variants: list[Variant]) -> Figure:
    if not has_figure(variants):
        raise InputError("there is nothing to draw: a figure needs a run, or an agent on a stage")
    colours, names = charts.palette(variants), headline_curves(variants)
    strips, entries = _strips(colours), charts.legend_entries(colours, names)
    columns = charts.legend_columns(entries, 125) if names else 1
    legend_height = _LEGEND_LINE * -(-len(entries) // columns)
    stage_width = max([_NARROWEST_STAGE, *(strip.survey.picture.shape[1] for strip in strips)])
    inside = _WIDTH - 2 * _MARGIN
    strip_height = inside * len(strips[0].survey.picture) / stage_width if strips else 0
    curves_height = _CURVES if strips else 1.6 * _CURVES
    height = _HEADER + len(strips) * (_STRIP_TITLE + strip_height) + _FOOTER
    height += legend_height + curves_height if names else 0
    figure = Figure(figsize=(_WIDTH, height))

    def at(left: float, top: float) -> tuple[float, float]:
        return left / _WIDTH, 1 - top / height

    def add_axes(left: float, top: float, wide: float, tall: float) -> Any:
        return figure.add_axes((*at(left, top + tall), wide / _WIDTH, tall / height))

    figure.text(*at(_MARGIN, 0.6), _title(variants), size=27, weight="bold")
    figure.text(*at(_MARGIN, 0.97), _subtitle(variants), color=charts.GRAY)
    top = _HEADER
    if names:
        where: Any = {"loc": "upper left", "bbox_to_anchor": at(_MARGIN, top), "borderaxespad": 0}
        figure.legend(handles=entries, ncols=columns, borderpad=0.1, **where)
        top, cell = top + legend_height, inside / len(names)
        for place, name in enumerate(names):
            left, tall = _MARGIN + place * cell, curves_height - _AXIS_ABOVE - _AXIS_BELOW
            axes = add_axes(left + _AXIS_LEFT, top + _AXIS_ABOVE, cell - _AXIS_LEFT - 0.1, tall)
            charts.draw_curves(axes, name, colours, width=2.6)
        top += curves_height
    for label, colour, surveyed in strips:
        axes = add_axes(_MARGIN, top + _STRIP_TITLE, inside, strip_height)
        charts.draw_paths(axes, surveyed, colour)
        axes.set(xlim=(0, stage_width), xticks=[])
        axes.set_title(charts.shortened(label, 64), color=colour, size=16, weight="bold")
        axes.set_title(surveyed.summary, loc="right", size="medium")
        top += _STRIP_TITLE + strip_height
    note = _note(variants, strips)
    figure.text(*at(_MARGIN, height - 0.19), note, color=charts.GRAY, size=11)
    if strips:
        where = {"loc": "lower right", "bbox_to_anchor": at(_WIDTH - _MARGIN, height - 0.08)}
        where |= {"borderaxespad": 0, "handletextpad": 0, "columnspacing": 0.8}
        figure.legend(handles=charts.ending_entries(), ncols=3, fontsize=11, **where)
    return figure


def _strips(colours: charts.Palette) -> list[_Strip]:
    """Return each variant on its first stage, and after those of a stage, the random policy."""
    stages: dict[str, list[_Strip]] = {}
    for variant, colour in list(colours.items())[:_MOST_STRIPS]:
        for surveyed in variant.surveys[:1]:
            own = stages.setdefault(surveyed.match.game.short_id, [])
            own.append(_Strip(variant.label, colour, surveyed))
    strips = []
    for stage, own in stages.items():
        if not any(isinstance(strip.survey.match.player, RandomPlayer) for strip in own):
            match = own[0].survey.match
            random = survey(match._replace(player=RandomPlayer(match.player.spaces)))
            own.append(_Strip(RANDOM_LABEL, charts.GRAY, random))
        if {find_game(variant.config.env).short_id for variant in colours} != {stage}:
            own = [strip._replace(label=f"{game_title(stage)}: {strip.label}") for strip in own]
        strips += own
    return strips


def game_title(short_id: str) -> str:
    """A reader needs no digest after the name of a drawn stage."""
    return (
        f"World {short_id}" if re.fullmatch(r"\d-\d", short_id) else re.sub(r"@\w+", "", short_id)
    )


def _title(variants: list[Variant]) -> str:
    if not all(variant.runs for variant in variants):
        return "How they play" if len(variants) > 1 else "How it plays"
    varied = varied_settings([variant.config for variant in variants])
    if 1 <= len(varied) <= 2:
        return f"What did {' and '.join(varied).replace('_', ' ')} change?"
    return "How the runs compare" if varied else "How it learned"


def _subtitle(variants: list[Variant]) -> str:
    """Say what they all have in common."""
    games = {find_game(variant.config.env).short_id for variant in variants}
    facts = [charts.shortened(game_title(games.pop()), 60)] if len(games) == 1 else []
    if all(variant.runs for variant in variants):
        rewards = {_REWARDS[variant.config.reward] for variant in variants}
        seeds = {len(variant.runs) for variant in variants}
        facts += rewards if len(rewards) == 1 else []
        facts += ["one seed" if n == 1 else f"{n} seeds" for n in seeds if len(seeds) == 1]
    return "  ·  ".join(facts)


def _note(variants: list[Variant], strips: list[_Strip]) -> str:
    has_seeds = any(len(variant.runs) > 1 for variant in variants)
    notes = []
    if any(variant.runs for variant in variants):
        spread = "; median and range of the seeds" if has_seeds else ""
        notes.append(f"Curves: training episodes{spread}.")
    if strips:
        whose = "the first seed's agent" if has_seeds else "evaluation episodes"
        sticky = strips[0].survey.match.settings.sticky_frames
        notes.append(f"Paths: {whose}, with sticky frames of {sticky:g}.")
    if len(variants) > _MOST_STRIPS and strips:
        notes.append(f"The first {_MOST_STRIPS} are drawn.")
    return " ".join(notes)

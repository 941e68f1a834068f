"""What `compare` writes: every run's score as a table, the page, and its figure."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from mario_a3c import parts
from mario_a3c.games.families import find_game
from mario_a3c.games.spaces import Spaces
from mario_a3c.maths.statistics import mean_interval
from mario_a3c.playing.agent import Agent
from mario_a3c.playing.evaluation import score
from mario_a3c.playing.match import Match, prepare
from mario_a3c.playing.player import RandomPlayer
from mario_a3c.reports import markup, scorecard
from mario_a3c.reports.page import write_figure, write_page
from mario_a3c.reports.runs import RANDOM_LABEL, Run, read_variants
from mario_a3c.reports.scorecard import FIGURES
from mario_a3c.settings.config import Config
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.storage.outputs import check_output, keep_receipts_in
from mario_a3c.storage.spreadsheet import writing_rows

_OUTPUTS = ("report.html", "figure.png", "scores.csv")


class _Result(NamedTuple):
    label: str
    run: Run
    step: int  # of the checkpoint that was scored
    sticky_frames: float
    score: dict[str, Any]
    random: dict[str, Any]


def check_outputs(folder: Path) -> None:
    """Say before any training if one of the files cannot be written."""
    for name in _OUTPUTS:
        check_output(folder / name)
    if not any(folder.iterdir()):
        keep_receipts_in(folder)


def write_comparison(
    folder: Path, runs: Sequence[tuple[dict[str, Any], Path, Config]], episodes: int
) -> list[Path]:
    """Score the runs, each given after what sets it apart. Return the files that were written."""
    page, figure, table = paths = [folder / name for name in _OUTPUTS]
    own = {path: {kind: getattr(c, kind) for kind in parts.KINDS} for _, path, c in runs}
    variants = read_variants(own, lambda source: own[Path(source)])

    @functools.cache
    def random_score(settings: MarioSettings, spaces: Spaces) -> dict[str, Any]:
        return score(Match(RandomPlayer(spaces), find_game(settings.env), settings), episodes)

    results = {}
    for variant in variants:
        for run in variant.runs:
            assert run.checkpoint  # a finished run has one
            match = prepare(Agent(run.config, run.checkpoint))
            scores = score(match, episodes), random_score(match.settings, match.player.spaces)
            sticky = match.settings.sticky_frames
            results[run.path] = _Result(variant.label, run, run.checkpoint.step, sticky, *scores)
    _write_scores(table, [_row(varied, results[path]) for varied, path, _ in runs])
    write_page(page, variants, _scores_section(list(results.values())))
    write_figure(figure, variants)
    return paths


def _row(varied: dict[str, Any], result: _Result) -> dict[str, Any]:
    row = {"run": result.run.path.name, **varied, "scored_step": result.step}
    row["protocol"] = "sticky" if result.sticky_frames else "plain"
    row["episodes"] = result.score["episodes"]
    for key in filter(result.score.__contains__, FIGURES):
        row[key], row[f"random_{key}"] = result.score[key], result.random.get(key)
        if interval := result.score.get(f"{key}_ci95"):
            row[f"{key}_low"], row[f"{key}_high"] = interval
    return row


def _write_scores(path: Path, rows: list[dict[str, Any]]) -> None:
    with writing_rows(path, list(dict.fromkeys(name for row in rows for name in row))) as write:
        for row in rows:
            write(row)


def _across_seeds(results: list[_Result], keys: list[str]) -> list[str]:
    if len(results) == 1:
        return scorecard.score_cells(results[0].score, keys)
    seeds = {key: [r.score[key] for r in results if key in r.score] for key in keys}
    return [
        scorecard.with_interval(key, fmean(values), mean_interval(values)) if values else ""
        for key, values in seeds.items()
    ]


def _scores_section(results: list[_Result]) -> str:
    groups = defaultdict(list)
    for result in results:
        groups[result.label].append(result)
    keys = [key for key in FIGURES if any(key in result.score for result in results)]
    table = [["Variant", *(FIGURES[key][0] for key in keys)]]
    table += [[label, *_across_seeds(own, keys)] for label, own in groups.items()]
    randoms = {label: scorecard.score_cells(own[0].random, keys) for label, own in groups.items()}
    for whose, cells in scorecard.merged_alike(randoms):
        table.append([f"{RANDOM_LABEL}, {whose}" if whose else RANDOM_LABEL, *cells])
    text = f"Each run's best checkpoint played {results[0].score['episodes']} episodes"
    if sticky := max(result.sticky_frames for result in results):
        text += f", on Mario with sticky frames of {sticky:g}"
    seeds = dict.fromkeys(str(result.run.config.seed) for result in results)
    if len(seeds) == 1:
        text += ". There is one seed, so a 95% interval covers the luck of these episodes alone."
    else:
        text += (
            f". A figure is the mean over the seeds {', '.join(seeds)}, with a 95% bootstrap "
            "interval across them if they differ. With few seeds that is about their range."
        )
    return markup.section("Scores", f"{text} scores.csv has every run.") + markup.table(table)

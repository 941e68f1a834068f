"""What `compare` writes: every run's score as a table, the page, and its figure."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mario_a3c import parts
from mario_a3c.games.families import find_game
from mario_a3c.games.spaces import Spaces
from mario_a3c.playing.agent import Agent
from mario_a3c.playing.evaluation import score
from mario_a3c.playing.match import Match, prepare
from mario_a3c.playing.player import RandomPlayer
from mario_a3c.reports import markup, scorecard, tasks
from mario_a3c.reports.history import Run
from mario_a3c.reports.page import write_figure, write_page
from mario_a3c.reports.runs import RANDOM_LABEL, Variant, by_task, read_variants
from mario_a3c.reports.scorecard import FIGURES
from mario_a3c.settings.config import Config
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.storage.outputs import check_output, keep_receipts_in
from mario_a3c.storage.spreadsheet import writing_rows
from mario_a3c.terminal import printable

_OUTPUTS = ("report.html", "figure.png", "scores.csv")


class _Result(NamedTuple):
    """One run's score, and random play's on the same game."""

    run: Run
    step: int  # of the checkpoint that was scored
    score: dict[str, Any]
    random: dict[str, Any]


def check_outputs(folder: Path, names: Sequence[str] = _OUTPUTS) -> None:
    """Say before any training if one of the folder's files cannot be written."""
    for name in names:
        check_output(folder / name)
    if not any(folder.iterdir()):
        keep_receipts_in(folder)


def write_comparison(
    folder: Path, runs: Sequence[tuple[dict[str, Any], Path, Config]], episodes: int
) -> list[Path]:
    """Score the runs, and return the files that were written.

    Each run is given as its values of the varied settings, its directory, and its config.
    """
    own_parts = {
        path: {kind: getattr(config, kind) for kind in parts.KINDS} for _, path, config in runs
    }
    variants = read_variants(own_parts, lambda source: own_parts[Path(source)])

    @functools.cache
    def random_score(settings: MarioSettings, spaces: Spaces) -> dict[str, Any]:
        return score(Match(RandomPlayer(spaces), find_game(settings.env), settings), episodes)

    results = {}
    for variant in variants:
        for run in variant.runs:
            assert run.checkpoint  # a finished run has one
            match = prepare(Agent(run.config, run.checkpoint))
            own = score(match, episodes)
            random = random_score(match.settings, match.player.spaces)
            results[run.path] = _Result(run, run.checkpoint.step, own, random)
    page, figure, table = (folder / name for name in _OUTPUTS)
    _write_scores(table, [_csv_row(varied, results[path]) for varied, path, _ in runs])
    write_page(page, variants, _scores_section(variants, results))
    write_figure(figure, variants)
    return [page, figure, table]


def _csv_row(varied: dict[str, Any], result: _Result) -> dict[str, Any]:
    row = {"run": printable(result.run.path.name), **varied, "scored_step": result.step}
    row["protocol"] = "sticky" if result.score["sticky_frames"] else "plain"
    row["episodes"] = result.score["episodes"]
    for key in FIGURES:
        if key in result.score:
            row[key] = result.score[key]
            row[f"random_{key}"] = result.random.get(key)
        if f"{key}_ci95" in result.score:
            row[f"{key}_low"], row[f"{key}_high"] = result.score[f"{key}_ci95"] or (None, None)
    return row


def _write_scores(path: Path, rows: list[dict[str, Any]]) -> None:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    with writing_rows(path, columns) as write:
        for row in rows:
            write(row)


def _scores_section(variants: list[Variant], results: dict[Path, _Result]) -> str:
    """With one run a variant, brackets hold 95% intervals. With more, they hold only ranges."""
    has_seeds = len(variants) < len(results)

    def cell(key: str, scores: Sequence[Mapping[str, Any]]) -> str:
        if has_seeds:
            return scorecard.mean_and_range(key, scores)
        return scorecard.score_cells(scores[0], [key])[0]

    scores = {variant: [results[run.path].score for run in variant.runs] for variant in variants}
    random = {variant: results[variant.runs[0].path].random for variant in variants}
    html = markup.section("Scores", _explain_scores(list(results.values()), has_seeds))
    if by_task(variants):
        return html + tasks.figures_table(scores, random, cell)

    keys = [key for key in FIGURES if any(key in result.score for result in results.values())]
    table = [["Variant", *(FIGURES[key][0] for key in keys)]]
    for variant in variants:
        table.append([variant.label, *(cell(key, scores[variant]) for key in keys)])
    random_rows = {each.label: [cell(key, [random[each]]) for key in keys] for each in variants}
    for whose, row in scorecard.merged_alike(random_rows):
        table.append([f"{RANDOM_LABEL}, {whose}" if whose else RANDOM_LABEL, *row])
    return html + markup.table(table)


def _explain_scores(results: list[_Result], has_seeds: bool) -> str:
    text = f"Each run's best checkpoint played {results[0].score['episodes']} episodes"
    sticky = max(result.score["sticky_frames"] for result in results)
    if sticky:
        text += f", on Mario with sticky frames of {sticky:g}"
    if not has_seeds:
        return (
            f"{text}. Each variant has one seed, so a 95% interval leaves out the luck of "
            "training. scores.csv has every run."
        )
    seeds = ", ".join(dict.fromkeys(str(result.run.config.seed) for result in results))
    return (
        f"{text}. A figure is the mean over the seeds {seeds}, with the range across them if they "
        "differ. A range is not a confidence interval: another seed falls outside the range of "
        "three half of the time. scores.csv has every run."
    )

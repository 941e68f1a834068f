"""A comparison's scores, as a spreadsheet and as the head of its report."""

from collections import defaultdict
from html import escape
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from mario_a3c.maths.statistics import mean_interval
from mario_a3c.reports.scorecard import FIGURES
from mario_a3c.reports.sections import html_table
from mario_a3c.storage.spreadsheet import writing_rows


class Result(NamedTuple):
    label: str
    variant: dict[str, Any]  # with its seed
    run: Path
    step: int  # of the checkpoint that was scored
    is_sticky: bool
    score: dict[str, Any]
    random: dict[str, Any]


def _row(result: Result) -> dict[str, Any]:
    row = {"run": result.run.name, **result.variant, "scored_step": result.step}
    row |= {"protocol": "sticky" if result.is_sticky else "plain"}
    row |= {"episodes": result.score["episodes"]}
    for key in FIGURES.keys() & result.score.keys():
        low, high = result.score[f"{key}_ci95"]
        row |= {key: result.score[key], f"{key}_low": low, f"{key}_high": high}
        row[f"random_{key}"] = result.random[key]
    return row


def write_scores(path: Path, results: list[Result]) -> None:
    rows = [_row(result) for result in results]
    first = ["run", *results[0].variant, "scored_step", "protocol", "episodes"]
    with writing_rows(path, first + sorted(set().union(*rows) - set(first))) as write:
        for row in rows:
            write(row)


def _across_seeds(results: list[Result], key: str) -> list[str]:
    if key not in results[0].score:
        return ["", ""]
    style, values = FIGURES[key][1], [result.score[key] for result in results]
    low, high = mean_interval(values)
    spread = f" ({low:{style}} to {high:{style}})" * (len(values) > 1)
    return [f"{fmean(values):{style}}{spread}", f"{results[0].random[key]:{style}}"]


def scores_section(results: list[Result]) -> str:
    groups = defaultdict(list)
    for result in results:
        groups[result.label or "all runs"].append(result)
    keys = [key for key in FIGURES if any(key in result.score for result in results)]
    table = [["Variant", *(title for key in keys for title in (FIGURES[key][0], "Random"))]]
    table += [
        [name, *(cell for key in keys for cell in _across_seeds(own, key))]
        for name, own in groups.items()
    ]
    seeds = ", ".join(dict.fromkeys(str(result.variant["seed"]) for result in results))
    sticky = " Mario is scored by the sticky protocol." * any(r.is_sticky for r in results)
    return f"""<h2>Scores</h2>
<p>Each run's best checkpoint played {results[0].score["episodes"]} episodes.{sticky} A figure is
the mean over the seeds {escape(seeds)}, with a 95% bootstrap interval across them. With few seeds
that is little more than their range. scores.csv has every run.</p>
{html_table(table)}<h2>Training</h2>"""

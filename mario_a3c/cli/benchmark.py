"""Score a curiosity bonus on five fixed tasks, among the built-in ones."""

import argparse
import contextlib
import json
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from mario_a3c.errors import InputError
from mario_a3c.settings.fields import parse_path
from mario_a3c.settings.table import parse_setting
from mario_a3c.terminal import printable
from mario_a3c.training.signals import Stopped, exit_at_once, on_signals

if TYPE_CHECKING:
    from mario_a3c.benchmark.results import Result
    from mario_a3c.benchmark.tasks import Size


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--curiosity",
        default="icm",
        metavar="NAME",
        help="a built-in bonus or your own module:Class, or several with commas (default: icm)",
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="DIR", help="resumes if it holds the runs"
    )
    parser.add_argument(
        "--quick",
        action="store_true",
        help="one seed and short runs: about 5 minutes a bonus on two cores, and not 90",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(options: argparse.Namespace) -> None:
    names = bonus_names(options.curiosity)
    folder = parse_path("the output", options.output)
    # With --json, stdout must hold the result alone.
    progress = sys.stderr if options.json else sys.stdout
    with on_signals(exit_at_once), contextlib.redirect_stdout(progress):
        from mario_a3c.benchmark import page, summary, tasks
        from mario_a3c.benchmark.results import shipped_results
        from mario_a3c.benchmark.running import BonusBenchmark
        from mario_a3c.reports.comparison import check_outputs

        size = tasks.QUICK if options.quick else tasks.FULL
        benchmarks = [BonusBenchmark(name, size, folder, _say) for name in names]
        check_outputs(folder, page.OUTPUTS)
        for note in summary.missing_notes(size):
            _say(note)
        try:
            own = [benchmark.run() for benchmark in benchmarks]
        except Stopped:
            _say("Saved. The same command goes on.")
            raise
        shipped = shipped_results(size)
        written = page.write_report(folder, size, own, shipped)
        everyone = [*own, *shipped]
        for result in own:
            _print_result(size, result, everyone)
        print()
        for result in shipped:
            _say(f"{result.label} scores {page.overall_cell(result)}.")
        for note in summary.notes(size, shipped):
            _say(note)
        _say(f"Wrote {', '.join(map(str, written))}")
    if options.json:
        first, *others = (summary.summarize(result, everyone) for result in own)
        print(json.dumps(first | {"others": others}))


def bonus_names(text: str) -> list[str]:
    """Part the names at commas, but not at those in arguments such as `mine:Idea(a=1, b=2)`."""
    pieces: list[str] = []
    for piece in text.split(","):
        if pieces and pieces[-1].count("(") > pieces[-1].count(")"):
            pieces[-1] += f",{piece}"
        else:
            pieces.append(piece)
    names = [parse_setting("curiosity", piece.strip()) for piece in pieces]
    if "none" in names:
        raise InputError(
            "three of the tasks have no reward, so with curiosity none there is nothing to learn "
            "from; random play is the score 0"
        )
    if len(set(names)) < len(names):
        raise InputError(f"curiosity needs names that differ from each other, not {text!r}")
    return names


def _say(line: str) -> None:
    print(printable(line), flush=True)


def _print_result(size: "Size", result: "Result", everyone: Sequence["Result"]) -> None:
    from mario_a3c.benchmark import page, summary

    picks = f"{result.weight_factor.picked:g} times each task's weight"
    if result.boredom.picked is not None:
        picks = f"boredom {result.boredom.picked:g} and {picks}"
    print()
    _say(f"{result.label}, with {picks}. Random play is 0, and solved is 1.")
    for task in size.tasks:
        is_run = task.name in result.tasks
        _say(
            f"  {task.title:24}{page.score_cell(result.tasks[task.name]) if is_run else 'not run'}"
        )
    _say(f"  {'Overall score':24}{page.overall_cell(result)}")
    for label, chance in summary.chances(result, everyone).items():
        _say(f"  It beats {label} with a probability of {chance:.2f}.")

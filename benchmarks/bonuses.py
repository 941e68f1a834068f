"""Takes built-in bonuses through the benchmark, and writes the results that ship in the package.

It can be stopped at any time, and resumes. After a change to a bonus, delete its runs first.
"""

import argparse
import dataclasses
import functools
from collections.abc import Sequence
from pathlib import Path

import harness

from mario_a3c.benchmark import results, summary, tasks
from mario_a3c.benchmark.page import overall_cell
from mario_a3c.benchmark.running import BonusBenchmark
from mario_a3c.settings.groups.curiosity import BUILT_IN
from mario_a3c.storage.atomic import write_whole


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=BUILT_IN, metavar="NAME")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("-o", "--output", type=Path, default="runs/bonuses", help="for the runs")
    options = parser.parse_args(arguments)
    size = tasks.QUICK if options.quick else tasks.FULL
    for note in summary.missing_notes(size):
        parser.error(note)
    say = functools.partial(print, flush=True)
    for name in options.names:
        result = BonusBenchmark(name, size, options.output, say).run()
        path = results.shipped_path(name, size)
        path.parent.mkdir(exist_ok=True)
        write_whole(path, dataclasses.replace(result, machine=harness.machine()).as_json())
        say(f"{name} scores {overall_cell(result)}. Wrote {path}")


if __name__ == "__main__":
    main()

"""Write one offline HTML page about one run or several."""

import argparse
import os
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a run directory")
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="an .html file")
    parser.add_argument(
        "--env",
        action="append",
        default=[],
        metavar="module:Id",
        help="import a run's own environment, so that the random policy can play it",
    )


def run(options: argparse.Namespace) -> None:
    from mario_a3c.games.registry import import_named_module
    from mario_a3c.reports.page import write_report

    for env in options.env:
        import_named_module(env)
    *runs, output = (Path(os.path.expanduser(name)) for name in (*options.runs, options.output))
    write_report(runs, output)
    print(f"Wrote {options.output}")

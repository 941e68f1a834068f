"""Write one offline HTML page about runs or agents."""

import argparse

from mario_a3c import parts
from mario_a3c.cli.shared import add_part_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs",
        nargs="+",
        metavar="RUN",
        help="a run, a folder of runs, or any agent",
    )
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="an .html file")
    parser.add_argument(
        "--env",
        action="append",
        default=[],
        metavar="module:Id",
        help="import a run's own environment, so that the random policy can play it",
    )
    add_part_arguments(parser)


def run(options: argparse.Namespace) -> None:
    from mario_a3c.games.registry import import_named_module
    from mario_a3c.reports.page import report

    for env in options.env:
        import_named_module(env)
    parts.trust(**{kind: getattr(options, kind) for kind in parts.KINDS})
    report(options.runs, options.output)
    print(f"Wrote {options.output}")

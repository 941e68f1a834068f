"""Write an offline page about runs or agents, or its figure, or its curves."""

import argparse

from mario_a3c import parts
from mario_a3c.cli.shared import add_part_arguments
from mario_a3c.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs",
        nargs="+",
        metavar="RUN",
        help="a run, a folder of runs, any agent, or `random`",
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="the page as .html, or its figure as .png or .svg"
    )
    parser.add_argument("--csv", metavar="FILE", help="write the runs' curves as a table")
    parser.add_argument(
        "--env",
        action="append",
        default=[],
        help="the stage or game to play and draw (default: each agent's own); or a run's own "
        "module:Id, which is imported, and may be given once for each run",
    )
    add_part_arguments(parser)


def run(options: argparse.Namespace) -> None:
    from mario_a3c.reports.page import report

    own_parts = {kind: getattr(options, kind) for kind in parts.KINDS}
    report(options.runs, options.output, csv=options.csv, env=options.env, **own_parts)
    written = [printable(name) for name in (options.output, options.csv) if name]
    print(f"Wrote {' and '.join(written)}")

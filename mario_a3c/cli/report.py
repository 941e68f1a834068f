"""Write one offline HTML page about one run or several."""

import argparse
import os
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a run directory")
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="an .html file")


def run(options: argparse.Namespace) -> None:
    from mario_a3c.playback.report import write_report

    *runs, output = (Path(os.path.expanduser(name)) for name in (*options.runs, options.output))
    write_report(runs, output)
    print(f"Wrote {options.output}")

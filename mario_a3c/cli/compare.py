"""Train variants on several seeds, score them alike, and write one report."""

import argparse
import functools

from mario_a3c.cli.train import add_training_arguments, preset_and_file, typed_settings
from mario_a3c.errors import InputError
from mario_a3c.settings.fields import parse_path
from mario_a3c.terminal import flag
from mario_a3c.training.signals import Stopped, exit_at_once, on_signals
from mario_a3c.training.variants import variants


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s --vary KEY=A,B -o DIR [SETTING ...]"
    parser.add_argument(
        "--vary",
        action="append",
        default=[],
        metavar="KEY=A,B",
        help="a setting or `preset`, and its values; give it again for every combination",
    )
    parser.add_argument("--seeds", metavar="0,1,2", help="(default: 0,1,2, or else --seed)")
    parser.add_argument("--episodes", metavar="N", default=100, help="to score (default: 100)")
    parser.add_argument(
        "-o", "--output", required=True, metavar="DIR", help="resumes if it holds the runs"
    )
    add_training_arguments(parser)


def run(options: argparse.Namespace) -> None:
    flags = typed_settings(options)
    folder = parse_path("the output", options.output)
    seeds = options.seeds
    if seeds is None:
        seeds = str(flags.pop("seed", "0,1,2"))
    runs = variants(options.vary, seeds)
    for name in runs[0]:
        if name in flags or (name == "preset" and options.preset is not None):
            raise InputError(f"{name} is varied, so leave out {flag(name)}")
    with on_signals(exit_at_once):
        from mario_a3c.playing.match import parse_episodes
        from mario_a3c.training.comparison import Comparison

        request = preset_and_file(options)
        episodes = parse_episodes(options.episodes)
        comparison = Comparison(folder, request, flags, options.load, options.ray_address, episodes)
        try:
            written = comparison.run(runs, options.render, functools.partial(print, flush=True))
        except Stopped:
            print("Saved. The same command goes on.")
            raise
    print(f"Wrote {', '.join(map(str, written))}")

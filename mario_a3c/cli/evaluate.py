"""Score an agent."""

import argparse
import contextlib
import json
import sys

from mario_a3c.cli.shared import add_agent_arguments
from mario_a3c.config import parse_setting

_LINES = {
    "mean_return": ("mean return", ".1f"),
    "mean_distance": ("mean distance", ".0f"),
    "flag_rate": ("flag rate", ".0%"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent_arguments(parser, episodes=100)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(options: argparse.Namespace) -> None:
    from rich.console import Console
    from rich.progress import track

    from mario_a3c.playback.agent import prepare
    from mario_a3c.playback.evaluation import parse_episodes, play_protocol, summarize

    count, seed = parse_episodes(options.episodes), parse_setting("seed", options.seed)
    with contextlib.redirect_stdout(sys.stderr):  # whatever an environment prints is not our answer
        brain, config = prepare(options.agent, options.env, options.emulator, options.sticky)
        episodes = track(
            play_protocol(brain, config, count, seed, options.greedy),
            "Playing",
            total=count,
            console=Console(stderr=True),
            transient=True,
            disable=options.json or not sys.stderr.isatty(),
        )
        summary = summarize(config.env, list(episodes))
    if options.json:
        print(json.dumps(summary))
        return
    emulator = f" on {config.emulator}" if "flag_rate" in summary else ""
    print(f"{config.env}, {count} episodes{emulator}, with 95% intervals")
    for key, (label, style) in _LINES.items():
        if key in summary:
            low, high = summary[f"{key}_ci95"]
            print(f"{label:14}{summary[key]:>7{style}}  ({low:{style}} to {high:{style}})")

"""Score an agent."""

import argparse
import contextlib
import json
import sys
from typing import Any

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

    from mario_a3c.games.mario.stages import parse_levels
    from mario_a3c.playing.agent import prepare
    from mario_a3c.playing.evaluation import parse_episodes, play_protocol, score

    count, seed = parse_episodes(options.episodes), parse_setting("seed", options.seed)
    with contextlib.redirect_stdout(sys.stderr):  # whatever an environment prints is not our answer
        brain, config = prepare(options.agent, options.env, options.emulator, options.sticky)
        episodes = track(
            play_protocol(brain, config, count, seed, options.greedy),
            "Playing",
            total=count * max(1, len(parse_levels(config.env))),
            console=Console(stderr=True),
            transient=True,
            disable=options.json or not sys.stderr.isatty(),
        )
        summary = score(brain, config.env, list(episodes))
    if options.json:
        print(json.dumps(summary))
        return
    emulator = f" on {config.emulator}" if "flag_rate" in summary else ""
    print(f"{config.env}, {summary['episodes']} episodes{emulator}, with 95% intervals")
    for key, (label, style) in _LINES.items():
        if key in summary:
            low, high = summary[f"{key}_ci95"]
            print(f"{label:14}{summary[key]:>7{style}}  ({low:{style}} to {high:{style}})")
    if "stages" in summary:
        _print_stages(summary["stages"], count)


def _print_stages(stages: dict[str, dict[str, Any]], episodes: int) -> None:
    from mario_a3c.games.mario.stages import stage_grid

    borrowed = {
        name: own["agent"] for name, own in stages.items() if own.get("agent", name) != name
    }
    print(f"\nFlag rate, in {episodes} episodes a stage")
    for row in stage_grid(stages):
        cells = (
            f"{name} {stages[name]['flag_rate']:>4.0%}{'*' * (name in borrowed)}" if name else ""
            for name in row
        )
        print("".join(f"{cell:13}" for cell in cells).rstrip())
    if borrowed:
        print(f"* no agent ships for this stage, so {min(borrowed.values())}'s played it")

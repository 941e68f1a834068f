"""Score an agent."""

import argparse
import contextlib
import json
import sys
from collections.abc import Iterator
from typing import Any

from mario_a3c.cli.shared import add_agent_arguments, play_options
from mario_a3c.settings.fields import parse_path
from mario_a3c.settings.groups.mario import describe_protocol

_LINES = {
    "mean_return": ("mean return", ".1f"),
    "mean_distance": ("mean distance", ".0f"),
    "flag_rate": ("flag rate", ".0%"),
    "solved_rate": ("solved", ".0%"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent_arguments(parser, episodes=100)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--trace", metavar="FILE.csv", help="also write a row for each step")


def run(options: argparse.Namespace) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from mario_a3c.playing.evaluation import by_stage, play_stages, score
    from mario_a3c.playing.match import parse_episodes, prepare
    from mario_a3c.playing.traces import tracing

    count = parse_episodes(options.episodes)
    bar = Progress(console=Console(stderr=True), transient=True)
    # Whatever an environment prints is not our answer.
    with contextlib.redirect_stdout(sys.stderr), contextlib.ExitStack() as stack:
        match = prepare(options.agent, **play_options(options))
        play_all: Any = play_stages
        if options.trace is not None:
            play_all = stack.enter_context(tracing(parse_path("the trace", options.trace)))
        if sys.stderr.isatty() and not options.json:
            stack.enter_context(bar)
        task = bar.add_task("Playing", total=count * len(by_stage(match)))

        def play_and_show(*arguments: Any) -> Iterator[Any]:
            for episode in play_all(*arguments):
                bar.advance(task)
                yield episode

        summary = score(match, count, play_and_show)
    if options.json:
        print(json.dumps(summary))
        return
    protocol = f" on {match.settings.emulator}, {describe_protocol(match.settings.sticky_frames)}"
    protocol = protocol if match.game.has_buttons else ""
    print(f"{match.game.id}, {summary['episodes']} episodes{protocol}, with 95% intervals")
    for key, (label, style) in _LINES.items():
        if key in summary:
            if key == "flag_rate" and match.game.is_whole_game:
                label = "finished" if match.lives else "cleared 1-1"
            low, high = summary[f"{key}_ci95"]
            print(f"{label:14}{summary[key]:>7{style}}  ({low:{style}} to {high:{style}})")
    if "coverage" in summary:
        print(f"{'coverage':14}{summary['coverage']:>7g}")
    if "stages" in summary:
        _print_stages(summary["env"], summary["stages"], count)
    if "games" in summary:
        _print_games(summary["games"])


def _print_games(games: list[dict[str, Any]]) -> None:
    print("\nGame  Stages cleared  Deaths  Ending")
    for number, game in enumerate(games, 1):
        ending = "finished" if game["finished"] else f"out of lives in {game['stage']}"
        if game["warped"]:
            ending += ", after a warp"
        print(f"{number:4}{game['stages_cleared']:16}{game['deaths']:8}  {ending}")


def _print_stages(env: str, stages: dict[str, dict[str, Any]], episodes: int) -> None:
    from mario_a3c.games.families import find_game

    print(f"\nFlag rate, in {episodes} episodes a stage")
    for row in find_game(env).stage_grid(stages):
        cells = (f"{name} {stages[name]['flag_rate']:>4.0%}" if name else "" for name in row)
        print("".join(f"{cell:11}  " for cell in cells).rstrip())

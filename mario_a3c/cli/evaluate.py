"""Score an agent."""

import argparse
import contextlib
import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from mario_a3c.cli.shared import add_agent_arguments, play_options, say_rules
from mario_a3c.settings.fields import parse_path
from mario_a3c.settings.groups.mario import describe_protocol

if TYPE_CHECKING:
    from mario_a3c.playing.match import Match

# Each figure's label and number format.
_LINES = {
    "mean_return": ("mean return", ".1f"),
    "mean_distance": ("mean distance", ".0f"),
    "mean_places": ("mean places", ".0f"),
    "flag_rate": ("flag rate", ".0%"),
    "solved_rate": ("solved", ".0%"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent_arguments(parser, episodes=100)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--trace", metavar="FILE.csv", help="also write a row for each step")


def run(options: argparse.Namespace) -> None:
    from mario_a3c.playing.evaluation import play_stages
    from mario_a3c.playing.match import parse_episodes, prepare
    from mario_a3c.playing.traces import tracing
    from mario_a3c.storage.outputs import check_output

    episodes = parse_episodes(options.episodes)
    trace = None
    if options.trace is not None:
        trace = parse_path("the trace", options.trace)
        check_output(trace, inputs=[options.agent, options.env])
    # An environment may print, and stdout must hold the score alone.
    with contextlib.redirect_stdout(sys.stderr):
        match = prepare(options.agent, **play_options(options))
        say_rules(match.game)
        with tracing(trace) if trace else contextlib.nullcontext(play_stages) as play_all:
            show_bar = sys.stderr.isatty() and not options.json
            summary = _score_with_progress(match, episodes, play_all, show_bar)
    if options.json:
        print(json.dumps(summary))
        return
    _print_figures(match, summary)
    if "stages" in summary:
        _print_stages(match, summary["stages"], episodes)
    if "games" in summary:
        _print_games(summary["games"])


def _score_with_progress(
    match: "Match", episodes: int, play_all: Any, show_bar: bool
) -> dict[str, Any]:
    from rich.console import Console
    from rich.progress import Progress

    from mario_a3c.playing.evaluation import by_stage, score

    bar = Progress(console=Console(stderr=True), transient=True)
    task = bar.add_task("Playing", total=episodes * len(by_stage(match)))

    def play_and_count(*arguments: Any) -> Iterator[Any]:
        for episode in play_all(*arguments):
            bar.advance(task)
            yield episode

    with bar if show_bar else contextlib.nullcontext():
        return score(match, episodes, play_and_count)


def _print_figures(match: "Match", summary: dict[str, Any]) -> None:
    heading = f"{match.game.id}, {summary['episodes']} episodes"
    if match.game.has_buttons:
        protocol = describe_protocol(match.settings.sticky_frames)
        heading += f" on {match.settings.emulator}, {protocol}"
    heading += ", with 95% intervals"
    if "stages" in summary:
        heading += " for stages like these"
    print(heading)
    for key, (label, style) in _LINES.items():
        if key not in summary:
            continue
        if key == "flag_rate" and match.game.is_whole_game:
            label = "finished" if match.lives else "cleared 1-1"
        spread = "no interval, as the episodes show no spread"
        if summary[f"{key}_ci95"]:
            low, high = summary[f"{key}_ci95"]
            spread = f"{low:{style}} to {high:{style}}"
        print(f"{label:14}{summary[key]:>7{style}}  ({spread})")
    if "coverage" in summary:
        print(f"{'coverage':14}{summary['coverage']:>7g}")
    if "random_coverage" in summary:
        places = summary["random_mean_places"]
        print(f"Random play has mean places {places:.0f}, coverage {summary['random_coverage']:g}")


def _print_stages(match: "Match", stages: dict[str, dict[str, Any]], episodes: int) -> None:
    print(f"\nFlag rate, in {episodes} episodes a stage")
    for row in match.game.stage_grid(stages):
        cells = (f"{name} {stages[name]['flag_rate']:>4.0%}" if name else "" for name in row)
        print("".join(f"{cell:11}  " for cell in cells).rstrip())


def _print_games(games: list[dict[str, Any]]) -> None:
    print("\nGame  Stages cleared  Deaths  Ending")
    for number, game in enumerate(games, 1):
        ending = "finished" if game["finished"] else f"out of lives in {game['stage']}"
        if game["warped"]:
            ending += ", after a warp"
        print(f"{number:4}{game['stages_cleared']:16}{game['deaths']:8}  {ending}")

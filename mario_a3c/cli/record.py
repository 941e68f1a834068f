"""Write a video or a picture of an agent. Needs no display."""

import argparse
import itertools
from collections import Counter
from statistics import fmean
from typing import Any

from mario_a3c import parts
from mario_a3c.cli.shared import add_agent_arguments, describe_episode, play_options, say_rules
from mario_a3c.settings.groups.mario import describe_protocol
from mario_a3c.terminal import flag, printable

_FILM_OPTIONS = (
    *("episodes", "panel", "size", "title", "mute", "at", "best_of", "speed", "saliency"),
    *("tour", "learning", "versus", "race", "crowd", "journey"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent_arguments(parser, episodes=1)

    add = parser.add_argument_group("the film").add_argument
    add("-o", "--output", required=True, metavar="FILE", help=".mp4, .gif, or .png for one moment")
    add(
        "--size",
        metavar="SIZE",
        help="a height from 240p to 1080p, or any WIDTHxHEIGHT (default: twice the game's pixels)",
    )
    add("--title", metavar="TEXT", help="a caption above the game")
    add("--mute", action="store_true", help="leave the sound out")
    add("--at", metavar="SECONDS", help="the moment that a .png shows (default: the last)")
    add(
        "--panel",
        action=argparse.BooleanOptionalAction,
        help="show what the agent sees, chooses and is paid (default: if it plays alone)",
    )
    add("--best-of", metavar="N", help="film the best of so many episodes")
    add("--speed", metavar="X", default=1, help="from 0.1 to 16 (default: 1)")
    add(
        "--saliency",
        nargs="?",
        const="action",
        metavar="{action,curiosity}",
        help="mark what moved the action, or what surprised the agent",
    )
    add("--tour", action="store_true", help="film each stage of --env in turn")
    add("--crowd", metavar="N", help="film up to 1,000 episodes at once, on the stage's map")
    add(
        "--journey",
        action="store_true",
        help="film a run's way to its furthest place; or save it, with -o FILE.route",
    )
    add("--learning", action="store_true", help="film a run at several of its ages")

    # These replace the usual flags for own parts, which take one part each.
    several = parser.add_argument_group(
        "more players", "Each of these may be repeated.", conflict_handler="resolve"
    )
    add = several.add_argument
    add("--versus", action="append", metavar="AGENT", help="another agent, a route or `random`")
    add("--race", action="append", metavar="AGENT", help="the ghost of an agent or a route")
    for kind in parts.KINDS:
        meaning = f"your own {kind.replace('_', ' ')}, for the agents that were trained with it"
        add(flag(kind), action="append", metavar="module:name", help=meaning)


def run(options: argparse.Namespace) -> None:
    from mario_a3c.games.families import find_game
    from mario_a3c.viewing.recording import record

    film = {name: getattr(options, name) for name in _FILM_OPTIONS}
    episodes = record(options.agent, options.output, **film, **play_options(options))
    if options.env:
        say_rules(find_game(options.env.strip()))
    if options.crowd:
        _print_crowds(episodes)
    else:
        _print_episodes(episodes)
    best = f", the best of {options.best_of} episodes" if options.best_of else ""
    print(f"Wrote {options.output}{best}")


def print_episode(number: int, episode: dict[str, Any]) -> None:
    text = describe_episode(number, episode)
    if "agent" in episode:
        text = f"{episode['agent']}: {text}"
    if "sticky_frames" in episode:
        helped = "; you played part, with no slips" if "helped" in episode else ""
        text += f" ({describe_protocol(episode['sticky_frames'])}{helped})"
    if "verdict" in episode:
        text += f"\n{episode['verdict']}"
    print(text, flush=True)


def _player_of(episode: dict[str, Any]) -> tuple[str | None, int | None]:
    return episode.get("agent"), episode.get("age")


def _print_episodes(episodes: list[dict[str, Any]]) -> None:
    counts = Counter[tuple[str | None, int | None]]()
    for episode in episodes:
        counts[_player_of(episode)] += 1
        print_episode(counts[_player_of(episode)], episode)


def _print_crowds(episodes: list[dict[str, Any]]) -> None:
    """Print a line for each crowd, and not for each of its episodes."""
    crowds = itertools.groupby(episodes, lambda episode: (*_player_of(episode), episode["stage"]))
    for (agent, age, stage), members in crowds:
        crowd = list(members)
        clears = sum(episode["flag"] for episode in crowd)
        distance = fmean(episode["distance"] for episode in crowd)
        protocol = describe_protocol(crowd[0]["sticky_frames"])
        text = f"{clears} of {len(crowd)} cleared {printable(stage)}"
        if age is not None:
            text = f"After {age:,} steps of training: {text}"
        if agent is not None:
            text = f"{agent}: {text}"
        print(f"{text}, mean distance {distance:.0f} ({protocol})")

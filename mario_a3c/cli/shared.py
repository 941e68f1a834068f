"""The arguments and output that several verbs have in common."""

import argparse
import sys
from typing import TYPE_CHECKING, Any

from mario_a3c import parts
from mario_a3c.settings.config import SETTINGS
from mario_a3c.settings.groups.game import PLAY_SETTINGS
from mario_a3c.settings.groups.mario import STICKY_FRAMES
from mario_a3c.terminal import flag, printable

if TYPE_CHECKING:
    from mario_a3c.games.game import Game

_PLAY_OPTIONS = ("env", "seed", "greedy", "lives", *PLAY_SETTINGS, *parts.KINDS)


def add_agent_arguments(parser: argparse.ArgumentParser, episodes: int | None) -> None:
    """Add the agent and how it plays. `episodes` is that flag's default, and None is no limit."""
    parser.add_argument(
        "agent",
        nargs="?",
        metavar="AGENT",
        help="an agent file, a run directory, a shipped agent, `random`, or a route to watch "
        "(default: the shipped agent for --env)",
    )
    parser.add_argument(
        "--env",
        help="a stage such as 1-1, a list, all, generated, a drawn stage (.txt or folder), "
        "a ROM (.nes or .zip), a Gymnasium id, or module:Id (default: the agent's own)",
    )
    parser.add_argument(
        "--episodes", metavar="N", default=episodes, help=f"(default: {episodes or 'no limit'})"
    )
    parser.add_argument("--seed", metavar="N", default=0, help="(default: 0)")
    parser.add_argument("--greedy", action="store_true", help="always take the likeliest action")
    for name, default in (("sticky_frames", f"{STICKY_FRAMES} on NES games"), ("sticky", "0")):
        meaning = f"{SETTINGS[name].metadata['meaning']} (default: {default})"
        parser.add_argument(flag(name), metavar="P", help=meaning)
    parser.add_argument("--noops", metavar="N", help="most no-op frames at a start (default: 30)")
    parser.add_argument(
        "--lives", metavar="N", help="an episode is a whole game, with so many lives"
    )
    parser.add_argument("--emulator", help="builtin or nes-py (default: builtin)")
    add_part_arguments(parser)


def add_part_arguments(parser: argparse.ArgumentParser) -> None:
    for kind in parts.KINDS:
        meaning = f"your own {kind.replace('_', ' ')}, if the agent was trained with one"
        parser.add_argument(flag(kind), metavar="module:name", help=meaning)


def play_options(options: argparse.Namespace) -> dict[str, Any]:
    """Return those arguments as keywords for `playing.match.prepare`."""
    return {name: getattr(options, name) for name in _PLAY_OPTIONS}


def say_rules(game: "Game") -> None:
    """Say whose rules a user's ROM was given. Any other game needs no such line."""
    if game.rules_note:
        print(game.rules_note, file=sys.stderr, flush=True)


def describe_episode(number: int, episode: dict[str, Any]) -> str:
    """Return one line. An episode of a learning film goes by its agent's age, not by `number`."""
    name = f"Episode {number}"
    if "age" in episode:
        name = f"After {episode['age']:,} steps of training"
    score = f"return {episode['return']:.1f}"
    if "place_count" in episode:
        score = f"{episode['place_count']} places"
    text = f"{name}: {score} in {episode['length']} steps"
    if "distance" in episode:
        text += f", distance {episode['distance']} in {printable(episode['stage'])}"
    return f"{text}, {episode['ending']}"

"""Write a video or a picture of an agent. Needs no display."""

import argparse
from typing import Any

from mario_a3c.cli.shared import add_agent_arguments, describe_episode, play_options
from mario_a3c.settings.groups.mario import describe_protocol

_FILM_OPTIONS = (
    *("episodes", "panel", "size", "title", "mute", "at", "best_of", "speed", "saliency"),
    *("tour", "learning", "versus", "race"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent_arguments(parser, episodes=1)
    add = parser.add_argument_group("the film").add_argument
    add("-o", "--output", required=True, metavar="FILE", help=".mp4, .gif, or .png for one moment")
    add("--size", metavar="HEIGHT", help="from 240p to 1080p (default: twice the game's pixels)")
    add("--title", metavar="TEXT", help="a caption above the game")
    add("--mute", action="store_true", help="leave the sound out")
    add("--at", metavar="SECONDS", help="the moment that a .png shows (default: the last)")
    add(
        "--panel",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="show what the agent sees, chooses and is paid, beside the game (default: on)",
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
    add("--learning", action="store_true", help="film a run at four ages, side by side")
    add("--versus", metavar="AGENT", help="film another agent, a route or `random` beside it")
    add("--race", metavar="AGENT", help="film a race against the ghost of an agent or a route")


def run(options: argparse.Namespace) -> None:
    from mario_a3c.viewing.recording import record

    film = {name: getattr(options, name) for name in _FILM_OPTIONS}
    episodes = record(options.agent, options.output, **film, **play_options(options))
    sides = 1 if options.versus is None else 2
    for index, episode in enumerate(episodes):
        print_episode(index // sides + 1, episode)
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

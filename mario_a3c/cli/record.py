"""Write a video of an agent. Needs no display."""

import argparse

from mario_a3c.cli.shared import add_agent_arguments, describe_episode, play_options

_FILM_OPTIONS = ("episodes", "panel", "best_of", "speed", "saliency", "tour", "learning")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent_arguments(parser, episodes=1)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help=".mp4 or .gif")
    parser.add_argument(
        "--panel",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="show what the agent sees and chooses, beside the game (default: on)",
    )
    parser.add_argument("--best-of", metavar="N", help="film the best of so many episodes")
    parser.add_argument("--speed", metavar="X", default=1, help="from 0.1 to 16 (default: 1)")
    parser.add_argument(
        "--saliency",
        nargs="?",
        const="action",
        metavar="{action,curiosity}",
        help="mark what moved the action, or what surprised the agent",
    )
    parser.add_argument("--tour", action="store_true", help="film each stage of --env in turn")
    parser.add_argument(
        "--learning", action="store_true", help="film a run at four ages, side by side"
    )


def run(options: argparse.Namespace) -> None:
    from mario_a3c.viewing.recording import record

    film = {name: getattr(options, name) for name in _FILM_OPTIONS}
    episodes = record(options.agent, options.output, **film, **play_options(options))
    for number, episode in enumerate(episodes, 1):
        print(describe_episode(number, episode))
    best = f", the best of {options.best_of} episodes" if options.best_of else ""
    print(f"Wrote {options.output}{best}")

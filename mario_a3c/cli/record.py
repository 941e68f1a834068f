"""Write a video of an agent. Needs no display."""

import argparse

from mario_a3c.cli.shared import add_agent_arguments, describe_episode, play_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent_arguments(parser, episodes=1)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help=".mp4 or .gif")
    parser.add_argument(
        "--panel",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="show what the agent sees and chooses, beside the game (default: on)",
    )


def run(options: argparse.Namespace) -> None:
    from mario_a3c.viewing.recording import record

    film = {"episodes": options.episodes, "panel": options.panel}
    episodes = record(options.agent, options.output, **film, **play_options(options))
    for number, episode in enumerate(episodes, 1):
        print(describe_episode(number, episode))
    print(f"Wrote {options.output}")

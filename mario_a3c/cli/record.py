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
    write_video(options, options.output, options.episodes, options.panel)


def write_video(options: argparse.Namespace, output: str, episodes: int, panel: bool) -> None:
    from mario_a3c.viewing.recording import record

    played = record(options.agent, output, episodes=episodes, panel=panel, **play_options(options))
    for number, episode in enumerate(played, 1):
        print(describe_episode(number, episode))
    print(f"Wrote {output}")

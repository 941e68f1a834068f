"""Replay an agent in a window."""

import argparse
import contextlib

from mario_a3c.cli.record import write_video
from mario_a3c.cli.shared import add_agent_arguments, describe_episode, play_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent_arguments(parser, episodes=None)
    parser.add_argument("--or-record", metavar="FILE", help="with no display, write this video")


def run(options: argparse.Namespace) -> None:
    from mario_a3c.games.global_draws import seeded_globals
    from mario_a3c.playing.match import parse_episodes, prepare
    from mario_a3c.playing.player import RoutePlayer
    from mario_a3c.playing.watching import Playthrough
    from mario_a3c.viewing.window import KEYS, NoDisplayError, Window, connect_to_display

    episodes = None if options.episodes is None else parse_episodes(options.episodes)
    match = prepare(options.agent, **play_options(options))
    try:
        connect_to_display()
    except NoDisplayError:
        if options.or_record is None:
            raise
        print("There is no display, so this writes a video instead.", flush=True)
        write_video(options, options.or_record, episodes or 1, panel=True)
        return
    what = "a route, not an agent, through " if isinstance(match.player, RoutePlayer) else ""
    print(f"Playing {what}{match.game.id}. In the window, {KEYS}.", flush=True)
    with (
        seeded_globals(match.seed),
        contextlib.closing(Playthrough(match)) as playthrough,
        contextlib.closing(Window(playthrough, episodes)) as window,
    ):
        told = 0
        while window.tick():
            for episode in playthrough.episodes[told:]:
                told += 1
                print(describe_episode(told, episode), flush=True)

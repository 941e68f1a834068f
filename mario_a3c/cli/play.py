"""Replay an agent in a window."""

import argparse
import contextlib

from mario_a3c.cli.shared import add_agent_arguments, describe_episode, play_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent_arguments(parser, episodes=None)


def run(options: argparse.Namespace) -> None:
    from mario_a3c.playing.match import parse_episodes, prepare
    from mario_a3c.playing.player import RoutePlayer
    from mario_a3c.playing.watching import Playthrough
    from mario_a3c.viewing.window import KEYS, Window, connect_to_display

    episodes = None if options.episodes is None else parse_episodes(options.episodes)
    match = prepare(options.agent, **play_options(options))
    connect_to_display()
    what = "a route, not an agent, through " if isinstance(match.player, RoutePlayer) else ""
    print(f"Playing {what}{match.game.id}. In the window, {KEYS}.", flush=True)
    with (
        contextlib.closing(Playthrough(match)) as playthrough,
        contextlib.closing(Window(playthrough, episodes)) as window,
    ):
        told = 0
        while window.tick():
            for episode in playthrough.episodes[told:]:
                told += 1
                print(describe_episode(told, episode), flush=True)

"""Replay an agent in a window."""

import argparse
import contextlib

from mario_a3c.cli.shared import add_agent_arguments, describe_episode
from mario_a3c.config import parse_setting


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent_arguments(parser, episodes=None)


def run(options: argparse.Namespace) -> None:
    from mario_a3c.playing.agent import prepare
    from mario_a3c.playing.evaluation import parse_episodes
    from mario_a3c.playing.watching import Performance
    from mario_a3c.viewing.window import KEYS, Window, connect_to_display

    episodes = options.episodes and parse_episodes(options.episodes)
    seed = parse_setting("seed", options.seed)
    brain, config = prepare(options.agent, options.env, options.emulator, options.sticky)
    connect_to_display()
    what = "a route, not an agent, through " if brain.is_route else ""
    print(f"Playing {what}{config.env}. In the window, {KEYS}.", flush=True)
    with contextlib.closing(Performance(brain, config, seed, options.greedy)) as performance:
        frames = performance.frames(episodes or None)
        with contextlib.closing(Window(frames, performance.frames_per_second)) as window:
            told = 0
            while window.tick(brain.caption):
                for episode in performance.episodes[told:]:
                    told += 1
                    print(describe_episode(told, episode), flush=True)

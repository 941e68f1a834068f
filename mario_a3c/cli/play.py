"""Watch an agent in a window, play yourself, or race it."""

import argparse
from typing import Any

from mario_a3c.cli.shared import add_agent_arguments, describe_episode, play_options
from mario_a3c.errors import InputError
from mario_a3c.settings import parse_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent_arguments(parser, episodes=None)
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--human", action="store_true", help="play yourself; a named agent watches")
    who.add_argument("--race", action="store_true", help="play against the agent's ghost")
    who.add_argument("--or-record", metavar="FILE", help="with no display, write this video")
    parser.add_argument(
        "--save-route", metavar="FILE.route", help="keep the best episode as a route"
    )


def run(options: argparse.Namespace) -> None:
    from mario_a3c.playing.match import parse_episodes, prepare
    from mario_a3c.playing.player import RoutePlayer
    from mario_a3c.playing.takes import check_route_output
    from mario_a3c.viewing.recording import record
    from mario_a3c.viewing.sitting import Sitting
    from mario_a3c.viewing.window import NoDisplayError, connect_to_display

    episodes = None if options.episodes is None else parse_episodes(options.episodes)
    alone = options.human and options.agent is None
    match = prepare("random" if alone else options.agent, **play_options(options))
    sitting = Sitting(match, alone, options.human, options.race)
    try:
        connect_to_display()
    except NoDisplayError as error:
        if options.human or options.race:
            raise InputError("there is no display, and a person needs one to play") from error
        if options.or_record is None or options.save_route is not None:
            raise
        print("There is no display, so this writes a video instead.", flush=True)
        played = record(
            options.agent, options.or_record, episodes=episodes or 1, **play_options(options)
        )
        for number, episode in enumerate(played, 1):
            _tell(number, episode)
        print(f"Wrote {options.or_record}")
        return
    route = None if options.save_route is None else parse_path("the route", options.save_route)
    if route:
        check_route_output(sitting.match, route)
    what = "a route, not an agent, through " if isinstance(match.player, RoutePlayer) else ""
    print(f"Playing {what}{match.game.id}. The window shows its keys.", flush=True)
    if sitting.run(episodes, route, _tell):
        print(f"Wrote {route}")


def _tell(number: int, episode: dict[str, Any], verdict: str = "") -> None:
    print(describe_episode(number, episode), *[verdict] * bool(verdict), sep="\n", flush=True)

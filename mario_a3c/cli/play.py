"""Watch an agent in a window, play yourself, or race it."""

import argparse
from typing import Any

from mario_a3c.cli.record import print_episode
from mario_a3c.cli.shared import add_agent_arguments, play_options, say_rules
from mario_a3c.errors import InputError
from mario_a3c.settings.fields import parse_path
from mario_a3c.terminal import flag

_FOR_AN_AGENT = ("greedy", "sticky", "sticky_frames", "noops")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agent_arguments(parser, episodes=None)
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--human", action="store_true", help="play yourself; a named agent watches")
    who.add_argument("--race", action="store_true", help="play against the agent's ghost")
    who.add_argument("--or-record", metavar="FILE", help="with no display, write this video")
    parser.add_argument(
        "--save-route", metavar="FILE.route", help="keep the best episode as a route"
    )
    parser.add_argument("--mute", action="store_true", help="start with the sound off")


def run(options: argparse.Namespace) -> None:
    from mario_a3c.playing.match import input_files, parse_episodes, prepare
    from mario_a3c.playing.player import RoutePlayer
    from mario_a3c.playing.press_recorder import PressRecorder
    from mario_a3c.playing.route_recorder import RouteRecorder
    from mario_a3c.viewing.labels import name_of
    from mario_a3c.viewing.race import refuse_a_wait
    from mario_a3c.viewing.session import PlaySession
    from mario_a3c.viewing.window import NoDisplayError, connect_to_display

    episodes = None if options.episodes is None else parse_episodes(options.episodes)
    alone = options.human and options.agent is None
    if alone:
        _refuse_an_agents_options(options)
    if options.race:
        refuse_a_wait(options.noops)
    match = prepare("random" if alone else options.agent, **play_options(options))
    ghost = name_of(options.agent) if options.race else None
    session = PlaySession(match, alone, options.human, ghost)
    try:
        connect_to_display()
    except NoDisplayError as error:
        if options.human or options.race:
            raise InputError("there is no display, and a person needs one to play") from error
        if options.or_record is None or options.save_route is not None:
            raise
        _record_instead(options, episodes or 1)
        return

    recorder: RouteRecorder | PressRecorder | None = None
    if options.save_route is not None:
        path = parse_path("the route", options.save_route)
        if match.game.is_unknown:
            recorder = PressRecorder(session.match, path)
        else:
            recorder = RouteRecorder(session.match, path, input_files([options.agent], options.env))
    say_rules(match.game)
    what = (
        "a route, not an agent, through " if isinstance(session.match.player, RoutePlayer) else ""
    )
    print(f"Playing {what}{match.game.id}. The window shows its keys.", flush=True)
    session.run(episodes, recorder, options.mute, _print_numbered)
    if recorder and recorder.has_saved:
        print(f"Wrote {recorder.path}")
    elif recorder and recorder.path.exists():
        print(f"No episode beat {recorder.path}, so it is as it was.")
    elif recorder:
        print("No button was pressed, so there is no route to save.")


def _refuse_an_agents_options(options: argparse.Namespace) -> None:
    for name in _FOR_AN_AGENT:
        if getattr(options, name) not in (None, False, "0"):
            raise InputError(f"{flag(name)} is for an agent, and you are playing alone")


def _print_numbered(episode: dict[str, Any]) -> None:
    print_episode(episode["episode"] + 1, episode)


def _record_instead(options: argparse.Namespace, episodes: int) -> None:
    from mario_a3c.viewing.recording import record

    print("There is no display, so this writes a video instead.", flush=True)
    style = {"episodes": episodes, "mute": options.mute}
    played = record(options.agent, options.or_record, **style, **play_options(options))
    for number, episode in enumerate(played, 1):
        print_episode(number, episode)
    print(f"Wrote {options.or_record}")

"""`play`: an agent in a window, a person, or both."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium as gym

from mario_a3c.errors import InputError
from mario_a3c.games.episodes import Episode
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.playing.match import Match
from mario_a3c.playing.person import YOU, Person
from mario_a3c.playing.player import RoutePlayer
from mario_a3c.playing.route_recorder import RouteRecorder
from mario_a3c.playing.watching import Frame, WatchedGame
from mario_a3c.viewing.composer import Composer
from mario_a3c.viewing.controls import Controls
from mario_a3c.viewing.race import Race, on_the_start_line
from mario_a3c.viewing.window import KEYS_HEIGHT, Window
from mario_a3c.wrappers import StickyActions

# A person alone has every button on every frame, with no slips and no wait at the start.
_FOR_A_PERSON: dict[str, Any] = {"frame_skip": 1, "actions": "paper", "observation": "pixels"}
_FOR_A_PERSON |= dict.fromkeys(("noops", "episode_steps", "sticky", "sticky_frames", "noise"), 0)


class PlaySession:
    """This only checks and arranges. Nothing is shown until `run`.

    With `ghost`, which names it, the match's player is the one to race.
    """

    def __init__(self, match: Match, alone: bool, human: bool, ghost: str | None = None) -> None:
        game, self._controls = match.game, Controls()
        is_wrapped = match.settings.wrapper or match.settings.inner_wrapper
        has_buttons = game.has_buttons and not is_wrapped
        if (human or ghost) and not has_buttons:
            raise InputError(f"a person can play the Mario games, unwrapped, and not {game.id}")
        self._ghost = (on_the_start_line(match), ghost) if ghost else None
        if ghost or alone:
            settings = dataclasses.replace(match.settings, **_FOR_A_PERSON)
            person = Person(game.spaces(settings), self._controls.buttons)
            match = match._replace(player=person, settings=settings)
        elif has_buttons and not isinstance(match.player, RoutePlayer):
            person = Person(game.spaces(match.settings), self._controls.buttons, match.player)
            person.is_playing = human
            match = match._replace(player=person)
        elif human:
            raise InputError("a route cannot be taken over; race it with --race")
        self.match = match

    def run(
        self,
        episodes: int | None,
        recorder: RouteRecorder | None,
        mute: bool,
        tell: Callable[[Episode], None],
    ) -> None:
        """`tell` gets each episode as it ends."""
        with seeded_globals(self.match.seed), contextlib.ExitStack() as stack:
            race = Race(self._ghost[0], "You", self._ghost[1]) if self._ghost else None
            game = WatchedGame(race.enter(self.match) if race else self.match)
            stack.callback(game.close)
            if recorder:
                stack.callback(recorder.close)

            def frames() -> Iterator[Frame]:
                for frame in taking_turns(game, episodes):
                    if recorder:
                        recorder.note(frame)
                    if (result := frame.result) and frame.clock == result["frames"]:
                        tell(result | {"verdict": race.verdict(result)} if race else result)
                    yield frame

            composer = Composer(with_panel=True, race=race, below=KEYS_HEIGHT)
            window = Window(game, frames(), composer, mute=mute, controls=self._controls)
            stack.callback(window.close)
            while window.tick():
                pass


def taking_turns(game: WatchedGame, episodes: int | None) -> Iterator[Frame]:
    """The buttons slip for an agent alone. An episode that a person had a hand in says so."""
    person, frames = game.match.player, game.frames(episodes)
    if not (isinstance(person, Person) and person.agent):
        yield from frames
        return
    slips, helped = list(_slips(game.env)), set[int]()
    while True:
        for layer, name, chance in slips:
            setattr(layer, name, 0 if person.is_playing else chance)
        if not (frame := next(frames, None)):
            return
        if frame.record.note == YOU:
            helped.add(frame.record.episode)
        if frame.result and frame.record.episode in helped:
            frame.result["helped"] = True
        yield frame


def _slips(env: gym.Env) -> Iterator[tuple[gym.Env, str, float]]:
    """Yield each layer that makes buttons slip, with the name and value of its chance."""
    while isinstance(env, gym.Wrapper):
        if isinstance(env, StickyActions):
            yield env, "probability", env.probability
        env = env.env
    if chance := getattr(env, "sticky_frames", 0.0):
        yield env, "sticky_frames", chance

"""`play`: an agent in a window, a person, or both."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium as gym

from mario_a3c.errors import InputError
from mario_a3c.games.episodes import Episode
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.games.routes import fullest_action_set
from mario_a3c.playing.frames import Frame
from mario_a3c.playing.match import Match
from mario_a3c.playing.person import YOU, Person
from mario_a3c.playing.player import RoutePlayer
from mario_a3c.playing.press_recorder import PressRecorder
from mario_a3c.playing.route_recorder import RouteRecorder
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.viewing.composer import Composer
from mario_a3c.viewing.controls import Controls
from mario_a3c.viewing.race import Race, on_the_start_line
from mario_a3c.viewing.window import KEYS_HEIGHT, Window
from mario_a3c.wrappers import StickyActions

# A person in a game of their own has every button on every frame, with no slips, no wait at the
# start, and none of an agent's wrappers.
_FOR_A_PERSON: dict[str, Any] = {
    "frame_skip": 1,
    "observation": "pixels",
    "noops": 0,
    "episode_steps": 10**9,  # with 0, a ROM's episode would have its usual length
    "lead_in": "",
    "sticky": 0,
    "sticky_frames": 0,
    "noise": 0,
    "wrapper": "",
    "inner_wrapper": "",
}


class PlaySession:
    """Checks and arranges who plays. Nothing is shown until `run`.

    With `alone`, a person plays and the match's player takes no part. With `ghost`, which is its
    name, a person races that player. Otherwise it plays and a person may take over, from the very
    start if `human` is set.
    """

    def __init__(self, match: Match, alone: bool, human: bool, ghost: str | None = None) -> None:
        game = match.game
        is_wrapped = bool(match.settings.wrapper or match.settings.inner_wrapper)
        can_take_over = game.has_buttons and not is_wrapped
        if (human and not can_take_over) or (ghost and not game.has_buttons):
            raise InputError(f"a person can play NES games, unwrapped, and not {game.id}")
        self._controls = Controls()
        self._ghost = (on_the_start_line(match), ghost) if ghost else None
        if ghost or alone:
            settings = dataclasses.replace(
                match.settings, actions=fullest_action_set(game.id), **_FOR_A_PERSON
            )
            person = Person(game.spaces(settings), self._controls.buttons)
            match = match._replace(player=person, settings=settings, archive=None)
        elif can_take_over and not isinstance(match.player, RoutePlayer):
            person = Person(game.spaces(match.settings), self._controls.buttons, match.player)
            person.is_playing = human
            match = match._replace(player=person)
        elif human:
            raise InputError("a route cannot be taken over; race it with --race")
        self.match = match

    def run(
        self,
        episodes: int | None,
        recorder: RouteRecorder | PressRecorder | None,
        mute: bool,
        tell: Callable[[Episode], None],
    ) -> None:
        """Keep a window open for so many episodes, or until it is closed.

        `tell` gets each episode as it ends.
        """
        with seeded_globals(self.match.seed), contextlib.ExitStack() as stack:
            race = None
            if self._ghost:
                race = Race("You")
                race.add_ghost(*self._ghost)
            game = WatchedGame(race.enter(self.match) if race else self.match)
            stack.callback(game.close)
            if recorder:
                stack.callback(recorder.close)

            def frames() -> Iterator[Frame]:
                for frame in taking_turns(game, episodes):
                    if recorder:
                        recorder.note(frame)
                    if frame.result and frame.frames_since_the_end == 0:
                        verdict = {"verdict": race.verdict(frame.result)} if race else {}
                        tell(frame.result | verdict)
                    yield frame

            composer = Composer(with_panel=True, race=race, below=KEYS_HEIGHT)
            window = Window(game, frames(), composer, mute=mute, controls=self._controls)
            stack.callback(window.close)
            while window.tick():
                pass


def taking_turns(game: WatchedGame, episodes: int | None) -> Iterator[Frame]:
    """Yield the game's frames. The buttons slip for an agent, and not for a person who takes over.

    An episode that the person had a hand in is marked "helped".
    """
    person = game.match.player
    frames = game.frames(episodes)
    if not (isinstance(person, Person) and person.agent):
        yield from frames
        return
    slips = list(_slips(game.env))
    helped_episodes = set()
    while True:
        for layer, name, chance in slips:
            setattr(layer, name, 0 if person.is_playing else chance)
        frame = next(frames, None)
        if frame is None:
            return
        if frame.record.note == YOU:
            helped_episodes.add(frame.record.episode)
        if frame.result and frame.record.episode in helped_episodes:
            frame.result["helped"] = True
        yield frame


def _slips(env: gym.Env) -> Iterator[tuple[gym.Env, str, float]]:
    """Yield each layer that makes buttons slip, with the name and value of its chance."""
    while isinstance(env, gym.Wrapper):
        if isinstance(env, StickyActions):
            yield env, "probability", env.probability
        env = env.env
    chance = getattr(env, "sticky_frames", 0.0)
    if chance:
        yield env, "sticky_frames", chance

"""`play`: an agent in a window, a person, or both."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from pathlib import Path

from mario_a3c.errors import InputError
from mario_a3c.games.episodes import Episode
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.games.mario.game import MarioGame
from mario_a3c.playing.match import Match
from mario_a3c.playing.person import Person
from mario_a3c.playing.player import RoutePlayer
from mario_a3c.playing.takes import Takes
from mario_a3c.playing.watching import Frame, WatchedGame
from mario_a3c.viewing.controls import Controls
from mario_a3c.viewing.race import Ghost, verdict
from mario_a3c.viewing.window import Window

# A person alone has every button, on every frame.
_FOR_A_PERSON = {"frame_skip": 1, "actions": "paper", "observation": "pixels", "wrapper": ""}
_VERDICT_SECONDS = 4


class Sitting:
    """This only checks and arranges. Nothing is shown until `run`."""

    def __init__(self, match: Match, alone: bool, human: bool, race: bool) -> None:
        game, self._controls, self._rival = match.game, Controls(), None
        has_buttons = "sticky_frames" in game.reads and not match.settings.wrapper
        if (human or race) and not has_buttons:
            raise InputError(f"a person can play the Mario games, unwrapped, and not {game.id}")
        if race and (not isinstance(game, MarioGame) or game.is_whole_game):
            raise InputError(f"a race is through one of Mario's stages, not {game.id}")
        if race:
            match = self._rival = match._replace(
                settings=dataclasses.replace(match.settings, noops=0)
            )
        if race or alone:
            changes: dict = _FOR_A_PERSON | dict.fromkeys(("noops", "episode_steps"), 0)
            changes |= dict.fromkeys(("sticky", "sticky_frames", "noise"), 0)
            settings = dataclasses.replace(match.settings, **changes)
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
        route: Path | None,
        tell: Callable[[int, Episode, str], None],
    ) -> bool:
        """`tell` gets each episode's number, record and verdict. Return whether it saved."""
        match, ghost = self.match, self._rival and Ghost(self._rival)
        with seeded_globals(match.seed), contextlib.closing(WatchedGame(match)) as playthrough:
            if ghost:
                match.player.start_options = {"level": ghost.level}
                ghost.haunt(playthrough)
            takes, rate = route and Takes(playthrough, route), playthrough.frames_per_second
            labels: list[str] = []

            def frames() -> Iterator[Frame]:
                told = 0
                for screen, record in playthrough.frames(episodes):
                    if takes:
                        takes.note(record)
                    for episode in playthrough.episodes[told:]:
                        told += 1
                        labels[:] = [verdict(episode, ghost.episode, rate)] if ghost else []
                        tell(told, episode, "".join(labels))
                    if record.step == _VERDICT_SECONDS * rate and not record.is_last:
                        labels.clear()
                    yield screen, record

            try:
                with contextlib.closing(Window(playthrough, frames(), self._controls)) as window:
                    window.composer.labels = labels
                    while window.tick():
                        pass
            finally:
                is_saved = bool(takes and takes.close())
        return is_saved

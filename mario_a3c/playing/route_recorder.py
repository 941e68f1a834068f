"""Saves the best episode that was played as a route."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from mario_a3c.errors import InputError
from mario_a3c.games.episodes import Episode
from mario_a3c.games.families import find_game
from mario_a3c.games.routes import Route
from mario_a3c.playing.endings import standing
from mario_a3c.playing.frames import Frame
from mario_a3c.playing.match import Match, prepare
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.storage.outputs import check_output
from mario_a3c.storage.route_file import ROUTE_SUFFIX, read_route, write_route


class RouteRecorder:
    """Keeps the buttons that were down on each frame, so an episode with slips replays too.

    A route that is already in the file is replaced only by a better one through the same stage,
    and never if it is one of `inputs`, the files that the command reads.
    """

    def __init__(self, match: Match, path: Path, inputs: Sequence[Path] = ()) -> None:
        game = match.game
        check_suffix(path)
        if not game.has_positions or game.is_whole_game:
            raise InputError(f"a route is through one of Mario's stages, not {game.id}")
        if match.settings.wrapper or match.settings.inner_wrapper:
            raise InputError("a route would not replay what was played with a wrapper")
        check_output(path, inputs, may_replace=_is_route)
        self.path = path
        self.has_saved = False
        self._best = _standing_in(path, game.id) if path.exists() else None
        self._last: Frame | None = None
        self._presses = bytearray()

    def note(self, frame: Frame) -> None:
        """Call this with every frame, in order."""
        assert frame.position
        is_first = frame.clock == 1
        before = self._last.position if self._last else None
        self._last = frame
        if frame.frames_since_the_end:
            return
        if is_first:
            self._presses = bytearray()
        if is_first or (before and before.in_control):  # a cutscene takes no presses
            self._presses.append(frame.position.buttons)
        if frame.result:
            self._save_if_best(frame.result)

    def close(self) -> None:
        """An unfinished episode counts too."""
        if self._last and self._last.position and not self._last.result:
            self._save_if_best({"flag": False, "distance": self._last.position.distance})

    def _save_if_best(self, episode: Episode) -> None:
        assert self._last and self._last.position
        is_best = self._best is None or standing(episode) > self._best
        if is_best and any(self._presses):
            stage = self._last.position.map
            route = Route.of_presses(stage.env, bytes(self._presses))
            write_route(self.path, route, may_replace=_is_route)
            self._best = standing(episode)
            self.has_saved = True


def check_suffix(path: Path) -> None:
    if path.suffix.lower() != ROUTE_SUFFIX:
        raise InputError(f"cannot write {path}: the name must end in {ROUTE_SUFFIX}")


def _is_route(path: Path) -> bool:
    """Any other kind of file raises an error that says what it is not."""
    return bool(read_route(path))


def _standing_in(path: Path, env: str) -> tuple[bool, int]:
    saved = read_route(path)
    if saved.env != env:
        stage = find_game(saved.env).short_id
        raise InputError(f"{path} holds a route through {stage}; use another name")
    return standing_of(saved)


def standing_of(route: Route) -> tuple[bool, int]:
    """Replay a route, and return what compares higher for a better one."""
    with contextlib.closing(WatchedGame(prepare(route))) as game:
        return standing(next(frame.result for frame in game.frames(1) if frame.result))

"""Saves the best episode that was played as a route."""

import contextlib
from pathlib import Path

from mario_a3c.errors import InputError
from mario_a3c.games.episodes import Episode
from mario_a3c.games.routes import Route
from mario_a3c.playing.match import Match, prepare
from mario_a3c.playing.watching import Frame, WatchedGame, standing
from mario_a3c.storage.outputs import check_output
from mario_a3c.storage.route_file import ROUTE_SUFFIX, read_route, write_route
from mario_a3c.wrappers.actions import button_bytes

_ACTIONS = "paper"  # which holds every other set
_ACTION_OF = {buttons: action for action, buttons in enumerate(button_bytes(_ACTIONS))}


class RouteRecorder:
    """Keeps the buttons that were down on each frame, so an episode with slips replays too.

    A route that is already in the file is replaced only by a better one through the same stage.
    """

    def __init__(self, match: Match, path: Path) -> None:
        game = match.game
        if path.suffix.lower() != ROUTE_SUFFIX:
            raise InputError(f"cannot write {path}: the name must end in {ROUTE_SUFFIX}")
        if not game.has_positions or game.is_whole_game:
            raise InputError(f"a route is through one of Mario's stages, not {game.id}")
        if match.settings.wrapper or match.settings.inner_wrapper:
            raise InputError("a route would not replay what was played with a wrapper")
        check_output(path, may_replace=_is_route)
        self.path, self.has_saved = path, False
        self._best = _standing_of(path, game.id) if path.exists() else None
        self._last: Frame | None = None
        self._actions = bytearray()

    def note(self, frame: Frame) -> None:
        """Call this with every frame, in order."""
        last, self._last = self._last, frame
        assert frame.position
        if frame.clock == 1:
            self._actions, last = bytearray(), None
        if last and last.result:
            return
        if not last or (last.position and last.position.in_control):  # a cutscene takes no presses
            self._actions.append(_ACTION_OF[frame.position.buttons])
        if frame.result:
            self._offer(frame.result)

    def close(self) -> None:
        """An unfinished episode counts too."""
        if self._last and self._last.position and not self._last.result:
            self._offer({"flag": False, "distance": self._last.position.distance})

    def _offer(self, episode: Episode) -> None:
        assert self._last and self._last.position
        if any(self._actions) and (self._best is None or standing(episode) > self._best):
            route = Route(self._last.position.map.env, _ACTIONS, 1, bytes(self._actions), (0,))
            write_route(self.path, route, may_replace=_is_route)
            self._best, self.has_saved = standing(episode), True


def _is_route(path: Path) -> bool:
    """Anything else raises an error that says so."""
    return bool(read_route(path))


def _standing_of(path: Path, env: str) -> tuple[bool, int]:
    saved = prepare(path)
    if saved.game.id != env:
        raise InputError(f"{path} holds a route through {saved.game.short_id}; use another name")
    with contextlib.closing(WatchedGame(saved)) as game:
        return standing(next(frame.result for frame in game.frames(1) if frame.result))

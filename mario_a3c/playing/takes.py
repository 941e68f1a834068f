"""Keeps what was played, so that the best of it can be saved as a route."""

from pathlib import Path

from mario_a3c.errors import InputError
from mario_a3c.games.episodes import merit
from mario_a3c.games.mario.game import MarioGame
from mario_a3c.games.mario.search.routes import Route
from mario_a3c.playing.match import Match
from mario_a3c.playing.watching import StepRecord, WatchedGame
from mario_a3c.storage.atomic import prepare_output
from mario_a3c.storage.route_file import ROUTE_SUFFIX, write_route


def check_route_output(match: Match, path: Path) -> None:
    game, settings = match.game, match.settings
    if path.suffix.lower() != ROUTE_SUFFIX:
        raise InputError(f"cannot write {path}: the name must end in {ROUTE_SUFFIX}")
    if not isinstance(game, MarioGame) or game.is_whole_game:
        raise InputError(f"a route is through one of Mario's stages, not {game.id}")
    if settings.sticky or settings.sticky_frames or settings.wrapper:
        raise InputError("a route would not replay what was played with stickiness or a wrapper")
    prepare_output(path)


class Takes:
    """The file always holds the best episode so far."""

    def __init__(self, playthrough: WatchedGame, path: Path) -> None:
        self._playthrough, self._path = playthrough, path
        self._last: StepRecord | None = None
        self._best: tuple[float, ...] | None = None
        self._actions = bytearray()

    def note(self, record: StepRecord) -> None:
        """Call this with each frame's record, as the frame is made."""
        if record is self._last:
            return
        self._last, playthrough = record, self._playthrough
        if not record.step:
            self._actions.clear()
            self._level = playthrough.env.get_wrapper_attr("level")
            self._wait = playthrough.clock - playthrough.match.settings.frame_skip
        assert isinstance(record.action, int)
        self._actions.append(record.action)
        if record.is_last:
            self._offer(merit(playthrough.episodes[-1]))

    def close(self) -> bool:
        """An unfinished episode counts too. Return whether anything is saved."""
        if self._last and not self._last.is_last:
            self._offer(merit(self._playthrough.env.get_wrapper_attr("episode_so_far")()))
        return self._best is not None

    def _offer(self, worth: tuple[float, ...]) -> None:
        if self._best is None or worth > self._best:
            self._best, settings = worth, self._playthrough.match.settings
            pace = settings.actions, settings.frame_skip
            write_route(self._path, Route(self._level, *pace, bytes(self._actions), (self._wait,)))

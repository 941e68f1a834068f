"""Saves what a person pressed in a ROM's game as a route."""

from pathlib import Path

from mario_a3c.errors import InputError
from mario_a3c.games.routes import Route
from mario_a3c.playing.frames import Frame
from mario_a3c.playing.match import Match
from mario_a3c.playing.person import Person
from mario_a3c.playing.route_recorder import check_suffix
from mario_a3c.storage.outputs import check_output
from mario_a3c.storage.route_file import write_route


class PressRecorder:
    """Like `RouteRecorder`, for a game with no measure of a better route.

    It keeps the longest episode, and replaces no file.
    """

    def __init__(self, match: Match, path: Path) -> None:
        check_suffix(path)
        if not isinstance(match.player, Person) or match.player.agent:
            raise InputError(
                "a ROM's route comes from `play --human` with no agent, "
                "or from `record RUN --journey`"
            )
        check_output(path)
        if path.exists():
            raise InputError(f"{path} exists; use another name")
        self.path = path
        self.has_saved = False
        self._match = match
        self._episodes: dict[int, bytearray] = {}

    def note(self, frame: Frame) -> None:
        """Call this with every frame, in order. A person's step is one frame, and never slips."""
        assert isinstance(frame.record.action, int)
        self._episodes.setdefault(frame.record.episode, bytearray()).append(frame.record.action)

    def close(self) -> None:
        actions = bytes(max(self._episodes.values(), key=len, default=b""))
        if any(actions):
            route = Route(self._match.game.id, self._match.settings.actions, 1, actions)
            write_route(self.path, route)
            self.has_saved = True

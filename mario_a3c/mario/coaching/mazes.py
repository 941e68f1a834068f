"""Tells when Mario has taken a wrong turn in a maze, or made for a warp zone. x is in pixels."""

from mario_a3c.mario.rules import ram
from mario_a3c.mario.session import SavedState
from mario_a3c.mario.stages.levels import Level

_LAST_CASTLE = Level(world=8, stage=4)
# The x of the pipe that leaves each of these stages. A warp zone lies beyond it.
_EXITS = {Level(world=1, stage=2): 2631, Level(world=4, stage=2): 2977}
MAZES = (*_EXITS, Level(world=4, stage=4), Level(world=7, stage=4), _LAST_CASTLE)

_UNDERGROUND = 2  # types of area
_CASTLE = 3
_SCREEN = 256
_LOOP = 1024  # how far back a maze sends Mario

_PIPES = (1296, 2432, 3648)  # the x of each one that 8-4 goes on down
_PAST_A_PIPE = range(80, _SCREEN)  # Mario's x, less the pipe's


class MazeJudge:
    """Follows one episode in one of `MAZES`, from the state that it starts in."""

    def __init__(self, start: SavedState) -> None:
        self._pipes = _PIPES if start.level == _LAST_CASTLE else ()
        self._exit = _EXITS.get(start.level)
        self._furthest = max(start.referee.furthest)

    def is_lost(self, memory: memoryview) -> bool:
        """Return whether Mario has taken a wrong turn. Call this after each step."""
        if self._exit and memory[ram.AREA_TYPE] == _UNDERGROUND:
            return ram.player_x(memory) - self._exit in _PAST_A_PIPE
        if memory[ram.AREA_TYPE] != _CASTLE:
            return False
        x = self._x(memory)
        self._furthest = max(self._furthest, ram.player_x(memory))
        was_sent_back = x < self._furthest - _SCREEN
        took_a_wrong_path = memory[ram.MAZE_CHECKS_PASSED] != memory[ram.MAZE_CHECKS_MET]
        missed_a_pipe = any(x - pipe in _PAST_A_PIPE for pipe in self._pipes)
        return was_sent_back or took_a_wrong_path or missed_a_pipe

    def _x(self, memory: memoryview) -> int:
        """Return Mario's x, without the loop that 8-4 always makes just before its first pipe."""
        x = ram.player_x(memory)
        if not self._pipes:
            return x
        is_at_first_pipe = abs(self._furthest - min(self._pipes)) < _PAST_A_PIPE.start
        return x + _LOOP if is_at_first_pipe and x < _LOOP else x

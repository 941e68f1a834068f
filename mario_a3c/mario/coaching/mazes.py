"""Help in training through mazes and past warp zones: when Mario is lost, and how to go on.

Positions are in pixels. y grows downwards.
"""

import numpy as np

from mario_a3c.mario.rules import ram
from mario_a3c.mario.session import SavedState
from mario_a3c.mario.stages.levels import Level

_LAST_CASTLE = Level(world=8, stage=4)
# The x of the pipe that leaves each of these stages. A warp zone lies beyond it.
_EXITS = {Level(world=1, stage=2): 2631, Level(world=4, stage=2): 2977}
MAZES = (*_EXITS, Level(world=4, stage=4), Level(world=7, stage=4), _LAST_CASTLE)

_GUIDED_SHARE = 0.5  # of the episodes in 8-4

_UNDERGROUND = 2  # types of area
_CASTLE = 3
_SCREEN = 256
_LOOP = 1024  # how far back a maze sends Mario

# The pipes that 8-4 goes on down: each one's x, and Mario's y when he stands on it.
_PIPES = {1296: 128, 2432: 64, 3648: 96}
_ON_A_PIPE = range(4, 13)  # Mario's x, less the pipe's
_PAST_A_PIPE = range(80, _SCREEN)

# The second pipe is out of reach until a hidden block is struck, and used as a step.
_BLOCK_ADDRESS = 0x0646
_STILL_HIDDEN = 0x5F
_NEAR_THE_BLOCK = range(2356, 2480)  # this and the next three are Mario's x
_BESIDE_THE_BLOCK = 2381
_AT_THE_BLOCK = 2400
_IN_THE_PIPE = 2440
_ON_THE_BLOCK = 112  # Mario's y
_HEIGHT_MARGIN = 12
_CLOSE = 2
_SLOW = 12  # sixteenths of a pixel a frame


class MazeGuide:
    """Follows one episode in one of `MAZES`, from the state that it starts in."""

    def __init__(self, start: SavedState, generator: np.random.Generator) -> None:
        self._pipes = _PIPES if start.level == _LAST_CASTLE else {}
        self._exit = _EXITS.get(start.level)
        self._furthest = max(start.referee.furthest)
        self._is_guiding = bool(self._pipes) and generator.random() < _GUIDED_SHARE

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

    def advice(self, memory: memoryview) -> str | None:
        """Return the name of the action to take, or None to leave it to the policy.

        No other stage needs `down`, or a jump at a hidden block, so a policy never tries them.
        """
        if not self._is_guiding:
            return None
        x = self._x(memory)
        y = ram.player_y(memory)
        x_soon = x + ram.signed(memory[ram.PLAYER_SPEED]) // 8  # in two frames
        is_on_top = any(x_soon - pipe in _ON_A_PIPE and y == top for pipe, top in _PIPES.items())
        if is_on_top and ram.on_ground(memory):
            return "down"
        return _climb(memory, x, y) if x in _NEAR_THE_BLOCK else None

    def _x(self, memory: memoryview) -> int:
        """Return Mario's x, without the loop that 8-4 always makes just before its first pipe."""
        x = ram.player_x(memory)
        if not self._pipes:
            return x
        is_at_first_pipe = abs(self._furthest - min(self._pipes)) < _PAST_A_PIPE.start
        return x + _LOOP if is_at_first_pipe and x < _LOOP else x


def _climb(memory: memoryview, x: int, y: int) -> str:
    """Return the next move towards the second pipe: strike the block, mount it, and go on up."""
    target = _climbing_target(memory, y)
    speed = ram.signed(memory[ram.PLAYER_SPEED])
    stopping_x = x + speed * 3 // 4  # about where Mario would slide to
    buttons = []
    if abs(target - stopping_x) > _CLOSE:
        buttons.append("right" if target > stopping_x else "left")

    if ram.on_ground(memory):
        is_ready = y == _ON_THE_BLOCK or (abs(target - x) <= 2 * _CLOSE and abs(speed) <= _SLOW)
        is_a_held = memory[ram.BUTTONS] & ram.A_BUTTON  # a jump needs a new press
        presses_a = is_ready and target != _IN_THE_PIPE and not is_a_held
    else:
        presses_a = ram.signed(memory[ram.FALL_SPEED]) < 0  # held while rising, for a full jump
    if presses_a:
        buttons.append("A")
    return "+".join(buttons) or "noop"


def _climbing_target(memory: memoryview, y: int) -> int:
    """Return the x to steer for."""
    if memory[_BLOCK_ADDRESS] == _STILL_HIDDEN:
        return _AT_THE_BLOCK
    if y > _ON_THE_BLOCK + _HEIGHT_MARGIN:  # lower than the block's top
        return _BESIDE_THE_BLOCK
    if y > _ON_THE_BLOCK - 2 * _HEIGHT_MARGIN:  # about level with it
        return _AT_THE_BLOCK
    return _IN_THE_PIPE

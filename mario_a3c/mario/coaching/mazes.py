"""Help in training through mazes and past warp zones: when he is lost, and how to go on."""

import numpy as np

from mario_a3c.mario.rules import ram
from mario_a3c.mario.session import SavedState
from mario_a3c.mario.stages.levels import Level

_LAST = Level(world=8, stage=4)
_EXITS = {Level(world=1, stage=2): 2631, Level(world=4, stage=2): 2977}  # x; warp zones lie beyond
MAZES = (*_EXITS, Level(world=4, stage=4), Level(world=7, stage=4), _LAST)

_SCREEN, _LOOP = 256, 1024  # pixels
_UNDERGROUND, _CASTLE = 2, 3  # types of area
_PIPES = {1296: 128, 2432: 64, 3648: 96}  # that 8-4 goes on down: each x, and Mario's y on top
_ON_A_PIPE, _PAST_A_PIPE = range(4, 13), range(80, _SCREEN)
# A hidden block is the step up to the second.
_BLOCK_ADDRESS, _HIDDEN = 0x0646, 0x5F
_NEAR_THE_BLOCK = range(2356, 2480)
_BESIDE_THE_BLOCK, _AT_THE_BLOCK, _IN_THE_PIPE = 2381, 2400, 2440  # Mario's x
_ON_THE_BLOCK, _ALMOST = 112, 12  # his y
_CLOSE, _SLOW = 2, 12  # pixels, and sixteenths of one a frame
_GUIDED_SHARE = 0.5  # of the episodes


class MazeGuide:
    """For one episode."""

    def __init__(self, start: SavedState, generator: np.random.Generator) -> None:
        self._pipes = _PIPES if start.level == _LAST else {}
        self._exit = _EXITS.get(start.level)
        self._furthest = max(start.referee.furthest)
        self._is_guiding = bool(self._pipes) and generator.random() < _GUIDED_SHARE

    def _x(self, memory: memoryview) -> int:
        """8-4 loops just before its first pipe, whatever he has done. Undo that."""
        x, first = ram.player_x(memory), min(self._pipes, default=0)
        has_looped = first and abs(self._furthest - first) < _PAST_A_PIPE.start and x < _LOOP
        return x + _LOOP if has_looped else x

    def is_lost(self, memory: memoryview) -> bool:
        """Call this after each step."""
        if self._exit and memory[ram.AREA_TYPE] == _UNDERGROUND:
            return ram.player_x(memory) - self._exit in _PAST_A_PIPE
        if memory[ram.AREA_TYPE] != _CASTLE:
            return False
        x, self._furthest = self._x(memory), max(self._furthest, ram.player_x(memory))
        return (
            x < self._furthest - _SCREEN
            or memory[ram.MAZE_CHECKS_PASSED] != memory[ram.MAZE_CHECKS_MET]
            or any(x - pipe in _PAST_A_PIPE for pipe in self._pipes)
        )

    def advice(self, memory: memoryview) -> str | None:
        """No other stage needs `down`, or a leap at nothing, so a policy never tries them."""
        if not self._is_guiding:
            return None
        x, y = self._x(memory), ram.player_y(memory)
        ahead = x + ram.signed(memory[ram.PLAYER_SPEED]) // 8  # in two frames
        is_on_top = any(ahead - pipe in _ON_A_PIPE and y == top for pipe, top in _PIPES.items())
        if is_on_top and ram.on_ground(memory):
            return "down"
        return _climb(memory, x, y) if x in _NEAR_THE_BLOCK else None


def _climb(memory: memoryview, x: int, y: int) -> str:
    """Return the next move towards the second pipe: strike the block, mount it, and go on up."""
    speed, fall = ram.signed(memory[ram.PLAYER_SPEED]), ram.signed(memory[ram.FALL_SPEED])
    if memory[_BLOCK_ADDRESS] == _HIDDEN:
        target = _AT_THE_BLOCK
    elif y > _ON_THE_BLOCK + _ALMOST:
        target = _BESIDE_THE_BLOCK
    else:
        target = _AT_THE_BLOCK if y > _ON_THE_BLOCK - 2 * _ALMOST else _IN_THE_PIPE
    miss = target - (x + speed * 3 // 4)  # about where he would slide to
    buttons = [] if abs(miss) <= _CLOSE else ["right" if miss > 0 else "left"]
    is_set = y == _ON_THE_BLOCK or (abs(target - x) <= 2 * _CLOSE and abs(speed) <= _SLOW)
    may_jump = is_set and target != _IN_THE_PIPE and not memory[ram.BUTTONS] & ram.A_BUTTON
    if may_jump if ram.on_ground(memory) else fall < 0:
        buttons.append("A")
    return "+".join(buttons) or "noop"

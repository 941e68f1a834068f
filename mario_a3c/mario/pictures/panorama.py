"""A picture of a whole stage, taken by flying Mario along it just above the screen."""

import functools
import itertools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.games.batch import Batch
from mario_a3c.games.maps import Point, StageMap
from mario_a3c.mario.env import SCREEN_SHAPE, STATUS_BAR_HEIGHT, MarioEnv
from mario_a3c.mario.rules import ram
from mario_a3c.mario.stages.booting import try_frame
from mario_a3c.mario.stages.levels import Level
from mario_a3c.wrappers.base import Options

_WIDTH = SCREEN_SHAPE[1]
_LONGEST_AREA = 32 * _WIDTH
_SLICE = 64  # pixels of scrolling between two snapshots
_PATIENCE = 120  # frames without scrolling, after which the area has ended
_FLAG_WIDTH = 16
_PAST_THE_FLAGPOLE = 144  # pixels, which take in the castle

_RIGHT_BUTTON, _RUNNING_SPEED = 0x80, 0x28
_MAZE_LOOP_PENDING = 0x0745
_OBJECT_ACTIVE, _OBJECT_KIND, _OBJECT_PAGE, _OBJECT_X = 0x000F, 0x0016, 0x006E, 0x0087
_ENEMY_SLOTS, _FLAG_SLOT = range(5), 5
_LIFTS, _FLAG = range(0x24, 0x2D), 0x30
_MARIO_CENTRE = (8, 24)


@dataclass(frozen=True)
class MarioMap(StageMap):
    """The picture is 208 pixels high, without the status bar, and has no enemies."""

    level: Level

    @property
    def env(self) -> str:
        return self.level.id

    @property
    def start(self) -> Options:
        return {"level": self.level}

    @property
    def picture(self) -> np.ndarray:
        return _fly_over(self.level).picture

    @property
    def goal_x(self) -> int | None:
        return _fly_over(self.level).flagpole_x

    def locate(self, games: Batch, slot: int) -> Point | None:
        memory = games.ram(slot)
        if _area_of(memory) != _fly_over(self.level).area:
            return None
        x = ram.player_x(memory) + _MARIO_CENTRE[0]
        y = ram.player_y(memory) + _MARIO_CENTRE[1] - STATUS_BAR_HEIGHT
        return x, y


class _Panorama(NamedTuple):
    picture: np.ndarray
    flagpole_x: int | None
    area: tuple[int, ...]


def _area_of(memory: Any) -> tuple[int, ...]:
    return *ram.stage(memory), ram.area(memory)


@functools.lru_cache(maxsize=4)
def _fly_over(level: Level) -> _Panorama:
    env = MarioEnv(level, "builtin")
    env.reset(seed=0)
    memory = env.nes.ram
    area = _area_of(memory)
    picture = np.zeros((SCREEN_SHAPE[0] - STATUS_BAR_HEIGHT, _LONGEST_AREA + _WIDTH, 3), np.uint8)
    drawn, end, still_frames, pole = 0, _LONGEST_AREA, 0, None
    for frame in itertools.count():
        left = ram.camera_x(memory)  # a frame shows where the camera was before it
        _fly(memory)
        if not try_frame(env.nes, _RIGHT_BUTTON):
            end = max(drawn, _WIDTH)
            break
        still_frames = still_frames + 1 if ram.camera_x(memory) <= left else 0
        if memory[_OBJECT_KIND + _FLAG_SLOT] == _FLAG and pole is None:
            flag = ram.signed_word(*(memory[at + _FLAG_SLOT] for at in (_OBJECT_PAGE, _OBJECT_X)))
            pole = flag + _FLAG_WIDTH
            end = min(end, pole + _PAST_THE_FLAGPOLE)
        stop = left + _WIDTH - _SLICE  # a lift is shown only once it is well in view
        if still_frames > _PATIENCE:
            stop = end = left + _WIDTH
        if stop - drawn >= _SLICE and frame > 2:  # the first frames still show Mario
            picture[:, drawn:stop] = env.render()[STATUS_BAR_HEIGHT:, drawn - left : stop - left]
            drawn = stop
        if drawn >= end:
            break
    picture = picture[:, :end].copy()
    picture.flags.writeable = False
    return _Panorama(picture, pole, area)


def _fly(memory: Any) -> None:
    """Nothing touches Mario above the screen. Mazes do not send him back, and enemies vanish."""
    memory[ram.PLAYER_SCREEN_ROW], memory[ram.PLAYER_Y], memory[ram.FALL_SPEED] = 0, 0x80, 0
    memory[ram.PLAYER_SPEED], memory[_MAZE_LOOP_PENDING] = _RUNNING_SPEED, 0
    for slot in _ENEMY_SLOTS:
        if memory[_OBJECT_KIND + slot] not in _LIFTS:
            memory[_OBJECT_ACTIVE + slot] = 0

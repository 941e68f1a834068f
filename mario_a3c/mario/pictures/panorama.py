"""A picture of a whole stage, taken by flying Mario along it just above the screen."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.games.batch import Batch
from mario_a3c.games.maps import Point, Sprites, StageMap
from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.pictures.sprites import MarioSprites
from mario_a3c.mario.rules import ram
from mario_a3c.mario.rules.screen import SCREEN_HEIGHT, SCREEN_WIDTH, STATUS_BAR_HEIGHT
from mario_a3c.mario.stages.booting import try_frame
from mario_a3c.mario.stages.levels import Level
from mario_a3c.wrappers.base import Options

# In pixels.
_LONGEST_AREA = 32 * SCREEN_WIDTH
_SLICE = 64  # of scrolling between two looks at the screen
_FLAG_WIDTH = 16
_PAST_THE_FLAGPOLE = 144  # which takes in the castle
_MARIO_CENTRE = (8, 24)

# In frames.
_MARIO_STILL_SHOWS = 2
_PATIENCE = 120  # without scrolling, after which the area has ended
_LONGEST_FLIGHT = _LONGEST_AREA  # he covers over two pixels in each

_RIGHT_BUTTON = 0x80
_RUNNING_SPEED = 0x28
_MAZE_LOOP_PENDING = 0x0745  # in RAM
_ENEMY_SLOTS = range(5)
_FLAG_SLOT = 5
_LIFTS = range(0x24, 0x2D)  # kinds of object
_FLAG = 0x30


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

    @property
    def area(self) -> int:
        return _fly_over(self.level).area

    def sprites(self) -> Sprites:
        return MarioSprites(self, self.level)

    def locate(self, games: Batch, slot: int) -> Point | None:
        memory = games.ram(slot)
        panorama = _fly_over(self.level)
        is_here = ram.stage(memory) == panorama.stage and ram.area(memory) == panorama.area
        return centre_of(memory) if is_here else None


def centre_of(memory: Any) -> tuple[int, int]:
    """Return the x and y of Mario's centre in a picture of the area that he is in."""
    x = ram.player_x(memory) + _MARIO_CENTRE[0]
    y = ram.player_y(memory) + _MARIO_CENTRE[1] - STATUS_BAR_HEIGHT
    return x, y


class _Panorama(NamedTuple):
    picture: np.ndarray
    flagpole_x: int | None
    stage: tuple[int, int]  # the world and the stage, as the game counts them
    area: int


@functools.lru_cache(maxsize=4)
def _fly_over(level: Level) -> _Panorama:
    """Stitch slices of the screen as it scrolls. If the game freezes, the picture ends there."""
    env = MarioEnv(level, "builtin")
    memory = env.nes.ram
    stage = ram.stage(memory)
    area = ram.area(memory)
    shape = (SCREEN_HEIGHT - STATUS_BAR_HEIGHT, _LONGEST_AREA + SCREEN_WIDTH, 3)
    picture = np.zeros(shape, np.uint8)
    picture[:, :SCREEN_WIDTH] = env.render()[STATUS_BAR_HEIGHT:]
    drawn = 0  # the picture is filled up to this x
    end = _LONGEST_AREA
    pole = None
    still_frames = 0
    for frame in range(_LONGEST_FLIGHT):
        left = ram.camera_x(memory)  # a frame shows where the camera was before it
        _fly(memory)
        if not 0 <= left < end or not try_frame(env.nes, _RIGHT_BUTTON):
            break
        still_frames = still_frames + 1 if ram.camera_x(memory) <= left else 0
        pole = pole or _flagpole_x(memory)
        if pole:
            end = min(end, pole + _PAST_THE_FLAGPOLE)
        stop = left + SCREEN_WIDTH - _SLICE  # a lift is shown only once it is well in view
        if still_frames > _PATIENCE:
            stop = end = left + SCREEN_WIDTH
        if stop - drawn >= _SLICE and frame > _MARIO_STILL_SHOWS:
            start = max(drawn, left)
            picture[:, start:stop] = env.render()[STATUS_BAR_HEIGHT:, start - left : stop - left]
            drawn = stop
        if drawn >= end:
            break
    if drawn < end:
        end = max(drawn, SCREEN_WIDTH)
    picture = picture[:, :end].copy()
    picture.flags.writeable = False
    return _Panorama(picture, pole, stage, area)


def _flagpole_x(memory: Any) -> int | None:
    """Return None until the flag has scrolled near enough for the game to make it."""
    if memory[ram.OBJECT_KIND + _FLAG_SLOT] != _FLAG:
        return None
    page = memory[ram.OBJECT_PAGE + _FLAG_SLOT]
    return ram.signed_word(page, memory[ram.OBJECT_X + _FLAG_SLOT]) + _FLAG_WIDTH


def _fly(memory: Any) -> None:
    """Hold Mario above the screen at full speed, turn off the mazes, and remove the enemies."""
    memory[ram.PLAYER_SCREEN_ROW] = 0
    memory[ram.PLAYER_Y] = 0x80
    memory[ram.FALL_SPEED] = 0
    memory[ram.PLAYER_SPEED] = _RUNNING_SPEED
    memory[_MAZE_LOOP_PENDING] = 0
    for slot in _ENEMY_SLOTS:
        if memory[ram.OBJECT_KIND + slot] not in _LIFTS:
            memory[ram.OBJECT_IN_USE + slot] = 0

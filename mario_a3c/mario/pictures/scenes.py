"""What a watcher is told of each frame of Mario, and the scene that ends an episode."""

import dataclasses
from collections.abc import Iterator

from mario_a3c.games.maps import Atlas, Position, Tracker
from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.pictures.atlas import MarioAtlas
from mario_a3c.mario.pictures.panorama import MarioMap
from mario_a3c.mario.rules import ram
from mario_a3c.mario.stages.levels import Level
from mario_a3c.nes import palette

_LONGEST_ENDING = 950  # frames. The princess would wait for ever


class MarioTracker(Tracker):
    """Reads Mario's position from one environment's RAM."""

    colours = palette.RGB[[0x16, 0x27, 0x18, 0x37]]  # his red, skin and brown, and fiery cream

    def __init__(self, mario: MarioEnv) -> None:
        self._mario = mario
        self._level: Level | None = None
        self._first_area = 0

    def position(self) -> Position:
        mario = self._mario
        memory = mario.nes.ram
        referee = mario.referee
        level = mario.level
        if mario.whole_game:
            level = dataclasses.replace(level, world=referee.world, stage=referee.stage)
        area = ram.area(memory)
        x = ram.player_x(memory)
        if level != self._level:
            self._level = level
            self._first_area = area
        return Position(
            map=MarioMap(level),
            area=area,
            x=x,
            y=ram.player_y(memory),
            camera=ram.camera_x(memory),
            along=x if area == self._first_area else referee.distance - referee.earlier_distance,
            distance=referee.distance,
            earlier_distance=referee.earlier_distance,
            is_small=not memory[ram.POWER_UP],
            in_control=ram.in_control(memory),
            buttons=mario.buttons,
        )

    def atlas(self) -> Atlas:
        return MarioAtlas(self._mario.pool)

    @property
    def has_next_life(self) -> bool:
        return self._mario.has_next_life

    def play_ending(self) -> Iterator[None]:
        """Play the death, the walk to the castle or the rescue, and yield after each frame.

        It stops before the screen goes black. An episode that was cut short has no ending.
        """
        memory = self._mario.nes.ram
        if self._mario.referee.frozen or not (ram.at_goal(memory) or ram.is_dying(memory)):
            return
        for _ in range(_LONGEST_ENDING):
            is_live = memory[ram.MODE] == ram.PLAYING and memory[ram.MODE_TASK] == ram.RUNNING
            is_live &= memory[ram.PLAYER_STATE] != ram.LOSING_LIFE
            if not (is_live or memory[ram.MODE] == ram.CASTLE_WON):
                return
            has_advanced = self._mario.play_on()
            yield
            if not has_advanced:
                return

"""Mario as the game draws him, for a picture of many games at once.

On each frame the game lists in RAM the eight tiles that make up Mario. A pose is that list. Its
pixels and colours are read from a running console, so no picture of him is stored here.
"""

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.games.batch import Batch, EnvBatch
from mario_a3c.games.maps import Sprite, Sprites, StageMap
from mario_a3c.mario.env import MarioEnv, frames_per_second
from mario_a3c.mario.rules import ram
from mario_a3c.mario.stages.booting import try_frame
from mario_a3c.mario.stages.levels import Level
from mario_a3c.nes import palette

# Mario's entries in the game's copy of the sprite table. Each is a y, a tile, attributes and an x.
_ROWS, _COLUMNS = 4, 2
_TILES = slice(0x0205, 0x0225, 4)
_ATTRIBUTES = slice(0x0206, 0x0226, 4)
# The bits of an attribute byte.
_PALETTE = 0x03
_BEHIND_BACKGROUND = 0x20
_FLIP_X = 0x40
_FLIP_Y = 0x80

_TILE_SIDE = 8
_FIRST_SPRITE_COLOUR = 16  # in the console's palette memory
_FIRE = 2  # as a power-up
_FIRE_COLOURS = (0x37, 0x27, 0x16)  # which the game then loads in place of Mario's own
_LONGEST_ENDING = 240  # frames
_BELOW_THE_SCREEN = 240


class _Pose(NamedTuple):
    tiles: bytes
    attributes: bytes
    has_fire: bool


def pose_of(memory: Any) -> Hashable:
    """Return how Mario looks now, for `MarioSprites.picture`."""
    has_fire = memory[ram.POWER_UP] == _FIRE
    return _Pose(bytes(memory[_TILES]), bytes(memory[_ATTRIBUTES]), has_fire)


class MarioSprites(Sprites):
    name = "Mario"
    centre = (8, 23)  # the console draws a sprite one line below its y

    def __init__(self, stage: StageMap, level: Level) -> None:
        self.frames_per_second = frames_per_second(level)
        self._stage = stage
        self._level = level
        self._spare_games: dict[str, MarioEnv] = {}  # by emulator
        console: Any = self._started().nes
        self._patterns = console.cartridge["patterns"][0].reshape(-1, 2, _TILE_SIDE)
        self._palettes = console.machine["palette"][_FIRST_SPRITE_COLOUR:].reshape(4, 4).copy()

    def now(self, games: Batch, slot: int) -> Sprite | None:
        point = self._stage.locate(games, slot)
        if point is None:
            return None
        return Sprite(*point, pose_of(games.ram(slot)))

    def ending(self, games: Batch, slot: int) -> Iterator[Sprite]:
        """It lasts until he has fallen off the screen, or has gone into the castle or a pipe."""
        memory = games.ram(slot)
        if not (ram.at_goal(memory) or ram.is_dying(memory)):
            return
        state = games.save_state(slot)
        if state.emulator not in self._spare_games:
            self._spare_games[state.emulator] = MarioEnv(self._level, state.emulator, view="ram")
        mario = self._spare_games[state.emulator]
        mario.restore_state(state)
        copy = EnvBatch([mario])
        for _ in range(_LONGEST_ENDING):
            if not try_frame(mario.nes, 0):  # the game has frozen
                return
            sprite = self.now(copy, 0)
            is_hidden = mario.nes.ram[_ATTRIBUTES.start] & _BEHIND_BACKGROUND
            if not sprite or is_hidden or ram.player_y(mario.nes.ram) > _BELOW_THE_SCREEN:
                return
            yield sprite

    def picture(self, pose: Hashable) -> np.ndarray:
        assert isinstance(pose, _Pose)
        tiles = [
            self._tile(number, attributes, pose.has_fire)
            for number, attributes in zip(pose.tiles, pose.attributes, strict=True)
        ]
        rows = [np.hstack(tiles[row * _COLUMNS :][:_COLUMNS]) for row in range(_ROWS)]
        return np.vstack(rows)

    def music(self) -> Iterator[np.ndarray | None]:
        """Mario hovers above the screen, where nothing can touch him, and the clock stands."""
        mario = self._started()
        memory = mario.nes.ram
        clock = bytes(memory[ram.CLOCK_DIGITS])
        while True:
            memory[ram.PLAYER_SCREEN_ROW] = 0
            memory[ram.PLAYER_Y] = 0x80
            memory[ram.FALL_SPEED] = 0
            memory[ram.CLOCK_DIGITS] = clock
            is_alive = try_frame(mario.nes, 0)
            yield mario.nes.sound() if is_alive else None

    def _started(self) -> MarioEnv:
        mario = MarioEnv(self._level, "builtin")
        mario.reset(seed=0)
        return mario

    def _tile(self, number: int, attributes: int, has_fire: bool) -> np.ndarray:
        """Return RGBA [8, 8, 4]. A pattern has two planes of bits, which together pick a colour."""
        low, high = np.unpackbits(self._patterns[number][..., None], axis=-1)
        entries = low + 2 * high
        if attributes & _FLIP_X:
            entries = entries[:, ::-1]
        if attributes & _FLIP_Y:
            entries = entries[::-1]
        colours = self._palettes[attributes & _PALETTE].copy()
        if has_fire and not attributes & _PALETTE:
            colours[1:] = _FIRE_COLOURS
        opacity = np.where(entries == 0, 0, 255).astype(np.uint8)
        return np.dstack([palette.RGB[colours[entries]], opacity])

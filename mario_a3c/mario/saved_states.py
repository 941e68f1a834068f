"""Mario's saved states as plain bytes, for the archive."""

import functools
import json
import zlib
from array import array

import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.games.maps import Spot
from mario_a3c.games.saved_states import DAMAGED, SavedStates
from mario_a3c.mario.pictures.atlas import spot_in
from mario_a3c.mario.rules import ram
from mario_a3c.mario.rules.judging import LAST_STAGE, Referee
from mario_a3c.mario.session import SavedState
from mario_a3c.mario.stages.levels import ANY_GENERATED, Level, parse_level, parse_levels
from mario_a3c.mario.stages.pool import StagePool, grouped_drawings
from mario_a3c.nes import Emulator, power_on, snapshots

_MOST_HEADER_BYTES = 2**16

_level_of = functools.lru_cache(maxsize=256)(parse_level)


class MarioStates(SavedStates):
    """Of the built-in console. A state is its level and referee as JSON, and then its snapshot."""

    needs_seeds = True  # with none, a whole game goes on with its next life

    def __init__(self, pool: StagePool) -> None:
        self._pool = pool
        self._levels = pool.levels
        self._drawn = {level.name: level for level in pool.levels if level.drawing}
        self._regulars = set(pool.levels) - {ANY_GENERATED, *grouped_drawings(pool.levels)}
        self._is_mixed = 0 < len(self._regulars) < len(set(pool.levels))
        self._consoles: dict[Level, Emulator] = {}  # to look at states in, by `Level.game`

    def pack(self, state: SavedState) -> bytes:
        level = state.level
        header = {
            "drawn": bool(level.drawing),
            "level": level.name if level.drawing else level.id,
            "buttons": state.buttons,
            "referee": vars(state.referee) | {"furthest": state.referee.furthest.tolist()},
        }
        return zlib.compress(json.dumps(header).encode(), 1) + snapshots.to_bytes(state.snapshot)

    def unpack(self, packed: bytes) -> SavedState:
        try:
            reader = zlib.decompressobj()
            header = json.loads(reader.decompress(packed, _MOST_HEADER_BYTES))
            name = header["level"]
            level = self._drawn[name] if header["drawn"] else _level_of(name)
            furthest = array("i", header["referee"]["furthest"])
            referee = Referee(**header["referee"] | {"furthest": furthest})
            buttons = int(header["buttons"])
            is_in_an_area = 0 <= referee.area < len(furthest) == ram.AREAS
            if level is None or not is_in_an_area:  # compiled code checks neither
                raise ValueError("it is nowhere")
        except (zlib.error, KeyError, OverflowError, TypeError, ValueError) as error:
            raise InputError(DAMAGED) from error
        snapshot = snapshots.from_bytes(reader.unused_data)
        return SavedState(snapshot, referee, level, "builtin", buttons, rom_owner=None)

    def may_recur(self, state: SavedState) -> bool:
        """Generated stages, and drawn ones by the hundred, give way if the list has others."""
        return state.level in self._regulars or not self._is_mixed

    def screen(self, state: SavedState) -> np.ndarray:
        return self._console_in(state).rgb()

    def spot(self, state: SavedState) -> Spot:
        is_whole_game = self._levels[0].whole_game
        stage = None if is_whole_game else self._pool.key(state.level)
        return spot_in(self._console_in(state).ram, stage)

    def _console_in(self, state: SavedState) -> Emulator:
        """It lacks a generated or drawn stage's patches, so it is only for looking at."""
        game = state.level.game
        if game not in self._consoles:
            self._consoles[game] = power_on("builtin", game.rom)
        console = self._consoles[game]
        console.restore(state.snapshot)
        return console

    def fits(self, env: str) -> bool:
        levels = parse_levels(env)
        return len(levels) == 1 and self._has(levels[0])

    def _has(self, level: Level) -> bool:
        first = self._levels[0]
        if first.whole_game:
            return level.is_original and level.game == first
        return level in self._levels or (level.seed is not None and ANY_GENERATED in self._levels)

    def route_env(self, state: SavedState) -> str | None:
        """In the whole game, a way that was shown from a stage's start never saw power-on."""
        began_in_a_stage = self._levels[0].whole_game and not state.level.whole_game
        return None if began_in_a_stage else state.level.id

    def progress(self, state: SavedState) -> tuple[int, ...]:
        referee = state.referee
        within_the_stage = referee.distance - referee.earlier_distance
        if state.level.whole_game:
            return referee.world, referee.stage, within_the_stage
        return (within_the_stage,)

    def is_victory(self, state: SavedState) -> bool:
        """A list of stages has no one end, and a journey through it goes by `progress`."""
        level = state.level
        referee = state.referee
        if len(self._levels) > 1 or level != self._levels[0] or not referee.is_stage_cleared:
            return False
        is_last_stage = (referee.world, referee.stage) == (level.last_world, LAST_STAGE)
        return is_last_stage or not level.whole_game

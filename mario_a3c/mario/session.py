"""One console's game: how its episodes begin, and how it is saved and described."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.mario.rules import ram
from mario_a3c.mario.rules.judging import Referee
from mario_a3c.mario.stages.booting import patches_of, start_of, try_frame, wait_for
from mario_a3c.mario.stages.levels import Level, stage_name
from mario_a3c.mario.stages.pool import StagePool
from mario_a3c.nes import Emulator
from mario_a3c.nes.rom_file import RomSource
from mario_a3c.wrappers.base import Options

# Frames. In a real or generated stage, no enemy can reach an idle Mario within the first.
_SAFE_WAIT = 30
_TIME_TO_REACT = 60


class SavedState(NamedTuple):
    """A game in progress, which any console of the same emulator and ROM can go on from."""

    snapshot: Any  # the emulator's own
    referee: Referee
    level: Level
    emulator: str
    buttons: int  # of the last frame
    rom_owner: Emulator | None  # see `booting.Start`


class GameSession:
    """One game, without its stepping, which `MarioEnv` does in Python and the batch compiles.

    `switch_on` takes a ROM and returns a console. It is called again if the ROM changes.
    """

    def __init__(
        self, pool: StagePool, emulator: str, switch_on: Callable[[RomSource], Emulator]
    ) -> None:
        self.pool = pool
        self.whole_game = pool.levels[0].whole_game
        self.level = pool.levels[0].game
        self.nes = switch_on(self.level.rom)
        self.referee = Referee()
        self.buttons = 0  # of the last frame
        self.is_running = False
        self.has_next_life = False
        self._emulator = emulator
        self._switch_on = switch_on
        self._games = {level.game for level in pool.levels}
        self._rom_owner: Emulator | None = None

    def begin(self, generator: np.random.Generator, is_seeded: bool, options: Options) -> None:
        """Start an episode: from a saved state, with the next life, or at a stage's start.

        `options` come from `read_options`. A seeded reset starts a new game, whatever lives remain.
        """
        options = options or {}
        if options.get("state") is not None:
            self.restore_state(options["state"])
            return
        if self.has_next_life and not is_seeded:
            self._take_next_life()
        else:
            level = self.pool.draw(generator, options.get("level"))
            self.enter(level, options.get("midway", False))
            self.nes.drift(options.get("drift", 0.0))
        self.is_running = True
        self.has_next_life = False

    def frames_to_wait(
        self, generator: np.random.Generator, noops: int, options: dict[str, Any]
    ) -> int:
        """Return how many frames to idle for after `begin`: at random, up to `noops`.

        This is the no-op start of Mnih et al. 2015. It ends well before an idle Mario would die.
        """
        if "state" in options:
            return 0
        if "wait" in options:
            return operator.index(options["wait"])
        wait = int(generator.integers(noops + 1)) if noops else 0
        if wait <= _SAFE_WAIT and not self.level.drawing:
            return wait
        longest = self._frames_survived_idle(wait + _TIME_TO_REACT) - _TIME_TO_REACT
        return wait % (max(longest, 0) + 1)

    def _frames_survived_idle(self, most: int) -> int:
        """Try up to so many frames with no button pressed, and then put the game back."""
        memory = self.nes.ram
        start = self.nes.snapshot()
        frames = 0
        while frames < most and ram.in_control(memory) and not ram.is_dying(memory):
            if not try_frame(self.nes):
                break
            frames += 1
        self.nes.restore(start)
        return frames

    def _take_next_life(self) -> None:
        memory = self.nes.ram
        earlier_distance = self.referee.earlier_distance
        spare_lives = memory[ram.SPARE_LIVES]
        has_respawned = (
            not self.referee.frozen
            and wait_for(lambda: not ram.in_control(memory), self._advance)
            and wait_for(lambda: ram.in_control(memory), self._advance)
        )
        if not has_respawned:
            # Boot afresh into the stage that the frozen game would have shown next.
            stage = self.level.stage_at(self.referee.world, self.referee.stage)
            if self.referee.is_stage_cleared:
                stage = stage.following
                earlier_distance = self.referee.distance
            self._load(self.level, *start_of(self._emulator, stage))
            self.nes.ram[ram.SPARE_LIVES] = max(spare_lives - 1, 0)
        self.referee = Referee.starting(self.nes.ram, earlier_distance)
        self.buttons = 0

    def enter(self, level: Level, midway: bool = False) -> None:
        """Put Mario at the start of a level, or at its midway point."""
        self._check_rom(level, "stage")
        self._load(level, *start_of(self._emulator, level, midway))
        self.referee = Referee.starting(self.nes.ram)
        self.buttons = 0

    def save_state(self) -> SavedState:
        """Return what `restore_state`, or a reset's option "state", goes on from."""
        return SavedState(
            snapshot=self.nes.snapshot(),
            referee=self.referee.copy(),
            level=self.level,
            emulator=self._emulator,
            buttons=self.buttons,
            rom_owner=self._rom_owner,
        )

    def restore_state(self, state: SavedState) -> None:
        """Go on from a saved state, as a new attempt: the count towards a stall starts again."""
        if not isinstance(state, SavedState):
            raise InputError(f"a state must come from save_state(), not be {type(state).__name__}")
        if state.emulator != self._emulator:
            raise InputError(
                f"this state was saved on the emulator {state.emulator}, not {self._emulator}"
            )
        self._check_rom(state.level, "state")
        self._load(state.level, state.snapshot, state.rom_owner)
        self.referee = state.referee.copy()
        self.buttons = state.buttons
        self.referee.frames_without_progress = 0
        self.is_running = not (self.referee.dead or self.referee.out_of_time)
        has_spares = self.whole_game and self.nes.ram[ram.SPARE_LIVES] > 0
        self.has_next_life = has_spares and not self.is_running

    def _check_rom(self, level: Level, what: str) -> None:
        if level.game not in self._games:
            ours = self.level.title
            raise InputError(f"this {what} is of another ROM: {level.title}, not {ours}")

    def _load(self, level: Level, snapshot: Any, rom_owner: Emulator | None) -> None:
        if level.lost_levels != self.level.lost_levels:
            self.nes = self._switch_on(level.rom)
        if level != self.level and not (level.is_original and self.level.is_original):
            self.nes.patch(patches_of(level))
        self.nes.restore(snapshot)
        self.level = level
        self._rom_owner = rom_owner

    def _advance(self, buttons: int = 0) -> bool:
        """Run one frame. Return False if the console has jammed."""
        return try_frame(self.nes, buttons)

    def stage_name(self, world: int, stage: int) -> str:
        """Return the name in `info`. A generated or drawn stage ignores the game's numbers."""
        if not self.level.is_original:
            return self.level.name
        prefix = self.pool.lost_prefix if self.level.lost_levels else ""
        return prefix + stage_name(world, stage)

    def info(self) -> dict[str, Any]:
        """Return Gymnasium's `info` for the last frame."""
        referee = self.referee
        return {
            "stage": self.stage_name(referee.world, referee.stage),
            "x": referee.x,
            "distance": referee.distance,
            "flag": referee.clears > 0,
            "dead": referee.dead,
            **ram.status(self.nes.ram),
        }

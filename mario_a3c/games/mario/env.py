"""Super Mario Bros. as a Gymnasium environment, on either emulator."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from mario_a3c.errors import RunError
from mario_a3c.games.filming import FrameListener
from mario_a3c.games.mario import ram as game
from mario_a3c.games.mario.nes import Emulator, power_on
from mario_a3c.games.mario.rules import Referee
from mario_a3c.games.mario.stages import Level, rom_path, stage_name
from mario_a3c.wrappers.base import Options, Reset, Step

FRAMES_PER_SECOND = 60
SCREEN_SHAPE = (240, 256)
STATUS_BAR_HEIGHT = 32

_START_BUTTON = 8
_LONGEST_CUTSCENE = 5000
# In these worlds the walk to stage 2's pipe is an area of its own, which shifts the later ones.
_WORLDS_WITH_INTRO = {False: (1, 2, 4, 7), True: (1, 3)}


def _wait_for(condition: Callable[[], bool], advance: Callable[[int], None]) -> None:
    for _ in range(_LONGEST_CUTSCENE):
        if condition():
            return
        advance(0)
    raise RunError("the game stopped responding")


def start_level(nes: Emulator, level: Level) -> None:
    """Take a console from power-on to the first frame in which Mario can move."""
    ram = nes.ram
    _wait_for(lambda: ram[game.MODE_TASK] == game.RUNNING, nes.advance)
    if not level.whole_game:
        skips_intro = level.stage > 1 and level.world in _WORLDS_WITH_INTRO[level.lost_levels]
        ram[game.WORLD], ram[game.STAGE] = level.world - 1, level.stage - 1
        ram[game.AREA] = level.stage - 1 + skips_intro
    _wait_for(lambda: ram[game.MODE] != game.TITLE, lambda _: nes.advance(_START_BUTTON))

    def hurry(buttons: int) -> None:
        ram[game.SCREEN_TIMER] = 0  # the card that shows the lives is most of the wait
        nes.advance(buttons)

    _wait_for(lambda: game.in_control(ram), hurry)


class SavedState(NamedTuple):
    """A game in progress, which any console with the same cartridge can go on from."""

    snapshot: Any
    referee: Referee


# Booting takes hundreds of frames, and a run on every stage would repeat it thousands of times.
_BUILTIN_STARTS: dict[Level, Any] = {}


class MarioEnv(gym.Env):
    """A step is one frame with a byte of buttons held. Observations are the screen in gray.

    An episode is one life. Cutscenes pass inside the step that starts them. In the whole game,
    play goes on from stage to stage, and a reset with no seed takes the next life, if any is left.
    With several stages, a reset picks the one in its option "level", or else one at random.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": FRAMES_PER_SECOND}  # noqa: RUF012

    def __init__(
        self, levels: Level | Sequence[Level], emulator: str, on_frame: FrameListener | None = None
    ) -> None:
        self._levels = [levels] if isinstance(levels, Level) else list(levels)
        level = self._levels[0]
        self.observation_space = gym.spaces.Box(0, 255, SCREEN_SHAPE, np.uint8)
        self.action_space = gym.spaces.Discrete(256)
        self.render_mode = "rgb_array"
        self.nes = power_on(emulator, rom_path(level.lost_levels))
        self._whole_game, self._last_world = level.whole_game, level.last_world
        self._on_frame = on_frame
        self._power_on = self.nes.snapshot()
        self._starts = _BUILTIN_STARTS if emulator == "builtin" else {}
        self._enter(level)
        self.referee = Referee(self.nes.ram)
        self._running = False
        self.has_next_life = False

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        super().reset(seed=seed)
        ram = self.nes.ram
        if self.has_next_life and seed is None:
            _wait_for(lambda: not game.in_control(ram), self._advance)
            _wait_for(lambda: game.in_control(ram), self._advance)
            self.referee = Referee(ram, self.referee.earlier_distance)
        else:
            self._enter((options or {}).get("level") or self._any_level())
            self.referee = Referee(ram)
        self._running, self.has_next_life = True, False
        return self.nes.gray(), self.info()

    def _any_level(self) -> Level:
        return self._levels[self.np_random.integers(len(self._levels))]

    def _enter(self, level: Level) -> None:
        if level not in self._starts:
            self.nes.restore(self._power_on)
            start_level(self.nes, level)
            self._starts[level] = self.nes.snapshot()
        self.nes.restore(self._starts[level])

    def save_state(self) -> SavedState:
        return SavedState(self.nes.snapshot(), self.referee.copy_for(self.nes.ram))

    def start_after(self, wait: int) -> None:
        """Start again, and idle for so many frames."""
        self.reset()
        self.play(0, wait)

    def restore_state(self, state: SavedState) -> None:
        self.nes.restore(state.snapshot)
        self.referee = state.referee.copy_for(self.nes.ram)
        self.referee.frames_without_progress = 0
        self._running, self.has_next_life = True, False

    def step(self, action: int) -> Step:
        return self.hold(action, 1)

    def hold(self, action: int, frames: int) -> Step:
        """Step several frames, judging each and drawing only the last."""
        reward, terminated, truncated = self.play(action, frames, draw=True)
        return self.nes.gray(), reward, terminated, truncated, self.info()

    def play(self, action: int, frames: int, draw: bool = False) -> tuple[float, bool, bool]:
        """Return the reward, and whether the episode was terminated or truncated."""
        if not self._running:
            raise gym.error.ResetNeeded("the episode is over; call reset()")
        ram, referee, buttons = self.nes.ram, self.referee, int(action)
        reward, won = 0.0, False
        for frame in range(1, frames + 1):
            self._advance(buttons, gray_next=draw and frame == frames)
            reward += referee.judge_frame()
            if referee.dead or referee.out_of_time:
                self.has_next_life = self._whole_game and ram[game.SPARE_LIVES] > 0
                break
            if not game.in_control(ram):
                won = self._has_won()
                if not won:
                    _wait_for(lambda: game.in_control(ram), self._advance)
                    reward += referee.judge_cutscene(follow=self._whole_game)
                    won = self._has_won()
                break
        terminated, truncated = referee.dead or won, referee.out_of_time
        self._running = not (terminated or truncated)
        return reward, terminated, truncated

    def play_on(self, frames: int) -> None:
        """Let a watcher see the fall or the flag that ended the episode."""
        for _ in range(frames):
            self._advance(0)

    def render(self) -> Any:
        return self.nes.rgb()

    def _advance(self, buttons: int, gray_next: bool = False) -> None:
        self.nes.advance(buttons, gray_next)
        if self._on_frame:
            self._on_frame(self.nes.rgb())

    def _has_won(self) -> bool:
        if not self._whole_game:
            return self.referee.clears > 0
        return self.referee.stage == (self._last_world, 4) and game.at_goal(self.nes.ram)

    def info(self) -> dict[str, Any]:
        referee = self.referee
        return {
            "stage": stage_name(*referee.stage),
            "x": referee.x,
            "y": game.player_y(self.nes.ram),
            "distance": referee.distance,
            "flag": referee.clears > 0,
            "dead": referee.dead,
        }

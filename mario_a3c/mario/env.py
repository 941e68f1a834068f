"""Super Mario Bros. as a Gymnasium environment, on either emulator."""

import functools
from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from mario_a3c.games.filming import FrameListener
from mario_a3c.mario.rules import judging as rules
from mario_a3c.mario.rules import ram
from mario_a3c.mario.rules.squares import square_names, square_number
from mario_a3c.mario.session import GameSession, SavedState
from mario_a3c.mario.stages.booting import rom_of, start_level, switch_on, try_frame, wait_for
from mario_a3c.mario.stages.levels import ANY_GENERATED, Level
from mario_a3c.mario.stages.pool import StagePool
from mario_a3c.mario.starting import frames_to_wait, read_options
from mario_a3c.nes.regions import PAL, region_of
from mario_a3c.wrappers.base import Options, Reset, Step

__all__ = ["MarioEnv", "SavedState", "start_level"]

SCREEN_SHAPE = (240, 256)
STATUS_BAR_HEIGHT = 32
VIEW_SHAPES = {"gray": SCREEN_SHAPE, "rgb": (*SCREEN_SHAPE, 3), "ram": (ram.SIZE,)}
EPISODE_OVER = "the episode is over; call reset()"


def frames_per_second(level: Level) -> int:
    """The first game's ROM is the European one, for 50 Hz."""
    return region_of(rom_of(level.lost_levels)).frames_per_second


class MarioEnv(GameSession, gym.Env):
    """A step is one frame with a byte of buttons held. Observations are one of `VIEW_SHAPES`.

    An episode is one life. Cutscenes pass inside the step that starts them. In the whole game,
    play goes on from stage to stage, and a reset with no seed takes the next life, if any is left.
    A reset starts the stage in its options, or else one at random, and idles up to `noops` frames.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": PAL.frames_per_second}  # noqa: RUF012

    def __init__(
        self,
        levels: Level | Sequence[Level] | StagePool,
        emulator: str,
        on_frame: FrameListener | None = None,
        sticky_frames: float = 0.0,
        view: str = "gray",
        noops: int = 0,
    ) -> None:
        pool = levels if isinstance(levels, StagePool) else StagePool.of(levels)
        super().__init__(pool, emulator, functools.partial(switch_on, emulator))
        self.observation_space = gym.spaces.Box(0, 255, VIEW_SHAPES[view], np.uint8)
        self.action_space = gym.spaces.Discrete(256)
        self.metadata = self.metadata | {"render_fps": frames_per_second(pool.levels[0])}
        self.render_mode = "rgb_array"
        self._on_frame, self.sticky_frames, self._view = on_frame, sticky_frames, view
        self._noops = noops
        self._is_jammed = False
        if pool.levels[0] != ANY_GENERATED:
            self.enter(pool.levels[0])

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        options = read_options(options, self.pool)
        super().reset(seed=seed)
        self.begin(self.np_random, seed is not None, options)
        self._is_jammed = False
        self.metadata["render_fps"] = frames_per_second(self.level)
        if wait := frames_to_wait(self, self.np_random, self._noops, options):
            self._idle(wait)
        return self.observe(), self.info()

    def start_after(self, wait: int) -> None:
        """Start again, and idle for so many frames."""
        self.begin(self.np_random, False, None)
        self._idle(wait)

    def _idle(self, frames: int) -> None:
        self.play(0, frames)
        self.is_running = True  # if the episode ended in its no-ops, its first step says so

    def step(self, action: int) -> Step:
        return self.hold(action, 1)

    def hold(self, action: int, frames: int) -> Step:
        """Step several frames, judging each and drawing only the last."""
        reward, terminated, truncated = self.play(action, frames, draw=self._view == "gray")
        return self.observe(), reward, terminated, truncated, self.info()

    def play(self, action: int, frames: int, draw: bool = False) -> tuple[float, bool, bool]:
        """Return the reward, and whether the episode was terminated or truncated."""
        if not self.is_running:
            raise gym.error.ResetNeeded(EPISODE_OVER)
        memory, referee, sticky = self.nes.ram, self.referee, self.sticky_frames
        reward, won = 0.0, False
        for frame in range(1, frames + 1):
            if not sticky or self.np_random.random() >= sticky:
                self.buttons = int(action)
            if not self._advance(self.buttons, gray_next=draw and frame == frames):
                rules.judge_freeze(referee)
                break
            reward += rules.judge_frame(referee, memory)
            if referee.dead or referee.out_of_time:
                break
            if not ram.in_control(memory):
                won = self._has_won()
                if not won:
                    self.buttons = 0
                    if wait_for(lambda: ram.in_control(memory), self._advance):
                        reward += rules.judge_cutscene(referee, memory, self.whole_game)
                        won = self._has_won()
                    else:
                        rules.judge_freeze(referee)
                break
        terminated, truncated = referee.dead or won, referee.out_of_time
        is_lost = referee.dead or referee.out_of_time
        self.has_next_life = is_lost and self.whole_game and memory[ram.SPARE_LIVES] > 0
        self.is_running = not (terminated or truncated)
        return reward, terminated, truncated

    def play_on(self, frames: int) -> bool:
        """Let a watcher see the fall or the flag that ended the episode. False if the game jams."""
        return all(self._advance() for _ in range(frames))

    def observe(self) -> np.ndarray:
        if self._view == "ram":
            return np.array(self.nes.ram)
        if self._is_jammed:  # in the middle of a picture
            return np.zeros(VIEW_SHAPES[self._view], np.uint8)
        return self.nes.gray() if self._view == "gray" else self.nes.rgb()

    def coverage_place(self) -> str:
        return next(
            square_names(self.pool, self.level, [square_number(self.referee, self.nes.ram)])
        )

    def render(self) -> Any:
        return self.nes.rgb()

    def _advance(self, buttons: int = 0, gray_next: bool = False) -> bool:
        self._is_jammed = not try_frame(self.nes, buttons, gray_next)
        if self._on_frame:
            self._on_frame(self.nes.rgb(), self.nes.sound())
        return not self._is_jammed

    def _has_won(self) -> bool:
        return rules.has_won(self.referee, self.nes.ram, self.whole_game, self.level.last_world)

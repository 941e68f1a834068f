"""Super Mario Bros. as a Gymnasium environment, on either emulator."""

import functools
from collections import deque
from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from mario_a3c.games.batch import EPISODE_OVER, MOST_PRESSES
from mario_a3c.games.filming import FrameListener
from mario_a3c.mario.rules import judging, ram
from mario_a3c.mario.rules.squares import square_number
from mario_a3c.mario.session import GameSession
from mario_a3c.mario.stages.booting import try_frame, wait_for
from mario_a3c.mario.stages.levels import ANY_GENERATED, Level
from mario_a3c.mario.stages.options import read_options
from mario_a3c.mario.stages.pool import StagePool
from mario_a3c.mario.views.kinds import VIEW_SHAPES
from mario_a3c.nes import power_on
from mario_a3c.nes.regions import PAL, region_of
from mario_a3c.wrappers.base import Options, Reset, Step


def frames_per_second(level: Level) -> int:
    """Return the rate of the level's ROM. The first game's is the European one, at 50 Hz."""
    return region_of(level.rom).frames_per_second


class MarioEnv(GameSession, gym.Env):
    """The game before any preprocessing. A step is one frame, and an action is a byte of buttons.

    An episode is one life. A death or a win terminates it; the clock running out, or the game
    freezing, truncates it. A cutscene passes inside the step that starts it. In the whole game,
    play goes on from stage to stage, and a reset with no seed takes the next life, if any is left.

    Args:
        levels: a reset starts one of these at random, unless its options name a stage.
        emulator: "builtin" or "nes-py".
        on_frame: gets the picture and the sound of every frame, also in cutscenes.
        sticky_frames: the chance that a frame keeps the last one's buttons (Machado et al. 2018).
        view: the observation, of uint8: "gray" [240, 256], "rgb" [240, 256, 3] or "ram" [2048].
        noops: the most frames that a reset idles for.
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
        super().__init__(pool, emulator, functools.partial(power_on, emulator))
        self.observation_space = gym.spaces.Box(0, 255, VIEW_SHAPES[view], np.uint8)
        self.action_space = gym.spaces.Discrete(256)
        self.metadata = self.metadata | {"render_fps": frames_per_second(pool.levels[0])}
        self.render_mode = "rgb_array"
        self.sticky_frames = sticky_frames
        self._on_frame = on_frame
        self._view = view
        self._noops = noops
        self._is_jammed = False
        self._presses = deque[int](maxlen=MOST_PRESSES)
        if pool.levels[0] != ANY_GENERATED:
            self.enter(pool.levels[0])

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        options = read_options(options, self.pool)
        super().reset(seed=seed)
        self.begin(self.np_random, seed is not None, options)
        self._is_jammed = False
        self._presses.clear()
        self.metadata["render_fps"] = frames_per_second(self.level)
        wait = self.frames_to_wait(self.np_random, self._noops, options)
        if wait:
            self.play(0, wait)
            self.is_running = True  # if the episode ended in its no-ops, its first step says so
        return self.observe(), self.info()

    def step(self, action: int) -> Step:
        return self.hold(action, 1)

    def hold(self, action: int, frames: int) -> Step:
        """Step several frames, judging each and drawing only the last. `FrameSkip` calls this."""
        reward, terminated, truncated = self.play(action, frames, draw=self._view == "gray")
        return self.observe(), reward, terminated, truncated, self.info()

    def play(self, action: int, frames: int, draw: bool = False) -> tuple[float, bool, bool]:
        """Hold the buttons for so many frames, or until the life ends or a cutscene has passed.

        Return the reward, and whether the episode was terminated and whether it was truncated.
        `batch.stepping._play` is the compiled twin of this, and must change with it.
        """
        if not self.is_running:
            raise gym.error.ResetNeeded(EPISODE_OVER)
        memory = self.nes.ram
        referee = self.referee
        reward = 0.0
        won = False
        for frame in range(1, frames + 1):
            sticks = self.sticky_frames and self.np_random.random() < self.sticky_frames
            if not sticks:
                self.buttons = int(action)
            self._presses.append(self.buttons)
            if not self._advance(self.buttons, gray_next=draw and frame == frames):
                judging.judge_freeze(referee)
                break
            reward += judging.judge_frame(referee, memory)
            if referee.dead or referee.out_of_time:
                break
            if not ram.in_control(memory):
                if not self._has_won():
                    reward += self._pass_cutscene()
                won = self._has_won() and not referee.frozen
                break
        is_lost = referee.dead or referee.out_of_time
        self.has_next_life = is_lost and self.whole_game and memory[ram.SPARE_LIVES] > 0
        self.is_running = not (is_lost or won)
        return reward, referee.dead or won, referee.out_of_time

    def take_presses(self) -> bytes:
        """See `Batch.take_presses`. A cutscene takes none."""
        presses = bytes(self._presses)
        self._presses.clear()
        return presses

    def play_on(self) -> bool:
        """Run a frame after the episode's end, for a watcher. Return False if the game jams."""
        return self._advance()

    def observe(self) -> np.ndarray:
        if self._view == "ram":
            return np.array(self.nes.ram)
        if self._is_jammed:  # it stopped in the middle of a picture, so show black
            return np.zeros(VIEW_SHAPES[self._view], np.uint8)
        return self.nes.gray() if self._view == "gray" else self.nes.rgb()

    def coverage_place(self) -> str:
        """Return the name of the square that Mario is in."""
        square = square_number(self.referee, self.nes.ram)
        return next(self.pool.square_names(self.level, [square]))

    def render(self) -> Any:
        return self.nes.rgb()

    def _advance(self, buttons: int = 0, gray_next: bool = False) -> bool:
        self._is_jammed = not try_frame(self.nes, buttons, gray_next)
        if self._on_frame:
            self._on_frame(self.nes.rgb(), self.nes.sound())
        return not self._is_jammed

    def _pass_cutscene(self) -> float:
        """Idle until Mario can be steered again, and return the reward for where that is."""
        memory = self.nes.ram
        self.buttons = 0
        if wait_for(lambda: ram.in_control(memory), self._advance):
            return judging.judge_cutscene(self.referee, memory, self.whole_game)
        judging.judge_freeze(self.referee)
        return 0.0

    def _has_won(self) -> bool:
        return judging.has_won(self.referee, self.nes.ram, self.whole_game, self.level.last_world)

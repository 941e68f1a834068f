"""Any NES game as a Gymnasium environment."""

import contextlib
from typing import Any

import gymnasium as gym
import numpy as np

from mario_a3c.errors import RunError
from mario_a3c.games.batch import EPISODE_OVER
from mario_a3c.games.filming import FrameListener
from mario_a3c.games.roms.places import place_of
from mario_a3c.games.roms.session import RomSession
from mario_a3c.nes.regions import region_of
from mario_a3c.nes.rom_file import Rom
from mario_a3c.nes.state import HEIGHT, WIDTH
from mario_a3c.wrappers.base import Options, Reset, Step
from mario_a3c.wrappers.images import image_space


class RomEnv(RomSession, gym.Env):
    """The game before any preprocessing. A step is one frame, and an action is a byte of buttons.

    It pays nothing and never terminates. A crash or a freeze truncates it, and shows black.

    Args:
        lead_in, noops: how an episode starts; see `RomSession`.
        sticky_frames: the chance that a frame keeps the last one's buttons (Machado et al. 2018).
        in_colour: observations are uint8 [240, 256, 3], and not gray [240, 256].
        on_frame: gets the picture and the sound of every frame of a step.
    """

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(
        self,
        rom: Rom,
        lead_in: bytes = b"",
        noops: int = 0,
        sticky_frames: float = 0.0,
        in_colour: bool = False,
        on_frame: FrameListener | None = None,
    ) -> None:
        super().__init__(rom, lead_in, noops)
        shape = (HEIGHT, WIDTH, 3) if in_colour else (HEIGHT, WIDTH)
        self.observation_space = image_space(*shape)
        self.action_space = gym.spaces.Discrete(256)
        self.metadata = self.metadata | {"render_fps": region_of(rom).frames_per_second}
        self.render_mode = "rgb_array"
        self.sticky_frames = sticky_frames
        self._in_colour = in_colour
        self._on_frame = on_frame

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        super().reset(seed=seed)
        self._run(self.begin(self.np_random, options), on_frame=None)
        return self._observe(), self.info()

    def step(self, action: int) -> Step:
        return self.hold(action, 1)

    def hold(self, action: int, frames: int) -> Step:
        """Step several frames, and draw only the last. `FrameSkip` calls this."""
        if not self.is_running:
            raise gym.error.ResetNeeded(EPISODE_OVER)
        presses = self.press(int(action), frames, self.sticky_frames, self.np_random)
        has_read_controller = self._run(presses, self._on_frame)
        self.end_step(frames, has_read_controller)
        return self._observe(), 0.0, False, self.has_stopped, self.info()

    def _run(self, presses: bytes, on_frame: FrameListener | None) -> bool:
        """Run a frame for each press. Return whether any of them read the buttons."""
        has_read_controller = False
        for frame, buttons in enumerate(presses, 1):
            with contextlib.suppress(RunError):  # `end_step` sees a crash
                self.nes.advance(buttons, gray_next=frame == len(presses))
            has_read_controller |= self.nes.has_read_controller
            if on_frame:
                on_frame(self.nes.rgb(), self.nes.sound())
        return has_read_controller

    def _observe(self) -> np.ndarray:
        if self.has_stopped:
            return np.zeros(self.observation_space.shape or (), np.uint8)
        screen = self.nes.gray()
        self.note_place(place_of(screen))
        return self.nes.rgb() if self._in_colour else screen

    def render(self) -> Any:
        return self.nes.rgb()

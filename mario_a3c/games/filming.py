"""Hands a watcher the picture of an environment that has no way of its own to do so."""

from typing import Any, Protocol

import cv2
import gymnasium as gym
import numpy as np

from mario_a3c.errors import RunError, describe_error
from mario_a3c.machine import temporary_environment
from mario_a3c.wrappers.base import Step

has_window = False  # whether our window is open; it sets this itself

_NO_PICTURE = np.zeros((240, 16, 3), np.uint8)


class FrameListener(Protocol):
    """Takes each frame of a game, as uint8 [H, W, 3], and its sound if the game has any."""

    def __call__(self, screen: np.ndarray, sound: np.ndarray | None = None, /) -> None: ...


class FrameTap(gym.Wrapper):
    """Show what the environment renders, or else its observation if that is an image.

    Every picture is brought to the size of the first.
    """

    def __init__(self, env: gym.Env, on_frame: FrameListener) -> None:
        super().__init__(env)
        self._on_frame = on_frame
        self._size: tuple[int, int] | None = None
        self.pictures_per_second = env.metadata.get("render_fps")

    def step(self, action: Any) -> Step:
        result = self.env.step(action)
        observation = result[0]
        if self._size is None:
            # A game that draws with pygame starts the display for its first picture. A real one
            # needs a screen, and on macOS the main thread. If our window is open, it is started.
            with temporary_environment(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy"):
                picture = self._picture(observation)
            self._size = (picture.shape[1], picture.shape[0])
        else:
            picture = self._picture(observation)
        self._on_frame(cv2.resize(picture, self._size, interpolation=cv2.INTER_NEAREST))
        return result

    def _picture(self, observation: np.ndarray) -> np.ndarray:
        """Return uint8 [H, W, 3]."""
        image = self._rendered() if self.render_mode == "rgb_array" else observation
        if image.ndim not in (2, 3) or not image.size:
            return _NO_PICTURE
        image = np.atleast_3d(image)
        image = image[..., :3] if image.shape[2] >= 3 else image[..., :1]
        return np.broadcast_to(image, (*image.shape[:2], 3)).copy()

    def _rendered(self) -> np.ndarray:
        try:
            drawn = np.asarray(self.env.render())
            if drawn.dtype.kind in "fb" and drawn.max() <= 1:
                drawn = drawn * 255
            return np.clip(drawn, 0, 255).astype(np.uint8)
        except Exception as error:
            raise RunError(f"the environment cannot draw: {describe_error(error)}") from error

    def close(self) -> None:
        # Gymnasium's games shut all of pygame down as they close, and our window with it.
        if not has_window:
            super().close()

"""Hands a watcher the picture of an environment that has no way of its own to do so."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium as gym
import numpy as np

from mario_a3c.errors import RunError, describe_error
from mario_a3c.wrappers.base import Step

FrameListener = Callable[[np.ndarray], None]

_NO_PICTURE = np.zeros((240, 16, 3), np.uint8)


def lacks_display_server() -> bool:
    servers = ("SDL_VIDEODRIVER", "DISPLAY", "WAYLAND_DISPLAY")
    return sys.platform == "linux" and not any(map(os.environ.get, servers))


@contextlib.contextmanager
def _quiet_pygame() -> Iterator[None]:
    """A game that draws with pygame looks for a screen and speakers, and complains of none."""
    unused = {"SDL_AUDIODRIVER"} - os.environ.keys()
    unused |= {"SDL_VIDEODRIVER"} if lacks_display_server() else set()
    os.environ.update(dict.fromkeys(unused, "dummy"))
    try:
        yield
    finally:
        for name in unused:
            os.environ.pop(name, None)


class FrameTap(gym.Wrapper):
    """Show what the environment renders, or else its observation if that is an image."""

    def __init__(self, env: gym.Env, on_frame: FrameListener) -> None:
        super().__init__(env)
        self._on_frame = on_frame
        self._has_drawn = False

    def step(self, action: Any) -> Step:
        result = self.env.step(action)
        with contextlib.nullcontext() if self._has_drawn else _quiet_pygame():
            self._on_frame(self._picture(result[0]))
        self._has_drawn = True
        return result

    def _picture(self, observation: np.ndarray) -> np.ndarray:
        if self.render_mode == "rgb_array":
            try:
                observation = np.asarray(self.env.render(), np.uint8)
            except Exception as error:
                raise RunError(f"the environment cannot draw: {describe_error(error)}") from error
        if observation.ndim < 2:
            return _NO_PICTURE
        image = np.atleast_3d(observation)[..., :3]
        return np.broadcast_to(image, (*image.shape[:2], 3)).copy()

    def close(self) -> None:
        # Gymnasium's games shut all of pygame down as they close, and our window with it.
        pygame = sys.modules.get("pygame")
        if not (pygame and pygame.display.get_surface()):
            super().close()

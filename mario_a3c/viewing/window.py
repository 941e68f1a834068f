"""The window. SDL needs all of this to run on the main thread."""

import math
import os
import sys
import time

import numpy as np
import pygame

from mario_a3c.errors import InputError
from mario_a3c.playing.watching import Playthrough
from mario_a3c.viewing.panel import Composer

KEYS = "space pauses, right arrow steps, up and down change the speed, Q closes"

_SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8)
_FASTER = (pygame.K_UP, pygame.K_PLUS, pygame.K_EQUALS, pygame.K_KP_PLUS)
_SLOWER = (pygame.K_DOWN, pygame.K_MINUS, pygame.K_KP_MINUS)
_LONGEST_LAG = 0.25  # seconds; a slower machine plays slowly instead of jumping


class NoDisplayError(InputError):
    def __init__(self) -> None:
        super().__init__("there is no display to open a window on; `mario-a3c record` needs none")


def connect_to_display() -> None:
    servers = ("SDL_VIDEODRIVER", "DISPLAY", "WAYLAND_DISPLAY")
    if sys.platform == "linux" and not any(map(os.environ.get, servers)):
        raise NoDisplayError
    try:
        pygame.display.init()
    except pygame.error as error:
        raise NoDisplayError from error
    # With no server to talk to, SDL falls back to a driver that shows nothing.
    chosen = os.environ.get("SDL_VIDEODRIVER")
    if not chosen and pygame.display.get_driver() in ("offscreen", "dummy"):
        pygame.display.quit()
        raise NoDisplayError
    if pygame.display.get_driver() == "x11":
        # SDL would go through OpenGL, which with no GPU takes a third of a core.
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")


class Window:
    """Shows frames at the game's speed. Call `tick` until it returns False.

    `most_draws` limits how many frames a second are drawn; the others pass unseen.
    """

    def __init__(
        self, playthrough: Playthrough, episodes: int | None = None, most_draws: float = math.inf
    ) -> None:
        connect_to_display()
        self._frames, self._period = playthrough.frames(episodes), 1 / playthrough.frames_per_second
        self._shortest_wait = 1 / most_draws
        self._composer = Composer(playthrough, panel=True)
        self._frame = next(self._frames)
        self._speed = _SPEEDS.index(1)
        self._paused = False
        self._due = time.monotonic()
        self._title = ""

    def close(self) -> None:
        pygame.display.quit()

    def tick(self) -> bool:
        """Answer the keys, draw, and wait for the next frame."""
        try:
            if not all(self._handle(event) for event in pygame.event.get()):
                return False
            self._catch_up()
        except StopIteration:
            return False
        self._show(self._composer.compose(*self._frame))
        wait = self._period if self._paused else self._due - time.monotonic()
        time.sleep(max(min(wait, self._period), self._shortest_wait))
        return True

    def _catch_up(self) -> None:
        now = time.monotonic()
        self._due = now if self._paused else max(self._due, now - _LONGEST_LAG)
        while self._due < now:
            self._frame = next(self._frames)
            self._due += self._period / _SPEEDS[self._speed]

    def _handle(self, event: pygame.event.Event) -> bool:
        key = event.key if event.type == pygame.KEYDOWN else None
        if key == pygame.K_SPACE:
            self._paused = not self._paused
        elif key == pygame.K_RIGHT:
            self._paused = True
            record = self._frame[1]
            while self._frame[1] is record:
                self._frame = next(self._frames)
        elif key in _FASTER:
            self._speed = min(self._speed + 1, len(_SPEEDS) - 1)
        elif key in _SLOWER:
            self._speed = max(self._speed - 1, 0)
        return event.type != pygame.QUIT and key not in (pygame.K_q, pygame.K_ESCAPE)

    def _show(self, picture: np.ndarray) -> None:
        size = (picture.shape[1], picture.shape[0])
        title = f"mario-a3c - {_SPEEDS[self._speed]}x" + (" - paused" if self._paused else "")
        if title != self._title:
            self._title = title
            pygame.display.set_caption(title)
        surface = pygame.display.get_surface() or pygame.display.set_mode(size)
        surface.blit(pygame.image.frombuffer(picture.data, size, "RGB"), (0, 0))
        pygame.display.flip()

"""Puts pictures in a window of any size, with sharp pixels and the keys underneath."""

import math

import numpy as np
import pygame

from mario_a3c.games import filming
from mario_a3c.viewing.composer import BANNER_HEIGHT, draw_banner
from mario_a3c.viewing.panel import BACKGROUND, MUTED


class Screen:
    def __init__(self, picture: np.ndarray) -> None:
        self._canvas = np.zeros((len(picture) + BANNER_HEIGHT, *picture.shape[1:]), np.uint8)
        self._size = self._canvas.shape[1], len(self._canvas)
        self._window = pygame.Window("mario-a3c", self._size, resizable=True)
        self._keys, self._is_full = "", False
        filming.has_window = True

    def close(self) -> None:
        filming.has_window = False
        self._window.destroy()

    def toggle_full_screen(self) -> None:
        self._is_full = not self._is_full
        self._window.set_fullscreen(desktop=True) if self._is_full else self._window.set_windowed()

    def show(self, picture: np.ndarray, title: str, keys: str) -> None:
        canvas, size, surface = self._canvas, self._size, self._window.get_surface()
        canvas[: len(picture)] = picture
        if keys != self._keys:
            self._keys = keys
            draw_banner(canvas[len(picture) :], keys, MUTED)
        if title != self._window.title:
            self._window.title = title
        image = pygame.image.frombuffer(canvas.data, size, "RGB")
        if surface.get_size() != size:
            room = min(surface.get_width() / size[0], surface.get_height() / size[1])
            # The game is drawn at twice its size, so in halves all its pixels stay alike.
            image = pygame.transform.scale_by(image, math.floor(2 * room) / 2 if room > 1 else room)
            surface.fill(BACKGROUND)
        surface.blit(image, image.get_rect(center=surface.get_rect().center))
        self._window.flip()

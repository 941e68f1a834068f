"""The window's surface, of any size."""

import cv2
import numpy as np
import pygame

from mario_a3c.games import filming
from mario_a3c.viewing.canvas import BACKGROUND


class Screen:
    """Opens at the first picture's size, if the desktop has room. Pictures go in the middle."""

    def __init__(self, picture: np.ndarray) -> None:
        height, width = picture.shape[:2]
        desktop_width, desktop_height = pygame.display.get_desktop_sizes()[0]
        scale = min(1, desktop_width / width, desktop_height / height)
        size = (int(width * scale), int(height * scale))
        self._window = pygame.Window("mario-a3c", size, resizable=True)
        self._is_full = False
        filming.has_window = True

    @property
    def size(self) -> tuple[int, int]:
        return self._window.get_surface().get_size()

    def close(self) -> None:
        filming.has_window = False
        self._window.destroy()

    def toggle_full_screen(self) -> None:
        self._is_full = not self._is_full
        if self._is_full:
            self._window.set_fullscreen(desktop=True)
        else:
            self._window.set_windowed()

    def show(self, picture: np.ndarray, title: str) -> None:
        if title != self._window.title:
            self._window.title = title
        surface = self._window.get_surface()
        size = picture.shape[1::-1]
        # SDL could convert the pixels itself, but more slowly, and it would hold the GIL.
        pixels = cv2.cvtColor(picture, cv2.COLOR_RGB2BGRA)
        image = pygame.image.frombuffer(pixels.data, size, "BGRA")
        image.set_alpha(None)
        if surface.get_size() != size:
            surface.fill(BACKGROUND)
        surface.blit(image, image.get_rect(center=surface.get_rect().center))
        self._window.flip()

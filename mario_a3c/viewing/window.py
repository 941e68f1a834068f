"""The window. SDL needs all of this to run on the main thread."""

import math
import os
import sys
import time
from collections.abc import Iterator

import pygame

from mario_a3c.errors import InputError
from mario_a3c.playing.person import Person
from mario_a3c.playing.watching import Frame, WatchedGame
from mario_a3c.viewing.composer import Composer
from mario_a3c.viewing.controls import Controls
from mario_a3c.viewing.reel import Reel
from mario_a3c.viewing.screen import Screen

_SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8)
_FASTER = (pygame.K_UP, pygame.K_PLUS, pygame.K_EQUALS, pygame.K_KP_PLUS)
_SLOWER = (pygame.K_DOWN, pygame.K_MINUS, pygame.K_KP_MINUS)
_CLOSINGS = (pygame.QUIT, pygame.WINDOWCLOSE)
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
        self,
        playthrough: WatchedGame,
        frames: Iterator[Frame],
        controls: Controls | None = None,
        most_draws: float = math.inf,
    ) -> None:
        connect_to_display()
        self._playthrough, self._controls = playthrough, controls
        player = playthrough.match.player
        self._person = player if isinstance(player, Person) else None
        if controls:
            controls.open_gamepads()
        self._reel, self._period = Reel(frames), 1 / playthrough.frames_per_second
        self._shortest_wait = 1 / most_draws
        self.composer = Composer(with_panel=True)
        self._screen = Screen(self.composer.compose(playthrough, *self._reel.frame))
        self._speed = _SPEEDS.index(1)
        self._paused = self._is_yours  # until the first button
        self._due = time.monotonic()

    @property
    def _is_yours(self) -> bool:
        return bool(self._person and self._person.is_playing)

    def close(self) -> None:
        self._screen.close()
        pygame.display.quit()

    def tick(self) -> bool:
        """Answer the keys, draw, and wait for the next frame."""
        try:
            if not all(self._handle(event) for event in pygame.event.get()):
                return False
            self._catch_up()
        except StopIteration:
            return False
        states = [f"{_SPEEDS[self._speed]}x", *["you"] * self._is_yours, *["paused"] * self._paused]
        picture = self.composer.compose(self._playthrough, *self._reel.frame)
        self._screen.show(picture, " - ".join(["mario-a3c", *states]), self._keys())
        wait = self._period if self._paused else self._due - time.monotonic()
        time.sleep(max(min(wait, self._period), self._shortest_wait))
        return True

    def _keys(self) -> str:
        keys = ["Space pause", "Left, Right step", "Up, Down speed"]
        if self._is_yours:
            keys = ["Arrows move", "X jump", "Z run", "Space pause"]
        if self._person and self._person.agent:
            keys.append("Tab hand back" if self._is_yours else "Tab take over")
        keys += ["S why"] * bool(self._reel.frame[1].explanations)
        return "  |  ".join([*keys, "F full screen", "Q close"])

    def _catch_up(self) -> None:
        now = time.monotonic()
        self._due = now if self._paused else max(self._due, now - _LONGEST_LAG)
        while self._due < now:
            self._reel.advance()
            self._due += self._period / _SPEEDS[self._speed]

    def _handle(self, event: pygame.event.Event) -> bool:
        key = event.key if event.type == pygame.KEYDOWN else None
        if self._controls and self._controls.handle(event) and self._is_yours:
            self._paused = False
        elif key == pygame.K_SPACE:
            self._paused = not self._paused
        elif key in (pygame.K_LEFT, pygame.K_RIGHT):
            self._paused = True
            self._reel.step_back() if key == pygame.K_LEFT else self._reel.step_on()
        elif key in _FASTER:
            self._speed = min(self._speed + 1, len(_SPEEDS) - 1)
        elif key in _SLOWER:
            self._speed = max(self._speed - 1, 0)
        elif key == pygame.K_s:
            overlays = [None, *self._reel.frame[1].explanations, None]
            shown = self.composer.overlay
            self.composer.overlay = overlays[overlays.index(shown) + 1 if shown in overlays else 0]
        elif key in (pygame.K_f, pygame.K_F11):
            self._screen.toggle_full_screen()
        elif key == pygame.K_TAB and self._person and self._person.agent:
            self._person.is_playing = not self._is_yours
            self._speed = min(self._speed, _SPEEDS.index(1))
            self._reel.skip_to_the_present()
        return event.type not in _CLOSINGS and key not in (pygame.K_q, pygame.K_ESCAPE)

"""The window. SDL needs all of this to run on the main thread."""

import math
import os
import sys
import time
from collections.abc import Callable, Iterator

import pygame

from mario_a3c.errors import InputError
from mario_a3c.playing.frames import Frame
from mario_a3c.playing.person import Person
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.viewing.canvas import MUTED, Canvas
from mario_a3c.viewing.composer import Composer, Showing
from mario_a3c.viewing.controls import Controls
from mario_a3c.viewing.layout import MARGIN
from mario_a3c.viewing.reel import Reel
from mario_a3c.viewing.screen import Screen
from mario_a3c.viewing.speaker import Speaker

KEYS_HEIGHT = 22  # points, which the composer must leave below its picture

_SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8)
_FASTER = (pygame.K_UP, pygame.K_PLUS, pygame.K_EQUALS, pygame.K_KP_PLUS)
_SLOWER = (pygame.K_DOWN, pygame.K_MINUS, pygame.K_KP_MINUS)
_CLOSINGS = (pygame.QUIT, pygame.WINDOWCLOSE)
_QUIT_KEYS = (pygame.K_q, pygame.K_ESCAPE)
_SMALLEST_SCALE = 0.25
_LONGEST_LAG = 0.25  # seconds; a slower machine plays slowly instead of jumping


class NoDisplayError(InputError):
    def __init__(self) -> None:
        super().__init__("there is no display to open a window on; `mario-a3c record` needs none")


def connect_to_display() -> None:
    """Raise `NoDisplayError` unless a window that is opened could be seen."""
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
    `draw_more` adds to each picture.
    """

    def __init__(
        self,
        game: WatchedGame,
        frames: Iterator[Frame],
        composer: Composer,
        *,
        mute: bool,
        controls: Controls | None = None,
        most_draws: float = math.inf,
        draw_more: Callable[[Canvas, Frame], None] = lambda canvas, frame: None,
    ) -> None:
        connect_to_display()
        self._game = game
        self._composer = composer
        self._draw_more = draw_more
        self._person = game.match.player if isinstance(game.match.player, Person) else None
        self._controls = controls
        if controls:
            controls.open_gamepads()
        self._reel = Reel(frames)
        self._shortest_wait = 1 / most_draws
        self._screen = Screen(composer.compose([Showing(game, self._reel.frame)]))
        self._speaker = Speaker()
        self._mute = mute
        self._speed = _SPEEDS.index(1)  # as its place among the speeds
        self._paused = self._is_yours  # until the first button
        self._due = time.monotonic()  # when the next frame is to be shown

    @property
    def _is_yours(self) -> bool:
        return bool(self._person and self._person.is_playing)

    def close(self) -> None:
        self._speaker.close()
        self._screen.close()
        pygame.display.quit()

    def tick(self) -> bool:
        """Answer the keys, draw, and wait for the next frame."""
        started = time.monotonic()
        try:
            if not all(self._handle(event) for event in pygame.event.get()):
                return False
            self._catch_up()
        except StopIteration:
            return False
        self._draw()
        now = time.monotonic()
        period = 1 / self._reel.frame.rate
        wait = period if self._paused else min(self._due - now, period)
        time.sleep(max(wait, started + self._shortest_wait - now, 0))
        return True

    def _draw(self) -> None:
        composer = self._composer
        frame = self._reel.frame
        width, height = self._screen.size
        scale = min(width / composer.canvas.width, height / composer.canvas.height)
        composer.rescale(max(scale, _SMALLEST_SCALE))
        picture = composer.compose([Showing(self._game, frame)])
        canvas = composer.canvas
        self._draw_more(canvas, frame)
        keys = self._keys()
        if canvas.needs("keys", keys):
            row = canvas.part(0, canvas.height - KEYS_HEIGHT, canvas.width, KEYS_HEIGHT)
            row.fill().text("  |  ".join(keys), MARGIN / 2, 15, MUTED, 11)
        title = f"mario-a3c - {_SPEEDS[self._speed]}x"
        if self._is_yours:
            title += " - you"
        self._screen.show(picture, f"{title} - paused" if self._paused else title)

    def _keys(self) -> list[str]:
        """Return the help for the keys that do something now."""
        frame = self._reel.frame
        keys = ["Space pause", "Left, Right step", "Up, Down speed"]
        if self._is_yours:
            keys = ["Arrows move", "X jump (A)", "Z run (B)", "Space pause"]
        if self._is_yours and self._person and "start" in self._person.spaces.action_names:
            keys = ["Arrows", "X is A", "Z is B", "Enter Start", "R Shift Select", "Space pause"]
        if self._person and self._person.agent:
            keys.append("Tab hand back" if self._is_yours else "Tab take over")
        if frame.record.explanations:
            keys.append("S why")
        if frame.sound is not None:
            keys.append("M sound" if self._mute else "M mute")
        return [*keys, "F full screen", "Q close"]

    def _catch_up(self) -> None:
        """Play the frames whose time has come."""
        now = time.monotonic()
        self._due = now if self._paused else max(self._due, now - _LONGEST_LAG)
        while self._due < now:
            self._reel.advance()
            seconds = 1 / (self._reel.frame.rate * _SPEEDS[self._speed])
            self._due += seconds
            if not self._mute:
                self._speaker.play(self._reel.frame.sound, seconds)

    def _handle(self, event: pygame.event.Event) -> bool:
        """Return whether the window is to stay open."""
        key = event.key if event.type == pygame.KEYDOWN else None
        if self._controls and self._controls.handle(event) and self._is_yours:
            self._paused = False
        elif key == pygame.K_SPACE:
            self._paused = not self._paused
        elif key == pygame.K_LEFT:
            self._paused = True
            self._reel.step_back()
        elif key == pygame.K_RIGHT:
            self._paused = True
            self._reel.step_on()
        elif key in _FASTER:
            self._speed = min(self._speed + 1, len(_SPEEDS) - 1)
        elif key in _SLOWER:
            self._speed = max(self._speed - 1, 0)
        elif key == pygame.K_s:
            self._show_next_overlay()
        elif key == pygame.K_m:
            self._mute = not self._mute
        elif key in (pygame.K_f, pygame.K_F11):
            self._screen.toggle_full_screen()
        elif key == pygame.K_TAB and self._person and self._person.agent:
            self._person.is_playing = not self._is_yours
            self._speed = min(self._speed, _SPEEDS.index(1))
            self._reel.skip_to_the_present()
        return event.type not in _CLOSINGS and key not in _QUIT_KEYS

    def _show_next_overlay(self) -> None:
        """Go through the overlays that this step has, and then back to none."""
        overlays = [None, *self._reel.frame.record.explanations]
        shown = self._composer.overlay
        place = overlays.index(shown) if shown in overlays else -1
        self._composer.overlay = overlays[(place + 1) % len(overlays)]

"""Lays out one game's picture: a title above, labels below, and the panel beside it."""

from collections.abc import Sequence

import cv2
import numpy as np

from mario_a3c.games.episodes import MARIO_FACTS, facts_in
from mario_a3c.playing.match import Match
from mario_a3c.playing.person import YOU
from mario_a3c.playing.player import RoutePlayer
from mario_a3c.playing.watching import Frame, WatchedGame
from mario_a3c.settings.groups.mario import describe_protocol
from mario_a3c.viewing import panel
from mario_a3c.viewing.canvas import ACCENT, MUTED, TEXT, Canvas
from mario_a3c.viewing.race import Race

# What each overlay is called, and its colour. Neither is one that the games use much.
OVERLAYS = {
    "action": ("Red: what moved the action", (255, 0, 60)),
    "curiosity": ("Yellow: what surprised it", (255, 255, 0)),
}
SEPARATOR = "  ·  "
MARGIN = 16

# In points. With bars and panel the picture is 960 by 540, so at 1080p an NES pixel is 4 by 4.
_GAME_WIDTH, _GAME_HEIGHT, _HEADER, _FOOTER = 512, 480, 28, 32
_WIDEST_GAME = 720  # with nothing around it
_ROUTE_LABEL = "A route of fixed presses, not an agent"
_STRONGEST_TINT = 0.7


def protocol_labels(match: Match) -> list[str]:
    """Say how hard the game is made, wherever a score is shown."""
    settings, labels = match.settings, []
    if match.game.has_buttons:
        labels.append(describe_protocol(settings.sticky_frames))
    if settings.sticky:
        labels.append(f"sticky actions {settings.sticky:g}")
    if match.player.greedy:
        labels.append("greedy")
    return labels


def describe_score(frame: Frame) -> str:
    if facts := facts_in(frame.record.info, MARIO_FACTS):
        score = f"{facts['stage']}, distance {facts['distance']}"
    else:
        score = f"return {frame.record.total_reward:.1f}"
    return f"{score}, {frame.result['ending']}" if frame.result else score


def tinted(frame: Frame, overlay: str) -> np.ndarray:
    screen, record = frame.screen, frame.record
    height, width = screen.shape[:2]
    left, top, across, down = record.view or (0, 0, width, height)
    heat = cv2.resize(record.explanations[overlay]().astype(np.float32), (across, down))
    placed = np.array([[1, 0, left], [0, 1, top]], np.float32)
    share = _STRONGEST_TINT * cv2.warpAffine(heat, placed, (width, height))
    tint = np.full_like(screen, OVERLAYS[overlay][1])
    return cv2.blendLinear(screen, tint, 1 - share, share)


class Composer:
    """Each picture overwrites the one before, and only what has changed is drawn again.

    `size` is the height in pixels. `below` is so many more points, for the caller to draw on.
    """

    def __init__(
        self,
        with_panel: bool,
        *,
        title: str = "",
        labels: Sequence[str] = (),
        overlay: str | None = None,
        race: Race | None = None,
        size: int | None = None,
        below: int = 0,
    ) -> None:
        self._with_panel, self._title, self._labels = with_panel, title, labels
        self._race, self._size, self._below = race, size, below
        self.overlay = overlay
        self._canvas: Canvas | None = None

    @property
    def canvas(self) -> Canvas:
        """The first frame decides its shape."""
        assert self._canvas
        return self._canvas

    def rescale(self, scale: float) -> None:
        if scale != self.canvas.scale:
            self._canvas = Canvas(self.canvas.width, self.canvas.height, scale)

    def compose(self, game: WatchedGame, frame: Frame) -> np.ndarray:
        labels, screen = list(self._labels), frame.screen
        if isinstance(game.match.player, RoutePlayer):
            labels.insert(0, _ROUTE_LABEL)
        if self.overlay and self.overlay in frame.record.explanations:
            screen = tinted(frame, self.overlay)
            labels.append(OVERLAYS[self.overlay][0])
        if self._race:
            screen = self._race.with_ghost(screen, frame)
            labels.append(SEPARATOR.join([self._race.label, *protocol_labels(self._race.rival)]))
        if not self._canvas:
            self._lay_out(screen, bool(self._with_panel or self._title or labels))
        canvas, top = self.canvas, _HEADER if self._has_bars else 0
        canvas.part(0, top, self._game_width, _GAME_HEIGHT).image(screen, whole_pixels=True)
        if self._has_bars:
            self._draw_bars(game, frame, SEPARATOR.join(labels))
        if self._with_panel:
            side = canvas.part(self._game_width + MARGIN, top, panel.WIDTH, _GAME_HEIGHT)
            (self._race.draw_panel if self._race else panel.draw_panel)(side, game, frame)
        return canvas.picture

    def _lay_out(self, screen: np.ndarray, has_bars: bool) -> None:
        width = min(_GAME_HEIGHT * screen.shape[1] / screen.shape[0], _WIDEST_GAME)
        self._game_width = _GAME_WIDTH if has_bars else width
        self._has_bars = has_bars
        width = self._game_width + (panel.WIDTH + 2 * MARGIN if self._with_panel else 0)
        height = _GAME_HEIGHT + (_HEADER + _FOOTER if has_bars else 0) + self._below
        self._canvas = Canvas(width, height, (self._size or height) / height)

    def _draw_bars(self, game: WatchedGame, frame: Frame, labels: str) -> None:
        canvas, match, room = self.canvas, game.match, self.canvas.width - MARGIN
        if canvas.needs("header", heading := self._title or match.player.caption):
            header = canvas.part(MARGIN / 2, 0, room, _HEADER).fill()
            if self._title:
                header.text(heading, 0, 20, TEXT, 17, bold=True)
            else:
                header.text(f"Player: {heading}", 0, 19, MUTED, 13)
        score = self._race.describe(frame) if self._race else describe_score(frame)
        protocol = ["no slips for you"] if frame.record.note == YOU else protocol_labels(match)
        status = [f"Episode {frame.record.episode + 1}", score, *protocol]
        if canvas.needs("footer", (status, labels)):
            footer = canvas.part(MARGIN / 2, _HEADER + _GAME_HEIGHT, room, _FOOTER).fill()
            footer.text(SEPARATOR.join(status), 0, 14 if labels else 21, TEXT, 12 if labels else 13)
            footer.text(labels, 0, 29, ACCENT, 11)

"""Where each game and panel goes, in a picture of any shape. All lengths are in points.

From the top there are a header, a grid with a cell for each player, and a footer. A cell has the
player's name, its game, and a panel that is beside the game or below it.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from mario_a3c.viewing import panel
from mario_a3c.viewing.canvas import Canvas
from mario_a3c.viewing.style import Size

MARGIN = 16
PANEL_MARGIN = 12  # on each side
GAME_HEIGHT = 480  # with its bars the picture is 540 high, so at 1080p an NES pixel is 4 by 4

_GAP = 8  # between two cells
_LOW_PANEL_HEIGHT = 412  # below the game, it makes the picture 960 high

Box = tuple[float, float, float, float]  # x, y, width and height


class Cell(NamedTuple):
    name: Box
    game: Box
    panel: Box


@dataclass(frozen=True, kw_only=True)
class Contents:
    """What is to be laid out. A height of 0 leaves that part out."""

    players: int
    game_width: float
    has_panel: bool
    header_height: float
    name_height: float
    footer_height: float


class Layout:
    """One arrangement of the contents, which is `width` by `height`."""

    def __init__(self, contents: Contents, columns: int, is_panel_below: bool = False) -> None:
        self.contents = contents
        self._columns = columns
        self._cell_width = contents.game_width
        self._cell_height = contents.name_height + GAME_HEIGHT
        if contents.has_panel and is_panel_below:
            width = contents.game_width - MARGIN
            self._panel: Box = (MARGIN / 2, self._cell_height + _GAP, width, _LOW_PANEL_HEIGHT)
            self._cell_height += _GAP + _LOW_PANEL_HEIGHT
        else:
            left = contents.game_width + PANEL_MARGIN
            self._panel = (left, contents.name_height, panel.WIDTH, GAME_HEIGHT)
            if contents.has_panel:
                self._cell_width += panel.WIDTH + 2 * PANEL_MARGIN
        rows = math.ceil(contents.players / columns)
        self.footer_top = contents.header_height + rows * self._cell_height
        self.width = columns * (self._cell_width + _GAP) - _GAP
        self.height = self.footer_top + contents.footer_height

    def cell(self, player: int) -> Cell:
        contents = self.contents
        row, column = divmod(player, self._columns)
        x = column * (self._cell_width + _GAP)
        y = contents.header_height + row * self._cell_height
        panel_x, panel_y, panel_width, panel_height = self._panel
        return Cell(
            name=(x + MARGIN / 2, y, contents.game_width - MARGIN, contents.name_height),
            game=(x, y + contents.name_height, contents.game_width, GAME_HEIGHT),
            panel=(x + panel_x, y + panel_y, panel_width, panel_height),
        )

    def scale_within(self, width: float, height: float) -> float:
        return min(width / self.width, height / self.height)


def lay_out(contents: Contents, size: Size | None) -> tuple[Layout, Canvas]:
    """Return the arrangement that makes the games largest at this size, and a blank canvas."""
    if size and size.width:
        width, height = size.width, size.height
        layouts = [
            Layout(contents, columns, is_panel_below)
            for columns in range(1, contents.players + 1)
            for is_panel_below in (False, True)
        ]
        layout = max(layouts, key=lambda layout: layout.scale_within(width, height))
        scale = layout.scale_within(width, height)
        return layout, Canvas(width / scale, height / scale, scale)
    layout = Layout(contents, _usual_columns(contents))
    scale = size.height / layout.height if size else 1
    return layout, Canvas(layout.width, layout.height, scale)


def _usual_columns(contents: Contents) -> int:
    """Up to three games stand in a row, and more make a square. With panels, a cell is wide."""
    if contents.has_panel:
        return math.isqrt(contents.players)
    return contents.players if contents.players <= 3 else math.ceil(math.sqrt(contents.players))

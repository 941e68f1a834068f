"""Draws one picture of one or several players: each one's game, its panel, and the words around."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mario_a3c.playing.frames import Frame
from mario_a3c.playing.person import YOU
from mario_a3c.playing.player import RoutePlayer
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.viewing.canvas import ACCENT, BAD, GOOD, MUTED, RIGHT, TEXT, Canvas, Colour
from mario_a3c.viewing.labels import (
    ROUTE_LABEL,
    SEPARATOR,
    describe_score,
    protocol_labels,
    split_shared,
)
from mario_a3c.viewing.layout import GAME_HEIGHT, MARGIN, Contents, lay_out
from mario_a3c.viewing.overlays import OVERLAYS, tinted
from mario_a3c.viewing.panel import draw_panel
from mario_a3c.viewing.race import Race
from mario_a3c.viewing.stage_strip import draw_strip
from mario_a3c.viewing.style import Size

# In points.
_HEADER_HEIGHT = 28
_NAME_HEIGHT = 38
_STRIP_HEIGHT = 26
_STATUS_HEIGHT = 32
_USUAL_GAME_WIDTH = 512
_WIDEST_GAME = 720

_PLAYER_COLOURS = (ACCENT, TEXT, GOOD, BAD, (60, 188, 252), (248, 120, 248))


class Showing(NamedTuple):
    """One player, at one frame."""

    game: WatchedGame
    frame: Frame
    name: str = ""  # shown if it has company
    caption: str = ""  # in place of the player's own


class Composer:
    """Each picture overwrites the one before, and only what has changed is drawn again.

    `labels`, `overlay` and `race` may be changed between pictures. `below` and `beside` are so many
    more points at the bottom and on the right, for the caller to draw on.
    """

    def __init__(
        self,
        with_panel: bool,
        *,
        title: str = "",
        labels: Sequence[str] = (),
        overlay: str | None = None,
        race: Race | None = None,
        size: Size | None = None,
        below: int = 0,
        beside: int = 0,
    ) -> None:
        self.labels = labels
        self.overlay = overlay
        self.race = race
        self._with_panel = with_panel
        self._title = title
        self._size = size
        self._below = below
        self._beside = beside
        self._canvas: Canvas | None = None

    @property
    def canvas(self) -> Canvas:
        """The first picture decides its shape."""
        assert self._canvas
        return self._canvas

    def rescale(self, scale: float) -> None:
        if scale != self.canvas.scale:
            self._canvas = Canvas(self.canvas.width, self.canvas.height, scale)

    def compose(self, players: Sequence[Showing]) -> np.ndarray:
        """Return the picture, as RGB [height, width, 3]."""
        labels = self._labels_for(players)
        if not self._canvas:
            self._lay_out(players, labels)
        layout = self._layout
        left = (self.canvas.width - self._beside - layout.width) / 2
        top = (self.canvas.height - layout.height) / 2
        sheet = self.canvas.part(left, top, layout.width, layout.height)

        for place, player in enumerate(players):
            cell = layout.cell(place)
            sheet.part(*cell.game).image(self._screen_of(player.frame), whole_pixels=True)
            if self._with_panel:
                draw = self.race.draw_panel if self.race else draw_panel
                draw(sheet.part(*cell.panel, name=f"panel {place}"), player.game, player.frame)
        if len(players) > 1:
            self._write_about_several(sheet, players, labels)
        elif layout.contents.header_height:
            self._write_about_one(sheet, players[0], labels)
        return self.canvas.picture

    def _lay_out(self, players: Sequence[Showing], labels: Sequence[str]) -> None:
        first = players[0].frame
        rows, columns = first.screen.shape[:2]
        game_width = min(GAME_HEIGHT * columns / rows, _WIDEST_GAME)
        header_height = name_height = footer_height = 0
        if len(players) > 1:
            game_width = max(game_width, _USUAL_GAME_WIDTH)
            header_height = _HEADER_HEIGHT if self._title else 0
            name_height = _NAME_HEIGHT
            footer_height = _STATUS_HEIGHT + (_STRIP_HEIGHT if first.position else 0)
        elif self._with_panel or self._title or labels:
            game_width = _USUAL_GAME_WIDTH
            header_height = _HEADER_HEIGHT
            footer_height = _STATUS_HEIGHT
        contents = Contents(
            players=len(players),
            game_width=game_width,
            has_panel=self._with_panel,
            header_height=header_height,
            name_height=name_height,
            footer_height=footer_height + self._below,
        )
        self._layout, canvas = lay_out(contents, self._size)
        self._canvas = Canvas(canvas.width + self._beside, canvas.height, canvas.scale)

    def _screen_of(self, frame: Frame) -> np.ndarray:
        screen = frame.screen
        if self.overlay and self.overlay in frame.record.explanations:
            screen = tinted(frame, self.overlay)
        return self.race.with_ghosts(screen, frame) if self.race else screen

    def _labels_for(self, players: Sequence[Showing]) -> list[str]:
        """Return what a viewer must be told so as not to be misled."""
        labels = list(self.labels)
        if len(players) == 1 and isinstance(players[0].game.match.player, RoutePlayer):
            labels.insert(0, ROUTE_LABEL)
        if self.overlay and any(self.overlay in one.frame.record.explanations for one in players):
            labels.append(OVERLAYS[self.overlay].label)
        if self.race:
            said_already = _protocol_of(players[0])
            labels += self.race.labels(said_already, with_names=not self._with_panel)
        return labels

    def _score_of(self, frame: Frame) -> list[str]:
        if self.race and not self._with_panel:  # or else the panel says this
            return [self.race.ghost_to_beat.describe(frame)]
        return describe_score(frame)

    def _write_about_one(self, sheet: Canvas, player: Showing, labels: Sequence[str]) -> None:
        self._write_header(sheet, f"Player: {player.game.match.player.caption}")
        episode = f"Episode {player.frame.record.episode + 1}"
        score = ", ".join(self._score_of(player.frame))
        status = [episode, score, *_protocol_of(player)]
        self._write_status(sheet, self._layout.footer_top, status, labels)

    def _write_about_several(
        self, sheet: Canvas, players: Sequence[Showing], labels: Sequence[str]
    ) -> None:
        """What is true of all goes in the footer. The rest goes under each one's name."""
        if self._title:
            self._write_header(sheet, "")
        scores = []
        facts = []
        for player in players:
            *stage, score = self._score_of(player.frame)
            caption = player.caption or player.game.match.player.caption
            scores.append(score)
            facts.append([*stage, caption, *_protocol_of(player)])
        shared, own_facts = split_shared(facts)

        marks = {}
        for place, player in enumerate(players):
            colour = _PLAYER_COLOURS[place % len(_PLAYER_COLOURS)]
            row = sheet.part(*self._layout.cell(place).name, name=f"name {place}")
            _write_name(row, player.name, colour, scores[place], own_facts[place])
            if player.frame.position:
                marks[colour] = player.frame.position.along

        top = self._layout.footer_top
        maps = {player.frame.position.map for player in players if player.frame.position}
        if maps:
            strip = sheet.part(0, top + 2, sheet.width, _STRIP_HEIGHT - 2).fill()
            top += _STRIP_HEIGHT
            if len(maps) == 1:
                draw_strip(strip, maps.pop(), marks)
        self._write_status(sheet, top, shared, labels)

    def _write_header(self, sheet: Canvas, if_untitled: str) -> None:
        if not sheet.needs("header", self._title or if_untitled):
            return
        header = sheet.part(MARGIN / 2, 0, sheet.width - MARGIN, _HEADER_HEIGHT).fill()
        if self._title:
            header.text(self._title, 0, 20, TEXT, 17, bold=True)
        else:
            header.text(if_untitled, 0, 19, MUTED, 13)

    def _write_status(
        self, sheet: Canvas, top: float, status: Sequence[str], labels: Sequence[str]
    ) -> None:
        if not sheet.needs("status", (status, labels)):
            return
        footer = sheet.part(MARGIN / 2, top, sheet.width - MARGIN, _STATUS_HEIGHT).fill()
        if labels:
            footer.text(SEPARATOR.join(status), 0, 14, TEXT, 12)
            footer.text(SEPARATOR.join(labels), 0, 29, ACCENT, 11)
        else:
            footer.text(SEPARATOR.join(status), 0, 21, TEXT, 13)


def _protocol_of(player: Showing) -> list[str]:
    if player.frame.record.note == YOU:
        return ["no slips for you"]
    return protocol_labels(player.game.match)


def _write_name(row: Canvas, name: str, colour: Colour, score: str, facts: Sequence[str]) -> None:
    if not row.needs("name", (name, score, facts)):
        return
    baseline = 19 if facts else 28
    size = 16 if facts else 20
    used = row.fill().text(name, 0, baseline, colour, size, bold=True, room=row.width / 2)
    row.text(score, row.width, baseline, TEXT, size - 2, align=RIGHT, room=row.width - used - 8)
    row.text(SEPARATOR.join(facts), 0, 34, MUTED, 11)

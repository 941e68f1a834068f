"""Several players on the same stage at once: two agents, or one run at several ages."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mario_a3c.playing.watching import Frame, WatchedGame
from mario_a3c.viewing.canvas import ACCENT, BAD, CENTRE, GOOD, MUTED, TEXT, Canvas
from mario_a3c.viewing.composer import SEPARATOR, describe_score, protocol_labels
from mario_a3c.viewing.stage_strip import draw_strip

# In points. Two of Mario's screens are 3 times their size at 1080p.
_WIDTH, _HEIGHT, _TALLEST_GAME, _GAP = 1280, 720, 480, 12
_TITLE, _NAME, _SCORE, _STRIP, _LABELS = 48, 34, 58, 64, 36
_COLOURS = (ACCENT, TEXT, GOOD, BAD)


class Entrant(NamedTuple):
    name: str
    game: WatchedGame


def in_step(games: Sequence[WatchedGame], episode: int) -> Iterator[tuple[list[Frame], list[bool]]]:
    """Yield each game's frame, and whether it is new. A game that is over keeps its last."""
    shown: list[Frame] = []
    for frames in itertools.zip_longest(*(game.frames([episode]) for game in games)):
        shown = [frame or shown[place] for place, frame in enumerate(frames)]
        yield shown, [frame is not None for frame in frames]


class SideBySide:
    """Each picture overwrites the one before."""

    def __init__(self, title: str, size: int | None) -> None:
        self._canvas = Canvas(_WIDTH, _HEIGHT, (size or _HEIGHT) / _HEIGHT)
        self._title = title

    def compose(
        self, entrants: Sequence[Entrant], frames: Sequence[Frame], labels: Sequence[str]
    ) -> np.ndarray:
        canvas, count = self._canvas, len(frames)
        rows, columns = frames[0].screen.shape[:2]
        width = min(_WIDTH / count - _GAP, max(_TALLEST_GAME * columns / rows, _TALLEST_GAME))
        height = min(width * rows / columns, _TALLEST_GAME)
        across = count * (width + _GAP) - _GAP
        down = _TITLE + _NAME + height + _SCORE + _STRIP + _LABELS
        block = canvas.part((_WIDTH - across) / 2, (_HEIGHT - down) / 2, across, down)
        if canvas.needs("labels", labels):
            block.text(self._title, across / 2, 36, TEXT, 26, bold=True, align=CENTRE)
            footer = block.part(0, down - _LABELS, across, _LABELS).fill()
            footer.text(SEPARATOR.join(labels), across / 2, 24, ACCENT, 16, align=CENTRE)
        for place, (entrant, frame) in enumerate(zip(entrants, frames, strict=True)):
            column = block.part(place * (width + _GAP), _TITLE, width, _NAME + height + _SCORE)
            _draw_column(column, place, entrant, frame)
        places = [frame.position for frame in frames if frame.position]
        strip = block.part(0, down - _LABELS - _STRIP, across, _STRIP)
        if len({place.map for place in places}) == 1:
            marks = {colour: place.along for colour, place in zip(_COLOURS, places, strict=False)}
            draw_strip(strip, places[0].map, marks)
        else:
            strip.fill()
        return canvas.picture


def _draw_column(canvas: Canvas, place: int, entrant: Entrant, frame: Frame) -> None:
    middle, height = canvas.width / 2, canvas.height - _NAME - _SCORE
    canvas.part(0, _NAME, canvas.width, height).image(frame.screen, whole_pixels=True)
    if canvas.needs(f"column {place}", score := describe_score(frame)):
        name = canvas.part(0, 0, canvas.width, _NAME).fill()
        name.text(entrant.name, middle, 25, _COLOURS[place], 20, bold=True, align=CENTRE)
        below = canvas.part(0, _NAME + height, canvas.width, _SCORE).fill()
        below.text(score, middle, 24, TEXT, 18, align=CENTRE)
        match = entrant.game.match
        about = SEPARATOR.join([match.player.caption, *protocol_labels(match)])
        below.text(about, middle, 45, MUTED, 13, align=CENTRE)

"""Draws the live map: a lane for each stage, the archive's places, and the workers' players.

Lengths are in points, unless they are said to be pixels.
"""

import functools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

import cv2
import numpy as np

from mario_a3c.games.maps import Atlas, Spot
from mario_a3c.viewing.canvas import ACCENT, MUTED, RIGHT, TEXT, TRACK, Canvas
from mario_a3c.viewing.live.lanes import Lane
from mario_a3c.viewing.live.marks import Marks
from mario_a3c.viewing.live.surveyor import Survey, Surveyor
from mario_a3c.viewing.stamps import Stamp

WIDTH = 416

_MARGIN = 8
_HEADER_HEIGHT = 46
_LEGEND_HEIGHT = 38
_NAME_SIZE = 10
_WIDEST_NAME = 80
_GAP = 2  # between two rows
_UNLIT_HEIGHT = 12  # of a lane. The lit ones share all the rest
_MOST_LANES = 48  # both games' stages. Any more share the last lane
_OTHERS = "others"
_FLOOR = (96, 102, 124)
_LIT = 0.8  # a stage's brightness, which lets the players stand out
_LIT_UNDER_MARKS = 0.6
_UNLIT = 0.3
_SMALLEST_PLAYER = 0.5  # as a share of the sprite's own size
# From the rarest place to the most visited: yellow, through red, to violet.
_LEVELS = np.arange(255, 55, -1, dtype=np.uint8)[:, None]
_RARITY = cv2.applyColorMap(_LEVELS, cv2.COLORMAP_PLASMA)[:, 0, ::-1]


def _blank_stage() -> Survey:
    """Return a plain floor of a usual stage's size, for a lane that has no map."""
    picture = np.full((208, 3584, 3), TRACK, np.uint8)
    picture[-32:] = _FLOOR
    return Survey(picture, area=None)


_BLANK = _blank_stage()


class LiveMap:
    """In a game that has stages `to_find`, each is dark until `light_up` names it.

    Close it to stop the making of maps.
    """

    def __init__(self, atlas: Atlas, to_find: bool) -> None:
        self._marks: Marks | None = None
        self._times_marked = 0
        self._to_find = to_find
        self._names = list(atlas.maps)
        self._shared_lane = next((name for name in self._names if not atlas.maps[name]), None)
        if len(self._names) > _MOST_LANES:
            self._names[_MOST_LANES - 1 :] = [_OTHERS]
            self._shared_lane = _OTHERS
        self._lit = set() if to_find else set(self._names)
        maps = {name: stage for name, stage in atlas.maps.items() if stage and name in self._names}
        self._mapped = set(maps)
        self._surveyor = Surveyor(maps)
        self._sprites = atlas.sprites()
        self._stamp = functools.lru_cache(maxsize=1024)(self._make_stamp)
        self._lanes: dict[str, Lane] = {}
        self._ground: np.ndarray = np.zeros(0)  # all but the players

    def close(self) -> None:
        self._surveyor.close()

    def light_up(self, stages: Iterable[str | None]) -> None:
        self._lit.update(self._mapped.intersection(stages))

    def mark(self, marks: Marks | None) -> None:
        """Show these places of the archive, and no longer the earlier ones."""
        self._marks = marks
        self._times_marked += 1

    def draw(self, canvas: Canvas, players: Sequence[Spot]) -> None:
        state = (len(self._lit), len(self._surveyor.surveys), len(players), self._times_marked)
        if canvas.needs("ground", state):
            self._draw_ground(canvas.fill(), len(players))
            self._ground = canvas.picture.copy()
        elif canvas.needs("players", players):
            canvas.picture[:] = self._ground
        else:
            return
        self._draw_players(canvas, players)

    def _lane_of(self, stage: str) -> Lane | None:
        return self._lanes.get(stage) or self._lanes.get(self._shared_lane or "")

    def _draw_ground(self, canvas: Canvas, players: int) -> None:
        width = canvas.width - _MARGIN
        self._write_header(canvas.part(0, 0, width, _HEADER_HEIGHT), players)
        bottom = canvas.height - (_LEGEND_HEIGHT if self._marks else _MARGIN)
        spans = self._spans(_HEADER_HEIGHT, bottom)
        left = self._write_names(canvas, spans) if len(spans) > 1 else 0

        for name, (top, height) in spans.items():
            survey = self._surveyor.surveys.get(name, _BLANK)
            box = (left, top, width - left, height)
            if canvas.needs(f"lane {name}", (box, survey.area)):  # shrinking a stage is slow
                x, y, w, h = (round(length * canvas.scale) for length in box)
                self._lanes[name] = Lane(survey, (x, y, w, h), round(_GAP * canvas.scale))
            self._lanes[name].paint(canvas.picture, self._brightness(name))
        if self._marks:
            self._draw_marks(canvas, self._marks)
            _draw_legend(canvas.part(0, bottom, width, _LEGEND_HEIGHT), self._marks)

    def _brightness(self, name: str) -> float:
        if name not in self._lit:
            return _UNLIT
        return _LIT_UNDER_MARKS if self._marks else _LIT

    def _spans(self, top: float, bottom: float) -> dict[str, tuple[float, float]]:
        """Return the top and the height of each lane."""
        unlit = len(self._names) - len(self._lit)
        lit_height = (bottom - top - unlit * _UNLIT_HEIGHT) / max(len(self._lit), 1)
        spans = {}
        for name in self._names:
            height = lit_height if name in self._lit else _UNLIT_HEIGHT
            spans[name] = (top, height)
            top += height
        return spans

    def _write_header(self, header: Canvas, players: int) -> None:
        title = f"{players:,} {self._sprites.name}s, learning now"
        header.text(title if players else "The workers are starting", 0, 20, TEXT, 17, bold=True)
        if self._to_find:
            found = f"{len(self._lit)} of {len(self._names)} stages"
            header.text(found, header.width, 20, ACCENT, 15, bold=True, align=RIGHT)
        hint = "The workers' own games, at the speed that they run"
        if self._names == [self._shared_lane]:
            hint = "Each of the workers' games is on a new stage, so there is no scenery"
        header.text(hint, 0, 37, MUTED, 11)

    def _write_names(self, canvas: Canvas, spans: dict[str, tuple[float, float]]) -> float:
        """Return the width that they take."""
        widest = 0.0
        for name, (top, height) in spans.items():
            colour = TEXT if name in self._lit else MUTED
            baseline = top + min(height - 2, 12)
            width = canvas.text(name, 0, baseline, colour, _NAME_SIZE, room=_WIDEST_NAME)
            widest = max(widest, width)
        return widest + _MARGIN / 2

    def _draw_marks(self, canvas: Canvas, marks: Marks) -> None:
        """A dot for each place, with the rare ones on top."""
        height, width = canvas.picture.shape[:2]
        log_range = np.log(marks.most_visits / marks.fewest_visits) or 1
        for stage, rows in marks.by_stage.items():
            lane = self._lane_of(stage)
            if not lane:
                continue
            if lane.area is not None:
                rows = rows[rows[:, 0] == lane.area]
            _, xs, ys, visits = rows[np.argsort(-rows[:, 3])].T
            xs, ys = lane.locate(xs, ys)
            shares = np.log(visits / marks.fewest_visits) / log_range
            colours = _RARITY[(shares * (len(_RARITY) - 1)).astype(int)]
            side = max(2, round(2 * canvas.scale), round(12 * lane.zoom))
            offsets = np.arange(side) - side // 2
            dot_rows = np.clip(ys[:, None, None] + offsets[:, None], 0, height - 1)
            dot_columns = np.clip(xs[:, None, None] + offsets, 0, width - 1)
            canvas.picture[dot_rows, dot_columns] = colours[:, None, None]

    def _draw_players(self, canvas: Canvas, players: Sequence[Spot]) -> None:
        """A player who has gone down a pipe is not in the lane's area, and is not shown."""
        by_lane = defaultdict(list)
        for player in players:
            lane = self._lane_of(player.stage)
            if lane and lane.area in (None, player.area):
                by_lane[lane].append(player)
        for lane, own in by_lane.items():
            zoom = max(lane.zoom, _SMALLEST_PLAYER * canvas.scale)
            centre_x, centre_y = (round(zoom * side) + 1 for side in self._sprites.centre)
            xs, ys = lane.locate(*np.array([(player.x, player.y) for player in own]).T)
            for player, x, y in zip(own, xs.tolist(), ys.tolist(), strict=True):
                self._stamp(player.pose, zoom).draw(canvas.picture, x - centre_x, y - centre_y)

    def _make_stamp(self, pose: Hashable, zoom: float) -> Stamp:
        rgba = self._sprites.picture(pose)
        width, height = (max(1, round(side * zoom)) for side in rgba.shape[1::-1])
        small = cv2.resize(rgba, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
        return Stamp.outlined(small, TEXT)


def _draw_legend(canvas: Canvas, marks: Marks) -> None:
    canvas.text(f"Dots: the archive's {marks.places:,} places", 0, 14, bold=True)
    left = canvas.text(f"Visits: {marks.fewest_visits:,} (rare)", 0, 31, MUTED, 11) + 6
    right = canvas.text(f"{marks.most_visits:,}", canvas.width, 31, MUTED, 11, align=RIGHT) + 6
    scale = canvas.part(left, 23, canvas.width - left - right, 8).picture
    scale[:] = _RARITY[np.linspace(0, len(_RARITY) - 1, scale.shape[1]).astype(int)]

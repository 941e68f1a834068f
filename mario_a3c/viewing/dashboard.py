"""Below the game in the training window: where episodes end, the learning curve, the time left."""

import datetime
from collections import Counter, deque
from collections.abc import Iterable
from typing import Any

import numpy as np

from mario_a3c.games.episodes import Episode
from mario_a3c.playing.watching import Frame
from mario_a3c.storage.jsonl import Row
from mario_a3c.viewing.canvas import BAD, GOOD, MUTED, RIGHT, TEXT, TRACK, Canvas
from mario_a3c.viewing.composer import MARGIN
from mario_a3c.viewing.panel import WIDTH
from mario_a3c.viewing.stage_strip import draw_strip, goal_share, share_along

HEIGHT = 116

_SHOWN_ENDINGS, _KEPT_EPISODES, _MOST_POINTS = 100, 2000, 400
_BIN, _BARS_TOP, _STRIP_TOP = 5, 36, 72
_AXIS_WIDTH = 44


class Dashboard:
    def __init__(self, earlier: Iterable[Row], done: float, chance: float | None) -> None:
        """`earlier` has the metrics from before a resume. `chance` is random play's score."""
        self._done, self._chance = done, chance
        self._curve: list[tuple[int, float]] = []  # step, and mean distance or return
        self._episodes = deque[Episode](maxlen=_KEPT_EPISODES)
        self._latest: Row = {}
        self._time_left: datetime.timedelta | None = None
        for row in earlier:
            self._add(row)

    def report(
        self, row: Row, episodes: list[Episode], done: float, time_left: datetime.timedelta
    ) -> None:
        self._add(row)
        self._episodes += episodes
        self._done, self._time_left = done, time_left

    def _add(self, row: Row) -> None:
        self._latest = row
        if (score := row.get("mean_distance", row.get("mean_return"))) is not None:
            self._curve.append((row["step"], score))

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        news = self._latest.get("step"), self._time_left
        left = canvas.width - MARGIN - WIDTH if frame.position else MARGIN / 2
        if canvas.needs("curve", news):
            self._draw_curve(canvas.part(left, 0, canvas.width - MARGIN - left, HEIGHT).fill())
        if not (mario := frame.position):
            return
        stage = canvas.part(MARGIN / 2, 0, left - 1.5 * MARGIN, HEIGHT)
        if canvas.needs("endings", (news, mario.map)):
            self._draw_endings(stage.part(0, 0, stage.width, _STRIP_TOP).fill(), frame)
        if canvas.needs("strip", frame.record):
            strip = stage.part(0, _STRIP_TOP, stage.width, HEIGHT - _STRIP_TOP - 4)
            draw_strip(strip, mario.map, {TEXT: mario.along})

    def _draw_endings(self, canvas: Canvas, frame: Frame) -> None:
        assert frame.position
        level, earlier = frame.position.map, frame.position.earlier_distance
        stage = frame.record.info.get("stage")
        here = [e for e in self._episodes if e.get("stage") == stage][-_SHOWN_ENDINGS:]
        heading = f"Where the last {len(here)} training episodes on {stage} ended"
        canvas.text(
            heading if here else f"No training episode has ended on {stage}", 0, 14, bold=True
        )
        flags = sum(episode["flag"] for episode in here)
        end = canvas.text(f"■ {len(here) - flags} fell short", 0, 29, BAD, 11)
        end = canvas.text(f"■ {flags} cleared it", end + 14, 29, GOOD, 11)
        canvas.text("▼ Mario now", end + 14, 29, TEXT, 11)
        last_bin = canvas.width // _BIN - 1

        def place(episode: Episode) -> tuple[float, bool]:
            x = episode["distance"] - earlier
            share = goal_share(level) if episode["flag"] else share_along(level, x)
            return min(share * canvas.width // _BIN, last_bin), episode["flag"]

        counts = Counter(map(place, here))
        for (index, cleared), count in counts.most_common():
            height = max(3, (canvas.height - _BARS_TOP) * count / max(counts.values()))
            colour = GOOD if cleared else BAD
            canvas.box(index * _BIN, canvas.height - 1 - height, _BIN - 1, height, colour)

    def _draw_curve(self, canvas: Canvas) -> None:
        what = "distance" if "mean_distance" in self._latest else "return"
        if self._time_left is not None:
            canvas.text(f"{self._time_left} left", canvas.width, 14, bold=True, align=RIGHT)
        canvas.text("Is it learning?", 0, 14, bold=True)
        plot = canvas.part(_AXIS_WIDTH, 37, canvas.width - _AXIS_WIDTH, HEIGHT - 53).fill(TRACK)
        if not self._curve:
            canvas.text("Waiting for the first episodes to end", 0, 29, MUTED, 11)
            return
        stride = len(self._curve) // _MOST_POINTS + 1
        steps, scores = np.array([*self._curve[:-1:stride], self._curve[-1]]).T
        summary = f"Mean {what} of recent episodes: {_rounded(scores[-1])}"
        if "flag_rate" in self._latest:
            summary += f", and {self._latest['flag_rate']:.0%} clear the stage"
        canvas.text(summary, 0, 29, GOOD, 11)
        low, high = min(scores.min(), 0), max(scores.max(), 1.5 * (self._chance or 0))
        for score, baseline in ((high, 46), (low, HEIGHT - 17)):
            canvas.text(_rounded(score), _AXIS_WIDTH - 4, baseline, MUTED, 10, align=RIGHT)
        axis = f"{steps[-1]:,.0f} steps, {self._done:.0%} of the run"
        canvas.text(axis, canvas.width, HEIGHT - 4, MUTED, 10, align=RIGHT)

        def height_of(score: Any) -> Any:
            return plot.height - 2 - (score - low) / (high - low or 1) * (plot.height - 4)

        if self._chance is not None:
            plot.box(0, height_of(self._chance), plot.width, 1, MUTED)
            legend = f"― random play: {_rounded(self._chance)}"
            canvas.text(legend, _AXIS_WIDTH, HEIGHT - 4, MUTED, 10)
        plot.line(np.stack([steps / steps[-1] * plot.width, height_of(scores)], 1), GOOD, 2)


def _rounded(score: float) -> str:
    return f"{score:,.0f}" if abs(score) >= 100 else f"{score:.3g}"

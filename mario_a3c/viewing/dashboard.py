"""Below the game in the training window: where episodes end, the learning curve, the time left."""

import datetime
from collections import Counter, deque
from collections.abc import Iterable
from typing import Any

import numpy as np

from mario_a3c.games.episodes import Episode
from mario_a3c.games.maps import Position
from mario_a3c.playing.frames import Frame
from mario_a3c.storage.jsonl import Row
from mario_a3c.viewing import panel
from mario_a3c.viewing.canvas import BAD, GOOD, MUTED, RIGHT, TEXT, TRACK, Canvas
from mario_a3c.viewing.charts import rounded
from mario_a3c.viewing.layout import MARGIN, PANEL_MARGIN
from mario_a3c.viewing.stage_strip import draw_strip, goal_share, share_along

HEIGHT = 116  # points, like the other lengths

_BIN_WIDTH = 5
_BARS_TOP = 36
_STRIP_TOP = 72
_AXIS_WIDTH = 44
_SHOWN_ENDINGS = 100
_KEPT_EPISODES = 2000
_MOST_POINTS = 400


class Dashboard:
    """`earlier` has the metrics from before a resume, and `done` is the share of the run so far.

    `chance` is the score of random play, if that is known. With `by_coverage`, the curve is of the
    places that the run has reached, for a game that has no other score.
    """

    def __init__(
        self, earlier: Iterable[Row], done: float, chance: float | None, by_coverage: bool = False
    ) -> None:
        self._by_coverage = by_coverage
        self._done = done
        self._chance = chance
        self._curve: list[tuple[int, float]] = []  # step, and mean distance or return
        self._episodes = deque[Episode](maxlen=_KEPT_EPISODES)
        self._latest: Row = {}
        self._time_left: datetime.timedelta | None = None
        for row in earlier:
            self._add(row)

    def report(
        self, row: Row, episodes: list[Episode], done: float, time_left: datetime.timedelta
    ) -> None:
        """Take a new row of metrics, and the training episodes that have ended since the last."""
        self._add(row)
        self._episodes += episodes
        self._done = done
        self._time_left = time_left

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        """A game with no map gives the whole width to the curve."""
        report = self._latest.get("step"), self._time_left
        position = frame.position
        left = canvas.width - PANEL_MARGIN - panel.WIDTH if position else MARGIN / 2
        if canvas.needs("curve", report):
            self._draw_curve(
                canvas.part(left, 0, canvas.width - PANEL_MARGIN - left, HEIGHT).fill()
            )
        if not position:
            return
        stage = canvas.part(MARGIN / 2, 0, left - PANEL_MARGIN - MARGIN / 2, HEIGHT)
        if canvas.needs("endings", (report, position.map)):
            bars = stage.part(0, 0, stage.width, _STRIP_TOP).fill()
            self._draw_endings(bars, frame.record.info.get("stage"), position)
        if canvas.needs("strip", frame.record):
            strip = stage.part(0, _STRIP_TOP, stage.width, HEIGHT - _STRIP_TOP - 4)
            draw_strip(strip, position.map, {TEXT: position.along})

    def _add(self, row: Row) -> None:
        self._latest = row
        score = row.get("mean_distance", row.get("mean_return"))
        if self._by_coverage:
            score = row.get("coverage")
        if score is not None:
            self._curve.append((row["step"], score))

    def _draw_endings(self, canvas: Canvas, stage: str | None, position: Position) -> None:
        """Draw a histogram of where training episodes ended, to stand on the stage's strip."""
        here = [episode for episode in self._episodes if episode.get("stage") == stage]
        here = here[-_SHOWN_ENDINGS:]
        heading = f"No training episode has ended on {stage}"
        if here:
            heading = f"Where the last {len(here)} training episodes on {stage} ended"
        canvas.text(heading, 0, 14, bold=True)
        clears = sum(episode["flag"] for episode in here)
        legend = {
            f"■ {len(here) - clears} fell short": BAD,
            f"■ {clears} cleared it": GOOD,
            "▼ Mario now": TEXT,
        }
        x = 0.0
        for words, colour in legend.items():
            x += canvas.text(words, x, 29, colour, 11) + 14

        last_bin = canvas.width // _BIN_WIDTH - 1
        counts = Counter[tuple[float, bool]]()
        for episode in here:
            share = share_along(position.map, episode["distance"] - position.earlier_distance)
            if episode["flag"]:
                share = goal_share(position.map)
            counts[min(share * canvas.width // _BIN_WIDTH, last_bin), episode["flag"]] += 1
        for (index, cleared), count in counts.most_common():
            height = max(3, (canvas.height - _BARS_TOP) * count / max(counts.values()))
            top = canvas.height - 1 - height
            canvas.box(index * _BIN_WIDTH, top, _BIN_WIDTH - 1, height, GOOD if cleared else BAD)

    def _draw_curve(self, canvas: Canvas) -> None:
        if self._time_left is not None:
            canvas.text(f"{self._time_left} left", canvas.width, 14, bold=True, align=RIGHT)
        canvas.text("Is it learning?", 0, 14, bold=True)
        plot = canvas.part(_AXIS_WIDTH, 37, canvas.width - _AXIS_WIDTH, HEIGHT - 53).fill(TRACK)
        if not self._curve:
            canvas.text("Waiting for the first episodes to end", 0, 29, MUTED, 11)
            return
        stride = len(self._curve) // _MOST_POINTS + 1
        steps, scores = np.array([*self._curve[:-1:stride], self._curve[-1]]).T
        what = "distance" if "mean_distance" in self._latest else "return"
        summary = f"Recent mean {what}: {rounded(scores[-1])}"
        if self._by_coverage:
            summary = f"Places reached, told apart by the picture: {scores[-1]:,.0f}"
        if "flag_rate" in self._latest:
            summary += f", and {self._latest['flag_rate']:.0%} clear the stage"
        canvas.text(summary, 0, 29, GOOD, 11)

        low = min(scores.min(), 0)
        high = max(scores.max(), 1.5 * (self._chance or 0))
        for score, baseline in ((high, 46), (low, HEIGHT - 17)):
            canvas.text(rounded(score), _AXIS_WIDTH - 4, baseline, MUTED, 10, align=RIGHT)
        progress = f"{steps[-1]:,.0f} steps ({self._done:.0%})"
        canvas.text(progress, canvas.width, HEIGHT - 4, MUTED, 10, align=RIGHT)

        def height_of(score: Any) -> Any:
            return plot.height - 2 - (score - low) / (high - low or 1) * (plot.height - 4)

        if self._chance is not None:
            plot.box(0, height_of(self._chance), plot.width, 1, MUTED)
            legend = f"― random play: {rounded(self._chance)}"
            canvas.text(legend, _AXIS_WIDTH, HEIGHT - 4, MUTED, 10)
        plot.line(np.stack([steps / steps[-1] * plot.width, height_of(scores)], 1), GOOD, 2)

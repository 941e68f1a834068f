"""The foot of the panel: what curiosity sees, how well it predicts, and what it pays.

All lengths are in points. Pictures are on the left, if the bonus has any, and charts on the right.
"""

import numpy as np

from mario_a3c.curiosity.reading import GatedView
from mario_a3c.playing.frames import StepRecord
from mario_a3c.playing.nearest_place import NearestPlace
from mario_a3c.viewing.canvas import ACCENT, BAR, GOOD, MUTED, TEXT, Canvas, Colour
from mario_a3c.viewing.charts import TITLE_HEIGHT, draw_numbers, draw_recent

HEIGHT = 168

_HINT_HEIGHT = 17
_PICTURE_SIDE = 60
_LINE_HEIGHT = 14
_SHUT: Colour = (150, 88, 214)
_FULL_CHANGE = 0.5  # which is drawn at full brightness


def draw_pay(
    canvas: Canvas, record: StepRecord, has_game_reward: bool, column_width: float
) -> None:
    """Draw curiosity's parts, as far as the bonus has them, and the bonus beside the reward."""
    if not record.reading:
        reward = f"{record.reward:.4f}"
        draw_recent(canvas, "The game's reward for this step", reward, {BAR: record.rewards})
        return
    half = canvas.height / 2
    upper = canvas.part(0, 0, column_width, half)
    lower = canvas.part(0, half, column_width, half)
    gated = record.reading.gated
    place = record.nearest_place()
    if gated:
        _draw_gate(upper, gated)
    if place:
        _draw_place(lower, place)
    elif gated:
        _draw_change(lower, gated)
    if gated or place:
        canvas = canvas.part(canvas.width - column_width, 0, column_width, canvas.height)

    if record.surprises:
        _draw_surprise(canvas.part(0, 0, canvas.width, half), record)
        canvas = canvas.part(0, half, canvas.width, half)
    _draw_bonus(canvas, record, has_game_reward)


def _draw_gate(canvas: Canvas, gated: GatedView) -> None:
    """Each cell has its own gray where the gate is open, and turns purple as that shuts."""
    openness = f"{gated.shares.mean():.0%} open"
    if gated.view.ndim == 1:
        picture = _titled(canvas, "What ICM sees", {"through a gate,": MUTED, openness: TEXT})
        draw_numbers(picture, gated.view * gated.shares, ACCENT)
        return
    lines = {"through a gate,": MUTED, openness: TEXT, "■ shut out": _SHUT}
    shares = gated.shares[..., None]
    colours = shares * gated.view[..., None] + (1 - shares) * _SHUT
    _titled(canvas, "What ICM sees", lines).image(np.clip(colours, 0, 255).astype(np.uint8))


def _draw_change(canvas: Canvas, gated: GatedView) -> None:
    lines = {"in this step, as": MUTED, "far as the gate": MUTED, "lets it through": MUTED}
    picture = _titled(canvas, "What changed", lines)
    if gated.change.ndim == 1:
        draw_numbers(picture, gated.change, ACCENT)
        return
    brightness = np.sqrt(np.minimum(gated.change / _FULL_CHANGE, 1))
    picture.image((brightness[..., None] * ACCENT).astype(np.uint8))


def _draw_place(canvas: Canvas, place: NearestPlace) -> None:
    visits = "1 visit" if place.visits == 1 else f"{place.visits:,} visits"
    lines = {"in the archive:": MUTED, visits: TEXT}
    if place.is_same_place:
        lines["it is there now"] = MUTED
    else:
        lines["but this is new"] = GOOD
    _titled(canvas, "The nearest place", lines).image(place.picture)


def _titled(canvas: Canvas, title: str, lines: dict[str, Colour]) -> Canvas:
    """Write the words above and beside a picture, and return the canvas for that."""
    canvas.text(title, 0, 12, bold=True)
    for row, (words, colour) in enumerate(lines.items(), 1):
        canvas.text(words, _PICTURE_SIDE + 6, TITLE_HEIGHT + row * _LINE_HEIGHT, colour, 11)
    return canvas.part(0, TITLE_HEIGHT - 1, _PICTURE_SIDE, _PICTURE_SIDE)


def _draw_surprise(canvas: Canvas, record: StepRecord) -> None:
    """The forward model has learned something where its line is below the baseline's."""
    lines = {MUTED: record.baselines} if record.baselines else {}
    lines[ACCENT] = record.surprises
    chart = canvas.part(0, 0, canvas.width, canvas.height - _HINT_HEIGHT)
    draw_recent(chart, "Forward error", f"{record.surprises[-1]:.1f}x", lines, usual=1)
    hint = "1x is its usual error"
    if record.baselines:
        hint = f"― “nothing changes”: {record.baselines[-1]:.1f}x"
    canvas.text(hint, 0, canvas.height - 6, MUTED, 11)


def _draw_bonus(canvas: Canvas, record: StepRecord, has_game_reward: bool) -> None:
    lines = {BAR: record.rewards} if has_game_reward else {}
    lines[ACCENT] = record.bonuses
    chart = canvas.part(0, 0, canvas.width, canvas.height - _HINT_HEIGHT)
    draw_recent(chart, "Curiosity's bonus", f"{record.bonuses[-1]:.4f}", lines)
    if has_game_reward:
        canvas.text(f"― game's reward: {record.reward:.4f}", 0, canvas.height - 6, BAR, 11)
    else:
        canvas.text("for this step", 0, canvas.height - 6, MUTED, 11)

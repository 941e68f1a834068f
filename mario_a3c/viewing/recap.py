"""The panel during the scene that ends an episode, when the agent has nothing left to choose.

It replays the whole episode in a few seconds, with a cursor on its charts.
"""

from collections.abc import Sequence

from mario_a3c.playing.frames import RecapStep
from mario_a3c.viewing.canvas import ACCENT, BAR, GOOD, MUTED, TEXT, Canvas
from mario_a3c.viewing.charts import draw_chart

_FRAMES_PER_STEP = 2
_REPLAY_TOP = 42
_REPLAY_SHARE = 0.42  # of the panel's height


def recap_place(recap: Sequence[RecapStep], frames_since_the_end: int) -> int:
    """Return which of the recap's steps is on show. After the last, it starts again."""
    return frames_since_the_end // _FRAMES_PER_STEP % len(recap)


def draw_recap(canvas: Canvas, recap: Sequence[RecapStep], place: int) -> None:
    now = recap[place]
    canvas.text("The whole episode again", 0, 15, TEXT, 15, bold=True)
    canvas.text(f"Step {now.step + 1}", 0, 32, MUTED, 11)
    replay_height = _REPLAY_SHARE * canvas.height
    canvas.part(0, _REPLAY_TOP, canvas.width, replay_height).image(now.thumbnail)

    charts = [("The game's reward so far", GOOD, ".1f", [step.total_reward for step in recap])]
    if now.value is not None:
        charts.append(("Expected pay (value)", BAR, ".2f", [step.value or 0 for step in recap]))
    if now.bonus is not None:
        charts.append(("Curiosity's bonus", ACCENT, ".4f", [step.bonus or 0 for step in recap]))
    top = _REPLAY_TOP + replay_height
    pitch = (canvas.height - top) / len(charts)
    for row, (title, colour, style, series) in enumerate(charts):
        chart = canvas.part(0, top + row * pitch + 6, canvas.width, pitch - 6)
        number = format(series[place], style)
        plot = draw_chart(chart, title, number, {colour: series}, points=len(series))
        cursor = (plot.width - 2) * place / max(len(series) - 1, 1)
        plot.box(cursor, 0, 2, plot.height, TEXT)

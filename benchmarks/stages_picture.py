"""Draws the docs' picture of the default recipe's score on each stage, from the stored results."""

from pathlib import Path

import matplotlib as mpl
from experiments import STAGES
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from tables import rounded_steps, runs_by_stage

from mario_a3c.reports import charts

PICTURE = Path(__file__).parent.parent / "docs/stage-scores.png"

_DARK_ABOVE = 0.55  # a flag rate, whose square then needs white text


@charts.style(11)
def stage_scores() -> Figure:
    """Return a grid with a column for each world. The more wins, the darker a stage's square."""
    runs = runs_by_stage("default")
    figure = Figure(figsize=(10, 5.2), layout="constrained")
    axes = figure.subplots()
    axes.set_title("Episodes won after five minutes of training on the stage", weight="bold")
    axes.set(xlim=(0.5, 8.5), ylim=(4.5, 0.5))
    axes.set_axis_off()
    for stage in STAGES:
        x, y = map(int, stage.split("-"))
        fill, ink, won, details = "whitesmoke", charts.GRAY, "", "not yet run"
        if run := runs.get(stage):
            rate = run["flag_rate"]
            fill = mpl.colormaps["Blues"](0.1 + 0.9 * rate)
            ink = "white" if rate > _DARK_ABOVE else charts.INK
            won = f"{rate:.0%}"
            steps = rounded_steps(run["steps"])
            details = f"{steps} steps\nrandom {run['random_flag_rate']:.0%}"
        axes.add_patch(Rectangle((x - 0.48, y - 0.48), 0.96, 0.96, facecolor=fill))
        for offset, text, size in [(-0.34, stage, 11), (-0.07, won, 18), (0.27, details, 9)]:
            axes.text(x, y + offset, text, color=ink, size=size, ha="center", va="center")
    return figure


if __name__ == "__main__":
    PICTURE.write_bytes(charts.encoded(stage_scores()))

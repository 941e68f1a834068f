"""Makes two pictures of the docs: each stage's score, and what the curious agent looks at."""

from pathlib import Path

import numpy as np
import tables
from experiments import STAGES
from matplotlib.figure import Figure

from mario_a3c import evaluate, record

DOCS = Path(__file__).parent.parent / "docs"
AGENT = "1-1-curious"


def draw_stages() -> None:
    """Draw the flag rates of the experiment `stages`, with a column for each world."""
    rates = [tables.runs_of("stages", f"env={stage}")[0]["flag_rate"] for stage in STAGES]
    figure = Figure(figsize=(8, 3), layout="constrained")
    axes = figure.add_subplot()
    axes.imshow(np.reshape(rates, (8, 4)).T, cmap="Greens", vmin=0, vmax=1, aspect="auto")
    for index, (stage, rate) in enumerate(zip(STAGES, rates, strict=True)):
        world, row = divmod(index, 4)
        colour = "white" if rate > 0.6 else "black"
        axes.text(world, row, f"{stage}\n{rate:.0%}", ha="center", va="center", color=colour)
    axes.set(xticks=[], yticks=[], title="Flag rate, with each stage trained on its own")
    figure.savefig(DOCS / "stages.png", dpi=100)


def draw_saliency() -> None:
    """Draw a frame of the agent's best episode of ten."""
    seed = max(range(10), key=lambda s: evaluate(AGENT, episodes=1, seed=s)["mean_return"])
    (DOCS / "saliency.png").unlink(missing_ok=True)
    record(AGENT, DOCS / "saliency.png", seed=seed, saliency="action", at=4)


if __name__ == "__main__":
    draw_stages()
    draw_saliency()

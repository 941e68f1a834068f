"""Trains eigenoptions on four rooms, and draws the pictures in docs/."""

from pathlib import Path

import harness

from mario_a3c.games.four_rooms import ID
from mario_a3c.reports import option_atlas as atlas
from mario_a3c.reports import option_charts
from mario_a3c.storage.library import find_checkpoint

RUN = Path("runs/four-rooms")
DOCS = Path(__file__).parent.parent / "docs"


def draw_pictures() -> None:
    harness.train(RUN, ["--env", ID, "--algo", "eigenoption"])
    agent = find_checkpoint(RUN)
    directions = atlas.read_directions(agent)
    options = atlas.read_options(agent)
    (DOCS / "eigenvectors.png").write_bytes(option_charts.eigenvectors(directions))
    (DOCS / "options.png").write_bytes(option_charts.learned_options(options))


if __name__ == "__main__":
    draw_pictures()

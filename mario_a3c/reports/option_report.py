"""What the report adds for an agent with options."""

import io
from pathlib import Path

import numpy as np

from mario_a3c.games import four_rooms
from mario_a3c.reports import option_atlas as atlas
from mario_a3c.reports import option_charts
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.outputs import write_output


def option_pictures(checkpoint: Checkpoint, arrays_path: Path) -> dict[str, bytes]:
    """Return pictures by their descriptions, and save an eigenoption agent's arrays."""
    pictures = {}
    on_grid = checkpoint.config.env == four_rooms.ID
    saved = checkpoint.statistics.get("spectrum")
    if saved:
        singular_values = np.linalg.svd(saved.buffer, compute_uv=False)
        pictures["The spectrum"] = option_charts.spectrum(
            singular_values, checkpoint.config.options
        )
        arrays = {
            "matrix": saved.buffer,
            "singular_values": singular_values,
            "eigenvectors": saved.directions,
        }
        if on_grid:
            directions = atlas.read_directions(checkpoint)
            pictures["The eigenvectors"] = option_charts.eigenvectors(directions)
            arrays |= {"cells": np.array(four_rooms.CELLS), "successors": directions.successors}
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, **arrays)
        write_output(arrays_path, buffer.getvalue())
    if on_grid:
        pictures["The options"] = option_charts.learned_options(atlas.read_options(checkpoint))
    return pictures

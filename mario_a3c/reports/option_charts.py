"""The report's pictures of eigenvectors and options, as PNG bytes."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from mario_a3c.games.four_rooms import CELLS, MOVES, WALLS
from mario_a3c.reports.charts import COLOURS, encoded

if TYPE_CHECKING:
    from mario_a3c.learners.options.policy import Heads
    from mario_a3c.reports.option_atlas import Directions

_ROWS, _COLUMNS = np.array(CELLS).T
_STEPS = np.array(list(MOVES.values()))
_SHOWN_VALUES = 20
_MOVE_COLOURS = np.array(COLOURS)[[1, 0, 2, 3]]


def _grid(lines: int, options: int) -> tuple[Figure, Any]:
    figure = Figure(figsize=(3.2 * max(4, options), 2.7 * lines), layout="constrained")
    return figure, figure.subplots(lines, options, squeeze=False)


def _paint(axes: Any, title: str, values: np.ndarray, colours: str, **limits: float) -> Any:
    """Colour each cell by its value, [C], and leave the walls dark."""
    picture = np.full(WALLS.shape, np.nan)
    picture[_ROWS, _COLUMNS] = values
    axes.set_title(title, loc="left", fontsize=10)
    axes.set_axis_off()
    return axes.imshow(picture, colormaps[colours].with_extremes(bad="#3c4052"), **limits)


def _heat_map(axes: Any, title: str, values: np.ndarray, colours: str, **limits: float) -> None:
    axes.figure.colorbar(_paint(axes, title, values, colours, **limits), ax=axes, shrink=0.8)


def _arrows(axes: Any, title: str, moves: np.ndarray) -> None:
    _paint(axes, title, np.zeros(len(CELLS)), "Greys", vmin=0, vmax=1)
    down, across = 0.75 * _STEPS[moves].T
    style = {"angles": "xy", "scale_units": "xy", "scale": 1, "pivot": "mid", "width": 0.011}
    axes.quiver(_COLUMNS, _ROWS, across, down, color=_MOVE_COLOURS[moves], **style)


def spectrum(singular_values: np.ndarray, options: int) -> bytes:
    """Chart the largest singular values. The options follow those after the first."""
    figure = Figure(figsize=(12, 2.4), layout="constrained")
    axes = figure.subplots()
    shown = singular_values[: max(_SHOWN_VALUES, options + 1)]
    places = range(len(shown))
    axes.bar(places, shown, color=[COLOURS[1] if 0 < i <= options else "#bbb" for i in places])
    axes.set(xticks=places, yscale="log" if shown.all() else "linear")
    axes.set_title("Singular values (blue: the options' directions)", loc="left", fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    return encoded(figure)


def eigenvectors(directions: "Directions") -> bytes:
    """Draw a column for each eigenvector: its heights, and the moves that climb and descend it."""
    figure, grid = _grid(3, directions.heights.shape[1])
    for index, (heat, along, against) in enumerate(grid.T):
        heights = directions.heights[:, index]
        earned = directions.alignments[..., index]
        reach = float(np.abs(heights).max()) + 1e-9
        _heat_map(heat, f"Eigenvector {index + 1}", heights, "RdBu_r", vmin=-reach, vmax=reach)
        _arrows(along, "The move that best follows it", earned.argmax(1))
        _arrows(against, "and its negative", earned.argmin(1))
    return encoded(figure)


def learned_options(heads: "Heads") -> bytes:
    """Draw a column for each option: its moves, its values, and where it ends."""
    figure, grid = _grid(3, heads.endings.shape[1])
    limits = {"vmin": heads.task_values.min(), "vmax": heads.task_values.max()}
    for index, (moves, values, endings) in enumerate(grid.T):
        _arrows(moves, f"Option {index + 1}: likeliest move", heads.moves[:, index].argmax(1))
        _heat_map(
            values, "Its value for the task", heads.task_values[:, index], "viridis", **limits
        )
        _heat_map(
            endings, "Its chance of ending", heads.endings[:, index], "Oranges", vmin=0, vmax=1
        )
    return encoded(figure)

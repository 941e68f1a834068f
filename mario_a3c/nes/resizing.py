"""`wrappers.Resize` and `wrappers.FrameStack` for compiled code, to the same bytes."""

from typing import Any

import cv2
import numpy as np
from numpy import uint8, uint16, uint32, uint64

from mario_a3c.nes.state import WIDTH, inlined, int64, kernel

_ONE = 256  # OpenCV's exact linear filter has weights of eight bits

# OpenCV's steps for one size, and the buffers for them. An image is halved a few times, scaled
# linearly to `side`, and halved again until it has `size`.
RESIZER = np.dtype(
    [
        ("height", np.int64),  # of the source
        ("width", np.int64),
        ("size", np.int64),
        ("side", np.int64),
        ("halvings", np.int64),  # before the linear step
        # Each scaled row or column mixes a source one with the next, which gets the weight.
        ("row_sources", np.uint32, WIDTH),
        ("row_weights", np.uint32, WIDTH),
        ("column_sources", np.uint32, WIDTH),
        ("column_weights", np.uint32, WIDTH),
        ("line", np.uint16, WIDTH + 1),
        ("cropped", np.uint8, WIDTH * WIDTH),  # for a caller whose image is not yet flat
        ("halved", np.uint8, WIDTH * WIDTH // 4),
        ("scaled", np.uint8, WIDTH * WIDTH),
    ],
    align=True,
)


def _taps(source: int, target: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sources and the weights that scale one axis from one length to the other."""
    centres = np.clip((np.arange(target) + 0.5) * (1 / (target / source)) - 0.5, 0, source - 1)
    return np.floor(centres), np.rint(centres % 1 * _ONE)


def new_resizer(height: int, width: int, passes: list[tuple[tuple[int, int], int]]) -> np.ndarray:
    """Return a one-element RESIZER array for images that are no larger than the screen.

    `passes` come from `wrappers.images.resize_passes`, for the same height and width.
    """
    (size, _), _ = passes[-1]
    resizer = np.zeros(1, RESIZER)
    halvings = [kind for _, kind in passes].index(cv2.INTER_LINEAR_EXACT)
    side = passes[halvings][0][0]
    plan = resizer[0]
    plan["height"] = height
    plan["width"] = width
    plan["size"] = size
    plan["side"] = side
    plan["halvings"] = halvings
    for axis, length in (("row", height), ("column", width)):
        taps = _taps(length >> halvings, side)
        plan[f"{axis}_sources"][:side], plan[f"{axis}_weights"][:side] = taps
    return resizer


# Below, unsigned indices and narrow sums let the compiler work on many pixels at once.


@kernel
def _halve(source: np.ndarray, target: np.ndarray, height: int, width: int) -> None:
    """Average each 2x2 block, rounding to nearest."""
    one = uint64(1)
    half = uint64(width // 2)
    for row in range(height // 2):
        upper = uint64(2 * row * width)
        lower = uint64((2 * row + 1) * width)
        first = uint64(row) * half
        for column in range(half):
            top = upper + column + column
            bottom = lower + column + column
            total = uint16(
                source[top] + source[top + one] + source[bottom] + source[bottom + one] + uint8(2)
            )
            target[first + column] = total >> uint16(2)


@kernel
def _scale(plan: Any, source: np.ndarray, height: int, width: int) -> None:
    """Scale bilinearly into `plan.scaled`: mix two rows, and then two columns of that."""
    line = plan.line
    target = plan.scaled
    side = uint64(plan.side)
    sources = plan.column_sources
    weights = plan.column_weights
    for row in range(side):
        above = int64(plan.row_sources[row])
        weight = uint16(plan.row_weights[row])
        upper = uint64(above * width)
        lower = uint64(min(above + 1, height - 1) * width)
        rest = uint16(_ONE - weight)
        for column in range(uint64(width)):
            line[column] = source[upper + column] * rest + source[lower + column] * weight
        for column in range(side):
            at = uint64(sources[column])
            share = weights[column]
            total = line[at] * uint32(_ONE - share) + line[at + uint64(1)] * share
            target[row * side + column] = uint32(total + uint32(_ONE * _ONE // 2)) >> uint32(16)


@inlined
def resize(plan: Any, image: np.ndarray) -> None:
    """Leave the result at the start of `plan.scaled`. Images are flat."""
    height = plan.height
    width = plan.width
    halved = plan.halved[:]
    scaled = plan.scaled[:]
    for _ in range(plan.halvings):
        _halve(image, halved, height, width)
        image = halved
        height = height // 2
        width = width // 2
    side = plan.side
    if height == side and width == side:
        for index in range(uint64(side * side)):
            scaled[index] = image[index]
    else:
        _scale(plan, image, height, width)
    while side > plan.size:
        _halve(scaled, halved, side, side)
        side //= 2
        for index in range(uint64(side * side)):
            scaled[index] = halved[index]


@kernel
def push(plan: Any, stack: np.ndarray, is_first: bool) -> None:
    """Add the resized frame to a flat (size, size, frames) stack, or fill the stack with it."""
    pixels = uint64(plan.size * plan.size)
    one = uint64(1)
    frame = plan.scaled
    frames = uint64(len(stack)) // pixels
    # Moving every byte back by one ages all frames at once. The newest is then written over.
    for index in range(uint64(len(stack) - 1)):
        stack[index] = stack[index + one]
    for place in range(uint64(0) if is_first else frames - one, frames):
        for pixel in range(pixels):
            stack[pixel * frames + place] = frame[pixel]

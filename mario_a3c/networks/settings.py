"""The settings that list a network's layers, as text and as numbers."""

import re
from typing import Any, NamedTuple

from mario_a3c.errors import InputError

_MOST_LAYERS = 8
_MOST_UNITS = 2048


class Convolution(NamedTuple):
    filters: int
    kernel: int = 3
    stride: int = 2


_LARGEST = Convolution(filters=256, kernel=16, stride=8)


def _numbers(text: str, largest: tuple[int, ...]) -> list[list[int]] | None:
    """Read `1x2,3x4`, or return None if a layer is malformed or too large."""
    if not text:
        return []
    form = "x".join([r"[1-9]\d{0,3}"] * len(largest))
    layers = text.split(",")
    if len(layers) > _MOST_LAYERS or not all(re.fullmatch(form, layer) for layer in layers):
        return None
    numbers = [[int(number) for number in layer.split("x")] for layer in layers]
    fits = all(n <= most for layer in numbers for n, most in zip(layer, largest, strict=True))
    return numbers if fits else None


def convolutions(text: str) -> list[Convolution]:
    if not (layers := _numbers(text, _LARGEST)):
        raise InputError(
            f"conv_layers must be 1 to {_MOST_LAYERS} of FILTERSxKERNELxSTRIDE, each at most "
            f"{'x'.join(map(str, _LARGEST))}, such as 16x8x4,32x4x2; not {text!r}"
        )
    return [Convolution(*layer) for layer in layers]


def dense_widths(text: str) -> list[int]:
    if (layers := _numbers(text, (_MOST_UNITS,))) is None:
        raise InputError(
            f"dense_layers must be up to {_MOST_LAYERS} sizes from 1 to {_MOST_UNITS:,}, "
            f"such as 128,64; not {text!r}"
        )
    return [width for (width,) in layers]


READERS = {"conv_layers": convolutions, "dense_layers": dense_widths}


def layers_text(name: str, value: Any) -> str:
    """Return the setting in its one spelling. A list is as good as text with commas."""
    parts = value if isinstance(value, list | tuple) else [value]
    text = ",".join(map(str, parts)).lower().replace(" ", "")
    READERS[name](text)
    return text

"""The settings of the policy's networks, and what they would cost."""

import itertools
import math
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from mario_a3c.errors import InputError
from mario_a3c.parts import read_part
from mario_a3c.settings.conditions import Condition
from mario_a3c.settings.fields import setting

MOST_WEIGHTS = 100_000_000

_MOST_LAYERS = 8
_MOST_UNITS = 2048
_LSTM_ACTIVATIONS = 16  # for each unit

_IMAGES = Condition(lambda run: not run.sees_a_vector, "on {game.id}, which shows no images")
_OUR_ENCODER = Condition(lambda run: not run.config.encoder, "with your own encoder")


class Convolution(NamedTuple):
    filters: int
    kernel: int = 3
    stride: int = 2

    def output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """From (height, width, channels) to the same after this layer, which pads its input."""
        height, width = (math.ceil(side / self.stride) for side in shape[:2])
        return height, width, self.filters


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
    """Read `conv_layers`."""
    layers = _numbers(text, _LARGEST)
    if not layers:
        raise InputError(
            f"conv_layers must be 1 to {_MOST_LAYERS} of FILTERSxKERNELxSTRIDE, each at most "
            f"{'x'.join(map(str, _LARGEST))}, such as 16x8x4,32x4x2; not {text!r}"
        )
    return [Convolution(*layer) for layer in layers]


def dense_widths(text: str) -> list[int]:
    """Read `dense_layers`."""
    layers = _numbers(text, (_MOST_UNITS,))
    if layers is None:
        raise InputError(
            f"dense_layers must be up to {_MOST_LAYERS} sizes from 1 to {_MOST_UNITS:,}, "
            f"such as 128,64; not {text!r}"
        )
    return [width for (width,) in layers]


def _read_layers(name: str, value: Any) -> str:
    """Return the setting in its one spelling. A list, or spaces, are as good as commas."""
    parts = value if isinstance(value, list | tuple) else [value]
    words = ",".join(map(str, parts)).lower().split()
    text = re.sub(r" ?([x,]) ?", r"\1", " ".join(words)).replace(" ", ",")
    check = convolutions if name == "conv_layers" else dense_widths
    check(text)
    return text


@dataclass(frozen=True, kw_only=True)
class NetworkSettings:
    """The network"""

    # fmt: off
    encoder: str = setting("", "your own encoder, as module:function, in place of the next two",
                           fixed=True, read=read_part)
    conv_layers: str = setting("16x3x2,32x3x2,32x3x2,32x3x2", "for images: each convolution's "
                               "filters x kernel x stride", fixed=True, read=_read_layers,
                               applies=[_IMAGES, _OUR_ENCODER])
    dense_layers: str = setting("", "sizes of the encoder's dense layers, such as 128,64; if "
                                "empty, vectors get one of hidden_size", fixed=True,
                                read=_read_layers, applies=[_OUR_ENCODER], off="")
    lstm: bool = setting(True, "after the encoder, use an LSTM, or else a dense layer", fixed=True)
    hidden_size: int = setting(256, "units in that layer", 1, 2048, fixed=True)
    separate_critic: bool = setting(False, "give the critic a network of its own", fixed=True)
    # fmt: on

    def layers_for(self, shape: tuple[int, ...]) -> tuple[list[Convolution], list[int]]:
        """Return the built-in encoder's convolutions, and the sizes of its dense layers."""
        widths = dense_widths(self.dense_layers)
        if len(shape) == 1:
            return [], widths or [self.hidden_size]
        return convolutions(self.conv_layers), widths

    def least_weights(self, shape: tuple[int, ...]) -> int:
        """A lower bound that needs no TensorFlow, so that a huge network is refused at once."""
        if self.encoder:
            return 0
        layers, widths = self.layers_for(shape)
        for layer in layers:
            shape = layer.output_shape(shape)
        core = self.hidden_size * (4 if self.lstm else 1)  # an LSTM has four gates
        sizes = [math.prod(shape), *widths, core]
        return sum(inputs * outputs for inputs, outputs in itertools.pairwise(sizes))

    def activations(self, shape: tuple[int, ...]) -> int:
        """Roughly count the numbers that one observation's forward pass keeps for its gradient."""
        count = self.hidden_size * (_LSTM_ACTIVATIONS if self.lstm else 1)
        if not self.encoder:
            layers, widths = self.layers_for(shape)
            count += sum(widths)
            for layer in layers:
                shape = layer.output_shape(shape)
                count += math.prod(shape)
        return 2 * count if self.separate_critic else count

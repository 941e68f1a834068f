"""The tensors that an agent file must hold for its settings, worked out without TensorFlow.

A file is checked against these before any is loaded, so it cannot ask for a huge network.
"""

import math

from mario_a3c.config import Config

Shapes = dict[str, tuple[int, ...]]

PAPER_FILTERS = (32, 32, 32, 32)
PREDICTOR_FILTERS = (16, 16, 32, 32)
PREDICTOR_HIDDEN = 256


def _layer(name: str, *kernel: int) -> Shapes:
    return {f"{name}/kernel": kernel, f"{name}/bias": kernel[-1:]}


def _encoder(config: Config, widths: tuple[int, ...]) -> tuple[Shapes, int]:
    """Return the layers' shapes, and the number of features."""
    shapes: Shapes = {}
    side, channels = config.frame_size, config.frame_stack
    for number, filters in enumerate(widths, 1):
        shapes |= _layer(f"conv{number}", 3, 3, channels, filters)
        side, channels = math.ceil(side / 2), filters
    return shapes, side * side * channels


def _policy(config: Config, actions: int) -> Shapes:
    (shapes, features), hidden = _encoder(config, PAPER_FILTERS), config.hidden_size
    if config.lstm:
        shapes |= _layer("lstm_input", features + actions, 4 * hidden)
        shapes["lstm_recurrent/kernel"] = (hidden, 4 * hidden)
    else:
        shapes |= _layer("hidden", features + actions, hidden)
    return shapes | _layer("actor", hidden, actions) | _layer("critic", hidden, 1)


def _curiosity(config: Config, actions: int) -> Shapes:
    is_icm = config.curiosity != "pixels"
    widths = PAPER_FILTERS if is_icm and config.paper_icm else PREDICTOR_FILTERS
    shapes, features = _encoder(config, widths)
    shapes |= _layer("forward_hidden", features + actions, PREDICTOR_HIDDEN)
    shapes |= _layer("forward", PREDICTOR_HIDDEN, features if is_icm else config.frame_size**2)
    if is_icm:
        shapes |= _layer("inverse_hidden", 2 * features, PREDICTOR_HIDDEN)
        shapes |= _layer("inverse", PREDICTOR_HIDDEN, actions)
    return shapes


def expected_shapes(config: Config, actions: int, with_optimizer: bool) -> Shapes:
    networks = {"policy": _policy(config, actions)}
    if config.curiosity != "none":
        networks["curiosity"] = _curiosity(config, actions)
    expected: Shapes = {}
    for network, shapes in networks.items():
        expected |= {f"{network}/{name}": shape for name, shape in shapes.items()}
        if with_optimizer:
            vector = (sum(map(math.prod, shapes.values())),)
            slots: Shapes = {"iterations": (), "momentum": vector, "velocity": vector}
            expected |= {f"optimizer/{network}/{slot}": shape for slot, shape in slots.items()}
    return expected

"""The tensors that an agent file must hold for its settings, worked out without TensorFlow.

A file is checked against these before any is loaded, so it cannot ask for a huge network.
"""

import math
from collections.abc import Mapping, Sequence

from mario_a3c.config import MAX_ACTIONS, MAX_VECTOR, Config
from mario_a3c.errors import InputError
from mario_a3c.games.spaces import Spaces
from mario_a3c.maths.spectrum import BUFFER_ROWS, feature_count
from mario_a3c.networks.settings import Convolution, convolutions, dense_widths

Shapes = dict[str, tuple[int, ...]]

OPTIMIZER, OBSERVATION, SPECTRUM = "optimizer", "observation", "spectrum"
SLOTS = {"adam": ("momentum", "velocity"), "rmsprop": ("velocity",)}
PREDICTOR_HIDDEN = 256
PREDICTOR_WIDTHS = (64, 32)  # its encoder, for vectors

_MOST_WEIGHTS = 100_000_000


def choice_count(config: Config, spaces: Spaces) -> int:
    """Return how many things the critic of an agent with options chooses among."""
    return config.options + (spaces.action_size if config.algo == "eigenoption" else 0)


def policy_heads(config: Config, spaces: Spaces) -> dict[str, dict[str, int]]:
    """Return the size of each head of each of the policy's networks."""
    actions, options = spaces.action_size, config.options
    if config.has_options:
        if spaces.continuous:
            raise InputError(f"{config.algo} needs discrete actions, and {config.env} has none")
        heads = {"actor": options * actions, "critic": choice_count(config, spaces)}
        return {"policy": heads | {"termination": options, "option_critic": options}}
    if config.separate_critic:
        return {"policy": {"actor": actions}, "critic": {"critic": 1}}
    return {"policy": {"actor": actions, "critic": 1}}


def action_inputs(config: Config, spaces: Spaces) -> int:
    """Return how many numbers tell a policy network its previous action."""
    return 0 if config.has_options else spaces.action_size


def policy_widths(config: Config, spaces: Spaces) -> list[int]:
    """Return the sizes of the encoder's dense layers. A vector's encoder needs at least one."""
    return dense_widths(config.dense_layers) or ([config.hidden_size] if spaces.vector_size else [])


def predictor_convolutions(config: Config) -> list[Convolution]:
    is_papers = config.paper_icm and config.curiosity != "pixels"
    return [Convolution(filters) for filters in ((32,) * 4 if is_papers else (16, 16, 32, 32))]


def _layer(name: str, *kernel: int) -> Shapes:
    return {f"{name}/kernel": kernel, f"{name}/bias": kernel[-1:]}


def _encoder(
    config: Config, spaces: Spaces, layers: Sequence[Convolution], widths: Sequence[int]
) -> tuple[Shapes, int]:
    """Return the layers' shapes, and the number of features."""
    shapes: Shapes = {}
    side, channels = config.frame_size, config.frame_stack
    for number, (filters, kernel, stride) in enumerate(() if spaces.vector_size else layers, 1):
        shapes |= _layer(f"conv{number}", kernel, kernel, channels, filters)
        side, channels = math.ceil(side / stride), filters
    size = spaces.vector_size or side * side * channels
    for number, width in enumerate(widths, 1):
        shapes |= _layer(f"dense{number}", size, width)
        size = width
    return shapes, size


def _tower(config: Config, spaces: Spaces, heads: dict[str, int]) -> Shapes:
    hidden, actions = config.hidden_size, action_inputs(config, spaces)
    layers, widths = convolutions(config.conv_layers), policy_widths(config, spaces)
    shapes, features = _encoder(config, spaces, layers, widths)
    if config.lstm:
        shapes |= _layer("lstm_input", features + actions, 4 * hidden)
        shapes["lstm_recurrent/kernel"] = (hidden, 4 * hidden)
    else:
        shapes |= _layer("hidden", features + actions, hidden)
    for head, size in heads.items():
        shapes |= _layer(head, hidden, size)
    if spaces.continuous and "actor" in heads:
        shapes["actor/log_deviation"] = (actions,)
    return shapes


def _curiosity(config: Config, spaces: Spaces) -> Shapes:
    is_icm, actions = config.curiosity != "pixels", spaces.action_size
    widths = PREDICTOR_WIDTHS if spaces.vector_size else ()
    shapes, features = _encoder(config, spaces, predictor_convolutions(config), widths)
    predicted = features if is_icm else spaces.vector_size or config.frame_size**2
    shapes |= _layer("forward_hidden", features + actions, PREDICTOR_HIDDEN)
    shapes |= _layer("forward", PREDICTOR_HIDDEN, predicted)
    if is_icm:
        shapes |= _layer("inverse_hidden", 2 * features, PREDICTOR_HIDDEN)
        shapes |= _layer("inverse", PREDICTOR_HIDDEN, actions)
    return shapes


def _successor(config: Config, spaces: Spaces) -> Shapes:
    shapes, size = _encoder(config, spaces, convolutions(config.conv_layers), ())
    features = feature_count(config.options)
    shapes |= _layer("features", size, features)
    shapes |= _layer("successor_hidden", features, PREDICTOR_HIDDEN)
    shapes |= _layer("successor", PREDICTOR_HIDDEN, features)
    shapes |= _layer("forward_hidden", features + spaces.action_size, PREDICTOR_HIDDEN)
    return shapes | _layer("forward", PREDICTOR_HIDDEN, spaces.vector_size or config.frame_size**2)


def expected_shapes(config: Config, spaces: Spaces, with_optimizer: bool) -> Shapes:
    towers = policy_heads(config, spaces)
    networks = {name: _tower(config, spaces, heads) for name, heads in towers.items()}
    if config.curiosity != "none":
        networks["curiosity"] = _curiosity(config, spaces)
    expected: Shapes = {}
    if config.algo == "eigenoption":
        networks["successor"] = _successor(config, spaces)
        expected[f"{SPECTRUM}/buffer"] = (BUFFER_ROWS, feature_count(config.options))
        expected[f"{SPECTRUM}/directions"] = (config.options, feature_count(config.options))
    for network, shapes in networks.items():
        expected |= {f"{network}/{name}": shape for name, shape in shapes.items()}
        if (size := sum(map(math.prod, shapes.values()))) > _MOST_WEIGHTS:
            raise InputError(
                f"the {network} network would have {size:,} weights, and {_MOST_WEIGHTS:,} is the "
                "most; use larger strides or smaller layers"
            )
        if with_optimizer:
            slots: Shapes = {"iterations": (), **dict.fromkeys(SLOTS[config.optimizer], (size,))}
            expected |= {f"{OPTIMIZER}/{network}/{slot}": shape for slot, shape in slots.items()}
    if spaces.vector_size:
        vector = (spaces.vector_size,)
        moments: Shapes = {"weight": (), "mean": vector, "variance": vector}
        expected |= {f"{OBSERVATION}/{name}": shape for name, shape in moments.items()}
    return expected


def spaces_from(config: Config, shapes: Mapping[str, tuple[int, ...]]) -> Spaces:
    policies = config.options if config.has_options else 1
    spaces = Spaces(
        action_size=math.prod(shapes["policy/actor/bias"]) // policies,
        continuous="policy/actor/log_deviation" in shapes,
        vector_size=math.prod(shapes.get(f"{OBSERVATION}/mean", (0,))),
    )
    if not 0 < spaces.action_size <= MAX_ACTIONS or spaces.vector_size > MAX_VECTOR:
        raise InputError(f"no environment has {spaces}")
    return spaces

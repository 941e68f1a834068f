"""Checks on the tensors of an agent file, so that an absurd one is neither loaded nor built.

The shape of each single weight is checked later, by the network that takes it.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from mario_a3c.errors import InputError
from mario_a3c.games.spaces import Spaces
from mario_a3c.maths.shared_statistics import STATISTICS
from mario_a3c.settings.groups.network import MOST_WEIGHTS
from mario_a3c.storage import mask

Shapes = Mapping[str, tuple[int, ...]]  # by the tensor's name, which is `<part>/...`

OPTIMIZER = "optimizer"  # the part that holds the optimiser's state

_MOST_PARTS = 5 + len(STATISTICS)  # five: four networks and a mask
_MISFIT = "its weights do not fit the networks that its settings name"


def check_number_type(name: str, dtype: str) -> None:
    """`dtype` is as safetensors spells it."""
    expected = "I64" if name.endswith("/iterations") else "F32"
    if dtype != expected:
        raise InputError(f"{name!r} has the wrong type of number")


def check_not_vast(shapes: Shapes) -> None:
    """Refuse, from the header alone, a file that is larger than any agent."""
    sizes = _sizes_by_part(shapes)
    optimizer_size = sizes.pop(OPTIMIZER, 0)
    # An optimiser keeps up to two averages for each weight, and a counter for each network.
    largest_optimizer = 2 * sizes.total() + len(sizes)
    if (
        len(sizes) > _MOST_PARTS
        or max(sizes.values(), default=0) > MOST_WEIGHTS
        or optimizer_size > largest_optimizer
    ):
        raise InputError(_MISFIT)


def check_fit(
    shapes: Shapes, spaces: Spaces, least_weights: int, slots_of: Callable[[str], Sequence[str]]
) -> None:
    """Refuse tensors that cannot be those of the agent that the file describes.

    Args:
        least_weights: a lower bound on the size of the policy that the settings would build.
        slots_of: gives the averages that the optimiser keeps for a network, by its name.
    """
    sizes = _sizes_by_part(shapes)
    if sizes["policy"] <= least_weights:
        raise InputError(_MISFIT)

    not_weights = (OPTIMIZER, "observation", _part_of(mask.TENSOR))
    found = {name: shape for name, shape in shapes.items() if _part_of(name) in not_weights}
    expected: dict[str, tuple[int, ...]] = {}
    if spaces.vector_size:
        expected["observation/mean"] = spaces.shape
        expected["observation/variance"] = spaces.shape
        expected["observation/weight"] = ()
    elif mask.TENSOR in found:
        expected[mask.TENSOR] = spaces.shape[:2]
    if OPTIMIZER in sizes:  # an export has none
        for network in sizes.keys() - {*not_weights, *STATISTICS}:
            expected[f"{OPTIMIZER}/{network}/iterations"] = ()
            for slot in slots_of(network):
                expected[f"{OPTIMIZER}/{network}/{slot}"] = (sizes[network],)
    if found != expected:
        raise InputError(_MISFIT)


def _part_of(name: str) -> str:
    return name.partition("/")[0]


def _sizes_by_part(shapes: Shapes) -> Counter[str]:
    sizes = Counter[str]()
    for name, shape in shapes.items():
        sizes[_part_of(name)] += math.prod(shape)
    return sizes

"""The agent file: one safetensors file that holds weights, and says what they are."""

import dataclasses
import hashlib
import json
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from mario_a3c.errors import InputError
from mario_a3c.games import drawings as drawn_stages
from mario_a3c.games.spaces import MAX_ACTIONS, MAX_VECTOR, Spaces
from mario_a3c.maths.shared_statistics import STATISTICS
from mario_a3c.maths.statistics import Moments
from mario_a3c.settings.config import SETTINGS, Config, merged
from mario_a3c.settings.fields import parse_number
from mario_a3c.settings.groups.network import MOST_WEIGHTS
from mario_a3c.storage import mask, migrate
from mario_a3c.storage.atomic import write_whole
from mario_a3c.storage.lineage import TrainingRun, caption
from mario_a3c.storage.migrate import FORMAT_VERSION
from mario_a3c.terminal import printable

SUFFIX = ".safetensors"
OPTIMIZER = "optimizer"
SLOTS = {
    "adam": ("momentum", "velocity"),
    "muon": ("momentum", "velocity"),
    "rmsprop": ("velocity",),
}

_METADATA_KEY = "mario-a3c"
_MAX_HEADER_BYTES = 2**26  # which holds any drawn stages
_MOST_PARTS = 5 + len(STATISTICS)  # four networks, and a mask
_MISFIT = "its weights do not fit the networks that its settings name"
_MAX_UNCHECKED_BYTES = 2**27  # of a newer format, whose shapes we cannot know
_MALFORMED = (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


class DamagedAgentError(InputError):
    """The file is not one that we saved, or its bytes have changed since."""


class NewerFormatError(InputError):
    """The file is whole, so a resume must not pass over it."""


@dataclass(frozen=True)
class Checkpoint:
    """Tensors are named `<part>/...`, where a part is a network, the optimiser or a statistic."""

    config: Config
    spaces: Spaces
    tensors: dict[str, np.ndarray]
    lineage: tuple[TrainingRun, ...]  # the last is the run that saved it
    bonus_moments: Moments = field(default_factory=Moments)
    score: list[float] = field(default_factory=list)  # from validation; lists compare in order
    format_version: int = FORMAT_VERSION  # of the file that it was read from
    notices: tuple[str, ...] = ()  # how an older file's run would now train otherwise
    view_wrapper: mask.Mask | None = None  # what its policy sees observations through

    @property
    def step(self) -> int:
        return self.lineage[-1].steps

    @property
    def seconds(self) -> float:
        return 60 * self.lineage[-1].minutes

    @property
    def caption(self) -> str:
        return caption(self.lineage, self.spaces)

    def description(self) -> dict[str, Any]:
        return {
            "config": dataclasses.asdict(self.config),
            "spaces": dataclasses.asdict(self.spaces),
            "lineage": [dataclasses.asdict(run) for run in self.lineage],
            "bonus_moments": self.bonus_moments,
            "score": self.score,
        }

    @property
    def statistics(self) -> dict[str, Any]:
        """Those of `STATISTICS` that it has."""
        saved = {
            name: own.kind(**part) for name, own in STATISTICS.items() if (part := self.part(name))
        }
        return saved | {"bonus": self.bonus_moments}

    def with_statistics(self, statistics: Mapping[str, Any]) -> "Checkpoint":
        """A bonus may have any scale, so its moments are kept as text, and not as float32."""
        tensors = {
            f"{name}/{key}": np.array(value, np.float32)
            for name, statistic in statistics.items()
            for key, value in statistic._asdict().items()
            if name != "bonus"
        }
        bonus = statistics.get("bonus", self.bonus_moments)
        return dataclasses.replace(self, tensors=self.tensors | tensors, bonus_moments=bonus)

    def part(self, name: str) -> dict[str, np.ndarray]:
        prefix = f"{name}/"
        return {
            key.removeprefix(prefix): tensor
            for key, tensor in self.tensors.items()
            if key.startswith(prefix)
        }

    def without_optimizer(self) -> "Checkpoint":
        kept = {key: value for key, value in self.tensors.items() if not key.startswith(OPTIMIZER)}
        return dataclasses.replace(self, tensors=kept)


def _checksum(description: str, tensors: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256(description.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name}{tensor.shape}{tensor.dtype}".encode())
        digest.update(tensor.tobytes())
    return digest.hexdigest()


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    write_whole(path, checkpoint_bytes(checkpoint))


def checkpoint_bytes(checkpoint: Checkpoint) -> bytes:
    fields = {"format_version": FORMAT_VERSION, **checkpoint.description()}
    if stages := drawn_stages.pack(checkpoint.config.env):
        fields["stages"] = stages
    description = json.dumps(fields)
    tensors = dict(checkpoint.tensors)
    if checkpoint.view_wrapper:
        tensors[mask.TENSOR] = checkpoint.view_wrapper.hidden
    metadata = {_METADATA_KEY: description, "sha256": _checksum(description, tensors)}
    return safetensors.numpy.save(tensors, metadata)


def has_older_format(path: Path) -> bool:
    """This reads only the header. A file that is absent or damaged has no format."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return json.loads(file.metadata()[_METADATA_KEY])["format_version"] < FORMAT_VERSION
    except (OSError, safetensors.SafetensorError, *_MALFORMED):
        return False


def read_checkpoint(path: Path) -> Checkpoint:
    foreign = DamagedAgentError(f"{path} is damaged, or is not a mario-a3c agent file")
    with path.open("rb") as raw:
        if int.from_bytes(raw.read(8), "little") > _MAX_HEADER_BYTES:
            raise foreign
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return _read_open_file(path, file)
    except (DamagedAgentError, NewerFormatError):
        raise
    except InputError as error:
        raise DamagedAgentError(f"{path} is damaged: {error}") from error
    except (safetensors.SafetensorError, MemoryError, *_MALFORMED) as error:
        raise foreign from error


def _read_open_file(path: Path, file: Any) -> Checkpoint:
    """Check what the header declares, and only then load the tensors."""
    description = file.metadata()[_METADATA_KEY]
    fields, names = json.loads(description), file.keys()

    def load_intact() -> dict[str, np.ndarray]:
        tensors = {name: file.get_tensor(name) for name in names}
        if file.metadata().get("sha256") != _checksum(description, tensors):
            raise InputError("its checksum does not match")
        return tensors

    version = parse_number("format_version", fields["format_version"], int, 1, 10**9)
    if version > FORMAT_VERSION:
        if path.stat().st_size < _MAX_UNCHECKED_BYTES:
            load_intact()  # or a flipped bit in the version would pass for a newer file
        raise NewerFormatError(f"{path} has the newer format {version}; upgrade mario-a3c")
    slices = {name: file.get_slice(name) for name in names}
    shapes = {name: tuple(piece.get_shape()) for name, piece in slices.items()}
    for name, piece in slices.items():
        if piece.get_dtype() != ("I64" if name.endswith("/iterations") else "F32"):
            raise InputError(f"{name!r} has the wrong type of number")
    _check_declared_sizes(shapes)
    if version == 1:
        fields = migrate.described_as_format_2(fields, shapes)
    stored = migrate.Stored(dict(fields["config"]), load_intact())
    if version < FORMAT_VERSION:
        stored = migrate.upgrade(stored, version)
    settings = merged(stored.settings)
    if settings.keys() != SETTINGS.keys() or not fields["lineage"]:
        raise InputError("it lacks a setting, or its lineage")
    drawn_stages.unpack(fields.get("stages", ""))
    config, spaces = Config(**settings), _read_spaces(**fields["spaces"])
    _check_sizes(config, spaces, {name: array.shape for name, array in stored.tensors.items()})
    hidden = stored.tensors.pop(mask.TENSOR, None)
    has_same_bonus = not stored.is_bonus_replaced
    checkpoint = Checkpoint(
        config,
        spaces,
        stored.tensors,
        tuple(map(TrainingRun.read, fields["lineage"])),
        bonus_moments=Moments(*map(float, fields["bonus_moments"] if has_same_bonus else ())),
        score=[float(value) for value in fields["score"]],
        format_version=version,
        notices=tuple(stored.notices),
        view_wrapper=None if hidden is None else mask.Mask(hidden),
    )
    numbers: list[Any] = [*checkpoint.tensors.values(), checkpoint.bonus_moments, checkpoint.score]
    if not all(np.isfinite(array).all() for array in numbers):
        raise InputError("it holds numbers that are not finite")
    for name, own in checkpoint.statistics.items():  # a mean may be negative
        if isinstance(own, Moments) and min(own.weight, np.min(own.variance)) < 0:
            raise InputError(f"its {name} statistics are negative")
    return checkpoint


def _read_spaces(
    shape: Any, action_size: Any, continuous: Any, action_names: Any, planes: Any
) -> Spaces:
    shape = tuple(parse_number("an observation's size", n, int, 1, MAX_VECTOR) for n in shape)
    if len(shape) not in (1, 3):
        raise InputError("its observations are neither frames nor a vector")
    action_size = parse_number("the number of actions", action_size, int, 1, MAX_ACTIONS)
    names = tuple(printable(str(name)) for name in action_names)
    return Spaces(shape, action_size, bool(continuous), names, bool(planes))


def _check_declared_sizes(shapes: dict[str, tuple[int, ...]]) -> None:
    """This keeps an absurd file from being loaded."""
    sizes = Counter[str]()
    for name, shape in shapes.items():
        sizes[name.partition("/")[0]] += math.prod(shape)
    slots = sizes.pop(OPTIMIZER, 0)
    is_vast = len(sizes) > _MOST_PARTS or max(sizes.values(), default=0) > MOST_WEIGHTS
    if is_vast or slots > 2 * sizes.total() + len(sizes):
        raise InputError(_MISFIT)


def _check_sizes(config: Config, spaces: Spaces, shapes: dict[str, tuple[int, ...]]) -> None:
    """A network checks each weight's shape. This keeps an absurd one from being built."""
    sizes, others = Counter[str](), {}
    for name, shape in shapes.items():
        if (part := name.partition("/")[0]) in (OPTIMIZER, "observation", "mask"):
            others[name] = shape
        elif part not in STATISTICS:
            sizes[part] += math.prod(shape)
    expected: dict[str, tuple[int, ...]] = {}
    if spaces.vector_size:
        expected = {f"observation/{name}": spaces.shape for name in ("mean", "variance")}
        expected["observation/weight"] = ()
    elif "mask/hidden" in others:
        expected = {"mask/hidden": spaces.shape[:2]}
    for network in sizes if others.keys() - expected.keys() else ():
        averages = dict.fromkeys(SLOTS[config.optimizer_for(network)], (sizes[network],))
        slots = {"iterations": (), **averages}
        expected |= {f"{OPTIMIZER}/{network}/{slot}": shape for slot, shape in slots.items()}
    is_too_small = sizes["policy"] <= config.least_weights(spaces.shape)
    if is_too_small or others != expected:
        raise InputError(_MISFIT)

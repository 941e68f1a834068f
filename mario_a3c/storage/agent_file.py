"""The agent file: one safetensors file that holds weights, and says what they are.

docs/files.md lists its tensors and its metadata.
"""

import dataclasses
import hashlib
import json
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
from mario_a3c.storage import mask, migrate, tensor_checks
from mario_a3c.storage.atomic import write_whole
from mario_a3c.storage.lineage import TrainingRun, caption
from mario_a3c.storage.migrate import FORMAT_VERSION
from mario_a3c.storage.tensor_checks import OPTIMIZER
from mario_a3c.terminal import printable

SUFFIX = ".safetensors"
# The running averages that each optimiser keeps for every weight.
SLOTS = {
    "adam": ("momentum", "velocity"),
    "muon": ("momentum", "velocity"),
    "rmsprop": ("velocity",),
}

_METADATA_KEY = "mario-a3c"
_MAX_HEADER_BYTES = 2**26  # the header holds any drawn stages, so it can be large
_MAX_NEWER_BYTES = 2**27  # the most that we load of a newer format, whose shapes we cannot check
# What reading raises if the JSON is not of the form that we write.
_MALFORMED = (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


class DamagedAgentError(InputError):
    """The file is not one that we saved, or its bytes have changed since."""


class NewerFormatError(InputError):
    """A later release wrote the file. It is not damaged, so a resume must not pass over it."""


@dataclass(frozen=True)
class Checkpoint:
    """An agent file's contents, in today's format.

    Tensors are named `<part>/...`, where a part is a network, the optimiser or a statistic.
    """

    config: Config
    spaces: Spaces
    tensors: dict[str, np.ndarray]
    lineage: tuple[TrainingRun, ...]  # the last is the run that saved it
    bonus_moments: Moments = field(default_factory=Moments)
    score: list[float] = field(default_factory=list)  # from validation; compared item by item
    format_version: int = FORMAT_VERSION  # of the file that it was read from
    notices: tuple[str, ...] = ()  # for an older file: how its run will now train differently
    view_wrapper: mask.Mask | None = None  # applied to observations before the policy sees them

    @property
    def step(self) -> int:
        """The steps of its last run alone."""
        return self.lineage[-1].steps

    @property
    def seconds(self) -> float:
        """The training time of its last run alone."""
        return 60 * self.lineage[-1].minutes

    @property
    def caption(self) -> str:
        return caption(self.lineage, self.spaces)

    def name_for_part(self, name: str) -> str:
        """Return a user's part's name as this file would hold it, to compare with its `config`."""
        return migrate.part_name_in(self.format_version, name)

    def description(self) -> dict[str, Any]:
        """Return what the file keeps as JSON."""
        return {
            "config": dataclasses.asdict(self.config),
            "spaces": dataclasses.asdict(self.spaces),
            "lineage": [dataclasses.asdict(run) for run in self.lineage],
            "bonus_moments": self.bonus_moments,
            "score": self.score,
        }

    @property
    def statistics(self) -> dict[str, Any]:
        """Those of `STATISTICS` that it has, by name."""
        saved = {}
        for name, statistic in STATISTICS.items():
            if fields := self.part(name):
                saved[name] = statistic.kind(**fields)
        return saved | {"bonus": self.bonus_moments}

    def with_statistics(self, statistics: Mapping[str, Any]) -> "Checkpoint":
        """Return a copy that holds these statistics."""
        tensors = dict(self.tensors)
        bonus_moments = self.bonus_moments
        for name, statistic in statistics.items():
            if name == "bonus":  # whose scale may be beyond float32, so it is kept in the JSON
                bonus_moments = statistic
                continue
            for key, value in statistic._asdict().items():
                tensors[f"{name}/{key}"] = np.array(value, np.float32)
        return dataclasses.replace(self, tensors=tensors, bonus_moments=bonus_moments)

    def part(self, name: str) -> dict[str, np.ndarray]:
        """Return the tensors of one part, such as "policy", without that prefix."""
        prefix = f"{name}/"
        return {
            key.removeprefix(prefix): tensor
            for key, tensor in self.tensors.items()
            if key.startswith(prefix)
        }

    def without_optimizer(self) -> "Checkpoint":
        kept = {key: value for key, value in self.tensors.items() if not key.startswith(OPTIMIZER)}
        return dataclasses.replace(self, tensors=kept)


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    write_whole(path, checkpoint_bytes(checkpoint))


def checkpoint_bytes(checkpoint: Checkpoint) -> bytes:
    """Return the contents of its agent file."""
    fields = {"format_version": FORMAT_VERSION, **checkpoint.description()}
    if stages := drawn_stages.pack(checkpoint.config.env):
        fields["stages"] = stages
    description = json.dumps(fields)
    tensors = dict(checkpoint.tensors)
    if checkpoint.view_wrapper:
        tensors[mask.TENSOR] = checkpoint.view_wrapper.hidden
    metadata = {_METADATA_KEY: description, "sha256": checksum(description, tensors)}
    return safetensors.numpy.save(tensors, metadata)


def has_older_format(path: Path) -> bool:
    """Tell from the header alone. The answer is False for a file that is absent or damaged."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            fields = json.loads(file.metadata()[_METADATA_KEY])
            return fields["format_version"] < FORMAT_VERSION
    except (OSError, safetensors.SafetensorError, *_MALFORMED):
        return False


def read_checkpoint(path: Path) -> Checkpoint:
    """Read an agent file of any release, or raise `DamagedAgentError` or `NewerFormatError`."""
    foreign = DamagedAgentError(f"{path} is damaged, or is not a mario-a3c agent file")
    with path.open("rb") as raw:
        header_length = int.from_bytes(raw.read(8), "little")
    if header_length > _MAX_HEADER_BYTES:
        raise foreign
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return _read_open_file(path, file)
    except NewerFormatError:
        raise
    except InputError as error:
        raise DamagedAgentError(f"{path} is damaged: {error}") from error
    except (safetensors.SafetensorError, MemoryError, *_MALFORMED) as error:
        raise foreign from error


def _read_open_file(path: Path, file: Any) -> Checkpoint:
    """Check what the header declares, and only then load the tensors."""
    fields = json.loads(file.metadata()[_METADATA_KEY])
    version = parse_number("format_version", fields["format_version"], int, 1, 10**9)
    if version > FORMAT_VERSION:
        if path.stat().st_size < _MAX_NEWER_BYTES:
            _load_verified(file)  # or a flipped bit in the version would pass for a newer file
        raise NewerFormatError(f"{path} has the newer format {version}; upgrade mario-a3c")

    shapes = {}
    for name in file.keys():  # noqa: SIM118 (it is no dict)
        declared = file.get_slice(name)
        tensor_checks.check_number_type(name, declared.get_dtype())
        shapes[name] = tuple(declared.get_shape())
    tensor_checks.check_not_vast(shapes)

    fields = migrate.complete_description(fields, shapes, version)
    stored = migrate.Stored(dict(fields["config"]), _load_verified(file))
    if version < FORMAT_VERSION:
        stored = migrate.upgrade(stored, version)
    checkpoint = _assemble(fields, stored, version)
    _check_numbers(checkpoint)
    return checkpoint


def checksum(description: str, tensors: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256(description.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name}{tensor.shape}{tensor.dtype}".encode())
        digest.update(tensor.tobytes())
    return digest.hexdigest()


def _load_verified(file: Any) -> dict[str, np.ndarray]:
    metadata = file.metadata()
    tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    if metadata.get("sha256") != checksum(metadata[_METADATA_KEY], tensors):
        raise InputError("its checksum does not match")
    return tensors


def _assemble(fields: dict[str, Any], stored: migrate.Stored, version: int) -> Checkpoint:
    """Join a file's JSON with its settings and tensors, which are in today's format by now."""
    settings = merged(stored.settings)
    if settings.keys() != SETTINGS.keys() or not fields["lineage"]:
        raise InputError("it lacks a setting, or its lineage")
    drawn_stages.unpack(fields.get("stages", ""))
    config = Config(**settings)
    spaces = _read_spaces(**fields["spaces"])
    tensor_checks.check_fit(
        {name: tensor.shape for name, tensor in stored.tensors.items()},
        spaces,
        config.least_weights(spaces.shape),
        slots_of=lambda network: SLOTS[config.optimizer_for(network)],
    )
    hidden = stored.tensors.pop(mask.TENSOR, None)
    bonus_moments = () if stored.is_bonus_replaced else fields["bonus_moments"]
    return Checkpoint(
        config,
        spaces,
        stored.tensors,
        lineage=tuple(map(TrainingRun.read, fields["lineage"])),
        bonus_moments=Moments(*map(float, bonus_moments)),
        score=[float(value) for value in fields["score"]],
        format_version=version,
        notices=tuple(stored.notices),
        view_wrapper=None if hidden is None else mask.Mask(hidden),
    )


def _read_spaces(
    shape: Any, action_size: Any, continuous: Any, action_names: Any, planes: Any
) -> Spaces:
    shape = tuple(parse_number("an observation's size", n, int, 1, MAX_VECTOR) for n in shape)
    if len(shape) not in (1, 3):
        raise InputError("its observations are neither frames nor a vector")
    action_size = parse_number("the number of actions", action_size, int, 1, MAX_ACTIONS)
    names = tuple(printable(str(name)) for name in action_names)
    return Spaces(shape, action_size, bool(continuous), names, bool(planes))


def _check_numbers(checkpoint: Checkpoint) -> None:
    arrays: list[Any] = [*checkpoint.tensors.values(), checkpoint.bonus_moments, checkpoint.score]
    if not all(np.isfinite(array).all() for array in arrays):
        raise InputError("it holds numbers that are not finite")
    for name, statistic in checkpoint.statistics.items():
        if isinstance(statistic, Moments) and min(statistic.weight, np.min(statistic.variance)) < 0:
            raise InputError(f"its {name} statistics are negative")

"""The agent file: one safetensors file that holds weights, settings and progress."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from mario_a3c.config import Config, layered, parse_number
from mario_a3c.errors import InputError
from mario_a3c.games.spaces import Spaces
from mario_a3c.maths.spectrum import Spectrum
from mario_a3c.maths.statistics import Moments
from mario_a3c.storage.atomic import write_whole
from mario_a3c.storage.shapes import OBSERVATION, OPTIMIZER, expected_shapes, spaces_from

FORMAT_VERSION = 1
SUFFIX = ".safetensors"

_METADATA_KEY = "mario-a3c"
_MAX_HEADER_BYTES = 2**20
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
    tensors: dict[str, np.ndarray]
    step: int = 0
    seconds: float = 0.0
    bonus_moments: Moments = field(default_factory=Moments)
    score: list[float] = field(default_factory=list)  # from validation; lists compare in order

    @property
    def spaces(self) -> Spaces:
        return spaces_from(self.config, {name: array.shape for name, array in self.tensors.items()})

    @property
    def observation_moments(self) -> Moments:
        """Of vector observations. Frames have none."""
        if not (saved := self.part(OBSERVATION)):
            return Moments()
        return Moments(float(saved["weight"]), saved["mean"], saved["variance"])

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


def statistic_tensors(part: str, statistic: Moments | Spectrum) -> dict[str, np.ndarray]:
    return {f"{part}/{name}": np.array(value, "f4") for name, value in statistic._asdict().items()}


def _checksum(description: str, tensors: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256(description.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name}{tensor.shape}{tensor.dtype}".encode())
        digest.update(tensor.tobytes())
    return digest.hexdigest()


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    description = json.dumps(
        {
            "format_version": FORMAT_VERSION,
            "config": dataclasses.asdict(checkpoint.config),
            "step": checkpoint.step,
            "seconds": checkpoint.seconds,
            "bonus_moments": checkpoint.bonus_moments,
            "score": checkpoint.score,
        }
    )
    metadata = {_METADATA_KEY: description, "sha256": _checksum(description, checkpoint.tensors)}
    write_whole(path, safetensors.numpy.save(checkpoint.tensors, metadata))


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
    config = layered(fields["config"])
    _check_declared(config, {name: file.get_slice(name) for name in names})
    checkpoint = Checkpoint(
        config=config,
        tensors=load_intact(),
        step=parse_number("step", fields["step"], int, 0, 10**12 - 1),
        seconds=parse_number("seconds", fields["seconds"], float, 0, 10**15),
        bonus_moments=Moments(*map(float, fields["bonus_moments"])),
        score=[float(value) for value in fields["score"]],
    )
    numbers: list[Any] = [*checkpoint.tensors.values(), checkpoint.bonus_moments, checkpoint.score]
    if not all(np.isfinite(array).all() for array in numbers):
        raise InputError("it holds numbers that are not finite")
    if min(checkpoint.bonus_moments) < 0:
        raise InputError("its curiosity statistics are negative")
    weight, _, variance = checkpoint.observation_moments
    if min(weight, np.min(variance)) < 0:
        raise InputError("its observation statistics are negative")
    return checkpoint


def _check_declared(config: Config, slices: dict[str, Any]) -> None:
    shapes = {name: tuple(piece.get_shape()) for name, piece in slices.items()}
    with_optimizer = any(name.startswith(OPTIMIZER) for name in shapes)
    if shapes != expected_shapes(config, spaces_from(config, shapes), with_optimizer):
        raise InputError("its weights do not fit the networks that its settings name")
    for name, piece in slices.items():
        if piece.get_dtype() != ("I64" if name.endswith("/iterations") else "F32"):
            raise InputError(f"{name} has the wrong type of number")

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
from mario_a3c.maths.statistics import Moments
from mario_a3c.storage.atomic import write_whole

FORMAT_VERSION = 1
SUFFIX = ".safetensors"
OPTIMIZER = "optimizer"

_METADATA_KEY = "mario-a3c"
_MAX_FILE_BYTES = 2**31


class DamagedAgentError(InputError):
    """The file's bytes are not those that were saved."""


@dataclass(frozen=True)
class Checkpoint:
    """Tensors are named `policy/...`, `curiosity/...` and `optimizer/...`."""

    config: Config
    tensors: dict[str, np.ndarray]
    step: int = 0
    seconds: float = 0.0
    bonus_moments: Moments = field(default_factory=Moments)
    score: list[float] = field(default_factory=list)  # from validation; lists compare in order

    @property
    def action_count(self) -> int:
        return np.size(self.tensors.get("policy/actor/bias", []))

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
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise InputError(f"{path} is too large to be an agent file")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            description = metadata[_METADATA_KEY]
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        fields = json.loads(description)
        version = int(fields["format_version"])
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, AttributeError) as error:
        raise DamagedAgentError(f"{path} is damaged, or is not a mario-a3c agent file") from error
    intact = metadata.get("sha256") == _checksum(description, tensors)
    if not intact:
        raise DamagedAgentError(f"{path} is damaged: its checksum does not match")
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has the newer format {version}; upgrade mario-a3c to read it")
    try:
        return _checkpoint(fields, tensors)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path} is not a valid agent file: {error}") from error


def _checkpoint(fields: dict[str, Any], tensors: dict[str, np.ndarray]) -> Checkpoint:
    if "policy/actor/bias" not in tensors:
        raise ValueError("it holds no policy")
    return Checkpoint(
        config=layered(fields["config"]),
        tensors=tensors,
        step=parse_number("step", fields["step"], int, 0, 10**15),
        seconds=parse_number("seconds", fields["seconds"], float, 0, 10**15),
        bonus_moments=Moments(*map(float, fields["bonus_moments"])),
        score=[float(value) for value in fields["score"]],
    )

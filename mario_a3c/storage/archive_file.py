"""A run's archive of places, as one safetensors file. It holds saved states, and no code."""

import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from mario_a3c.curiosity.archive.archive import MOST_PLACES, Contents
from mario_a3c.curiosity.archive.keys import KEY_SIZE
from mario_a3c.curiosity.archive.places import POWER_ON, Leg, Place
from mario_a3c.errors import InputError
from mario_a3c.games.saved_states import NO_ZONE, ZONES
from mario_a3c.settings.fields import parse_number
from mario_a3c.storage.agent_file import checksum
from mario_a3c.storage.atomic import write_whole

FORMAT_VERSION = 1

_METADATA_KEY = "mario-a3c archive"
_MOST_FILE_BYTES = 2**30


def write_archive(path: Path, contents: Contents) -> None:
    places = list(contents.places)
    if contents.victory:
        places.append(contents.victory)  # last, and with no count of visits
    legs = list(contents.legs.values())
    tensors: dict[str, np.ndarray] = {
        "places/keys": np.array([place.key for place in places], np.float32).reshape(-1, KEY_SIZE),
        "places/ages": np.array([place.age for place in places], np.int64),
        "places/staleness": np.array([place.staleness for place in places], np.int64),
        "places/zones": np.array([place.zone for place in places], np.int64),
        "places/visits": contents.visits.astype(np.int64),
        "places/legs": np.array([place.legs[-1].id for place in places], np.int64),
        **_joined("places/states", [place.state for place in places]),
        "legs/ids": np.array([leg.id for leg in legs], np.int64),
        "legs/previous": np.array([leg.previous for leg in legs], np.int64),
        **_joined("legs/presses", [leg.presses for leg in legs]),
    }
    fields = {"format_version": FORMAT_VERSION, "radius_share": contents.radius_share}
    description = json.dumps(fields)
    metadata = {_METADATA_KEY: description, "sha256": checksum(description, tensors)}
    write_whole(path, safetensors.numpy.save(tensors, metadata))


def read_archive(path: Path) -> Contents:
    try:
        if path.stat().st_size > _MOST_FILE_BYTES:
            raise ValueError("it is too large")
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata()
            tensors = file.get_tensors()
        description = metadata[_METADATA_KEY]
        if metadata["sha256"] != checksum(description, tensors):
            raise ValueError("its checksum does not match")
        fields = json.loads(description)
        is_newer = fields["format_version"] > FORMAT_VERSION
        contents = None if is_newer else _contents(fields, tensors)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is damaged; without that file, the run goes on with an empty archive"
        ) from error
    if contents is None:
        raise InputError(f"{path} has a newer format; upgrade mario-a3c")
    return contents


def _contents(fields: dict[str, Any], tensors: dict[str, np.ndarray]) -> Contents:
    leg_rows = zip(
        tensors["legs/ids"].tolist(),
        tensors["legs/previous"].tolist(),
        _split("legs/presses", tensors),
        strict=True,
    )
    legs: dict[int, Leg] = {}
    for leg in itertools.starmap(Leg, leg_rows):
        if leg.id in legs or not (leg.previous == POWER_ON or leg.previous in legs):
            raise ValueError("each leg must follow the one that leads to it")
        legs[leg.id] = leg

    keys = tensors["places/keys"].reshape(-1, KEY_SIZE)
    # The first files of this format have no zones.
    zones = tensors.get("places/zones", np.full(len(keys), NO_ZONE))
    place_rows = zip(
        keys,
        tensors["places/ages"].tolist(),
        _split("places/states", tensors),
        [(legs[leg],) for leg in tensors["places/legs"].tolist()],
        tensors["places/staleness"].tolist(),
        zones.tolist(),
        strict=True,
    )
    places = list(itertools.starmap(Place, place_rows))
    visits = tensors["places/visits"].astype(float)
    victory = places.pop() if len(places) == visits.size + 1 else None
    visits = visits.reshape(len(places))
    if len(places) >= MOST_PLACES or (visits < 1).any() or not np.isfinite(keys).all():
        raise ValueError("no archive holds such places")
    if any(place.zone not in range(NO_ZONE, ZONES * ZONES) for place in places):
        raise ValueError("the screen has no such zone")
    radius_share = parse_number("radius_share", fields["radius_share"], float, 0.01, 100)
    return Contents(places, visits, legs, radius_share, victory)


def _joined(name: str, pieces: list[bytes]) -> dict[str, np.ndarray]:
    return {
        f"{name}/bytes": np.frombuffer(b"".join(pieces), np.uint8),
        f"{name}/ends": np.cumsum([len(piece) for piece in pieces], dtype=np.int64),
    }


def _split(name: str, tensors: dict[str, np.ndarray]) -> list[bytes]:
    joined = tensors[f"{name}/bytes"]
    bounds = itertools.pairwise([0, *tensors[f"{name}/ends"].tolist()])
    return [joined[start:end].tobytes() for start, end in bounds]

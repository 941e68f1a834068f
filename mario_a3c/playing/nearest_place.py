"""Looks up the place in a run's archive that is nearest to what a watched game shows."""

import contextlib
import functools
import math
import os
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.curiosity.archive.archive import Archive
from mario_a3c.curiosity.archive.keys import ZONE_KEYS, sights_of
from mario_a3c.errors import InputError
from mario_a3c.games.batch import Batch
from mario_a3c.games.saved_states import SavedStates
from mario_a3c.games.spaces import Spaces
from mario_a3c.settings.fields import parse_path
from mario_a3c.storage.archive_file import read_archive
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.terminal import warn

# Reading an archive is slow, so it is passed around as a function that is called on first need.
OpenArchive = Callable[[], Archive | None]


class NearestPlace(NamedTuple):
    picture: np.ndarray  # the place's screen as RGB, or else its key in gray
    visits: int
    is_same_place: bool  # or else the archive would take what is seen now for a new place


def archive_of(source: Any) -> OpenArchive | None:
    """Return what opens the archive of an agent, if that was named by a run that has one."""
    if not isinstance(source, str | os.PathLike):
        return None
    run = RunDirectory(parse_path("the agent", source))
    return functools.partial(_read, run) if run.archive.is_file() else None


def _read(run: RunDirectory) -> Archive | None:
    """The agent can be watched without its archive, so a damaged one is no failure."""
    try:
        return Archive(read_archive(run.archive))
    except (InputError, OSError):
        warn(f"{run.archive} cannot be read, so the panel does not show its places")
        return None


class PlaceFinder:
    """It only reads the archive: what a watched game sees is never a visit."""

    def __init__(self, archive: OpenArchive, spaces: Spaces, states: SavedStates) -> None:
        self._archive = functools.cache(archive)
        self._spaces = spaces
        self._states = states

    def search_for(self, games: Batch, age: int) -> Callable[[], NearestPlace | None]:
        """Return a search for the first game's present moment, `age` steps from power-on."""
        state = games.save_state(0) if self._states.is_unknown else None
        return functools.partial(self._nearest, games.observations[0].copy(), state, age)

    def _nearest(self, observation: np.ndarray, state: Any, age: int) -> NearestPlace | None:
        archive = self._archive()
        if archive is None:
            return None
        (key,) = sights_of(observation[None], self._spaces).keys
        if self._states.is_unknown:
            (zone,) = self._states.find_players([state]).zones
            key += ZONE_KEYS[zone]
        neighbour = archive.neighbour(key, age)
        if neighbour is None:
            return None
        picture = None
        with contextlib.suppress(InputError):  # a state that cannot be read still has its key
            picture = self._states.screen(self._states.unpack(neighbour.place.state))
        if picture is None:
            picture = _as_picture(neighbour.place.key)
        return NearestPlace(picture, neighbour.visits, neighbour.is_same_place)


def _as_picture(key: np.ndarray) -> np.ndarray:
    """Return a key's numbers as a square of gray levels, from its least to its greatest."""
    side = math.isqrt(len(key))
    square = key[: side * side].reshape(side, side)
    return (255 * (square - square.min()) / (np.ptp(square) or 1)).astype(np.uint8)

"""What passes between a worker and the archive."""

import hashlib
from typing import Any, NamedTuple, Protocol

import numpy as np

from mario_a3c.games.saved_states import NO_ZONE

POWER_ON = 0  # in place of a leg's id: where every way begins


class Leg(NamedTuple):
    """The part of the way to a place that was played in one episode."""

    id: int
    previous: int  # the id of the leg that led to this episode's start
    presses: bytes  # the buttons of each frame, if the game has buttons

    @classmethod
    def after(cls, previous: int, presses: bytes) -> "Leg":
        """The id is a digest of the whole way, so workers need not agree on one."""
        digest = hashlib.blake2b(previous.to_bytes(8) + presses, digest_size=7).digest()
        return cls(int.from_bytes(digest), previous, presses)


class Place(NamedTuple):
    key: np.ndarray  # [KEY_SIZE]
    age: int  # the steps that lead to it from power-on
    state: bytes  # the game's saved state, packed
    legs: tuple[Leg, ...]  # the end of the way to it; the archive knows the rest
    staleness: int = 0  # of that way; see `staleness.py`
    zone: int = NO_ZONE  # the player's, which is a part of the key


class Start(NamedTuple):
    """A saved state that an episode begins at."""

    state: Any  # as the game takes it
    age: int
    legs: tuple[Leg, ...]  # as a `Place` has them
    staleness: int


class Sightings(NamedTuple):
    """N moments of play."""

    keys: np.ndarray  # [N, KEY_SIZE]
    occupied: np.ndarray  # [N, SQUARES]
    ages: np.ndarray  # [N]
    episodes: np.ndarray  # [N]: a number that tells each one's episode from all others


class Verdict(NamedTuple):
    """What the archive makes of N sightings."""

    wanted: list[int]  # the indices of those whose saved states it wants
    oddness: np.ndarray  # [N]; see `oddities.py`


class Drawn(NamedTuple):
    place: Place
    visits: float  # before this one


class SharedArchive(Protocol):
    """All that a worker knows of the archive, which may be in another process."""

    def visit(self, sightings: Sightings) -> Verdict:
        """Count these visits."""

    def first_ages(self, sceneries: np.ndarray) -> np.ndarray:
        """Return the least age at which each of N sceneries has been seen, or infinity."""

    def add(self, places: list[Place]) -> None:
        """Keep each of these that is new, or is a quicker way to a known place."""

    def keep_victory(self, place: Place) -> None:
        """Keep the quickest way to the game's end, for a film. No episode starts there."""

    def draw(self, count: int, frontier_share: float, seed: int) -> list[Drawn]:
        """Return so many places to start from, if there are any yet. Each counts as a visit."""

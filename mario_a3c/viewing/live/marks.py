"""Where the archive's places are. The archive does not know: this reads their saved states."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from mario_a3c.curiosity.archive.archive import Archive
from mario_a3c.games.maps import Spot
from mario_a3c.games.saved_states import SavedStates

_MOST_READ_AT_ONCE = 500  # so that a resumed run's large archive cannot hold up the window


class Marks(NamedTuple):
    """The archive at one moment."""

    by_stage: dict[str, np.ndarray]  # [N, 4]: area, x, y and visits
    places: int  # how many it has in all
    fewest_visits: int
    most_visits: int


class ArchiveMarks:
    """Reads each saved state only once."""

    def __init__(self, archive: Archive, states: SavedStates) -> None:
        self._archive = archive
        self._states = states
        self._spots: dict[bytes, Spot | None] = {}  # by packed state

    def survey(self) -> Marks | None:
        """Return None while the archive is empty. Many new places take several calls to appear."""
        places, visits = self._archive.census()
        if not places:
            return None
        known = self._spots
        self._spots = {place.state: known[place.state] for place in places if place.state in known}
        unread = [place.state for place in places if place.state not in known]
        for packed in unread[:_MOST_READ_AT_ONCE]:
            self._spots[packed] = self._states.spot(self._states.unpack(packed))

        rows = defaultdict(list)
        for place, count in zip(places, visits.tolist(), strict=True):
            spot = self._spots.get(place.state)
            if spot:
                rows[spot.stage].append((spot.area, spot.x, spot.y, count))
        by_stage = {stage: np.array(own, int) for stage, own in rows.items()}
        return Marks(by_stage, len(places), int(visits.min()), int(visits.max()))

"""The ways from power-on to the places: a tree of legs, which places share."""

from collections import deque
from collections.abc import Iterable

from mario_a3c.curiosity.archive.places import POWER_ON, Leg, Place

_REMEMBERED_DRAWS = 20_000
_SPARE_LEGS = 20_000


class Ways:
    """Keeps the legs that lead to a place, and in time forgets those that no longer do."""

    def __init__(self, legs: dict[int, Leg]) -> None:
        self._legs = dict(legs)
        self._size_when_tidied = len(legs)
        # An episode may be under way from a place that has since been given a quicker way.
        self._drawn = deque[Place](maxlen=_REMEMBERED_DRAWS)

    def __len__(self) -> int:
        return len(self._legs)

    def learn(self, place: Place) -> bool:
        """Keep its legs, and return True, unless what led to them has been forgotten."""
        origin = place.legs[0].previous
        if origin != POWER_ON and origin not in self._legs:
            return False
        self._legs.update((leg.id, leg) for leg in place.legs)
        return True

    def note_drawn(self, places: Iterable[Place]) -> None:
        self._drawn.extend(place._replace(state=b"") for place in places)

    def behind(self, places: Iterable[Place]) -> dict[int, Leg]:
        """Return all the legs that lead to these, in the order in which they were learned."""
        needed = {POWER_ON}
        for place in places:
            leg_id = place.legs[-1].id
            while leg_id not in needed:
                needed.add(leg_id)
                leg_id = self._legs[leg_id].previous
        return {leg_id: leg for leg_id, leg in self._legs.items() if leg_id in needed}

    def tidy(self, places: Iterable[Place]) -> None:
        """If the legs have doubled, keep only those that lead to these places or to a start."""
        if len(self._legs) > 2 * self._size_when_tidied + _SPARE_LEGS:
            self._legs = self.behind([*self._drawn, *places])
            self._size_when_tidied = len(self._legs)

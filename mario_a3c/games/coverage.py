"""The places that play has reached. People read this, and no agent does."""

import itertools
import json
import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

MOST_PLACES = 1_000_000  # the count stops here, in case no two places are ever alike

_ENCODER = json.JSONEncoder(
    skipkeys=True, default=lambda part: part.tolist() if hasattr(part, "tolist") else str(part)
)


class Coverage:
    """An environment names its place in `info["place"]`, or counts for itself in "coverage"."""

    def __init__(self, places: Iterable[str] = (), coverage: float | None = None) -> None:
        self.places, self.own_count = set(places), coverage

    @classmethod
    def of(cls, records: Iterable[Mapping[str, Any]]) -> "Coverage":
        """Join episodes, or other records that hold what `as_record` gives."""
        whole = cls()
        for record in records:
            whole.add(cls(record.get("places", ()), record.get("coverage")))
        return whole

    def note(self, info: Mapping[str, Any]) -> None:
        if (place := info.get("place")) is not None and len(self.places) < MOST_PLACES:
            self.places.add(place if isinstance(place, str) else _ENCODER.encode(place))
        count = info.get("coverage")
        if count is not None and isinstance(count, Real) and math.isfinite(count):
            self.add(Coverage((), float(count)))

    def add(self, other: "Coverage") -> "Coverage":
        """Take in what the other has reached, and return the part of it that is new."""
        room = MOST_PLACES - len(self.places)
        new = Coverage(itertools.islice(other.places - self.places, room))
        self.places |= new.places
        if other.own_count is not None and (
            self.own_count is None or other.own_count > self.own_count
        ):
            self.own_count = new.own_count = other.own_count
        return new

    def as_record(self) -> dict[str, Any]:
        record: dict[str, Any] = {"places": sorted(self.places)} if self.places else {}
        return record if self.own_count is None else record | {"coverage": self.own_count}

    def as_metric(self) -> dict[str, float]:
        """Return nothing for a game that has no places."""
        if self.own_count is not None:
            return {"coverage": self.own_count}
        return {"coverage": len(self.places)} if self.places else {}

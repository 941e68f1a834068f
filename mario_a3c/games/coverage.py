"""The places that play has reached. People read this, and no agent does."""

import itertools
import json
import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import gymnasium as gym
from gymnasium.utils import RecordConstructorArgs

from mario_a3c.wrappers.base import Options, Reset, Step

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


class CoverageTally(gym.Wrapper, RecordConstructorArgs):
    """A game with a method `coverage_place` keeps its place out of `info`, as Mario does."""

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        self._reached, self._locate = Coverage(), getattr(env.unwrapped, "coverage_place", None)

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        observation, info = self.env.reset(seed=seed, options=options)
        self._note(info)
        return observation, info

    def step(self, action: Any) -> Step:
        result = self.env.step(action)
        self._note(result[4])
        return result

    def _note(self, info: Mapping[str, Any]) -> None:
        self._reached.note({"place": self._locate(), **info} if self._locate else info)

    def take_coverage(self) -> Coverage:
        reached, self._reached = self._reached, Coverage()
        return reached

"""Coverage: how many different places play has reached. It is a metric, and no agent sees it."""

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

# Turns any place, such as a tuple or an array, into text.
_ENCODER = json.JSONEncoder(
    skipkeys=True, default=lambda part: part.tolist() if hasattr(part, "tolist") else str(part)
)


class Coverage:
    """The set of each `info["place"]`, or the highest `info["coverage"]` of a game that counts."""

    def __init__(self, places: Iterable[str] = (), coverage: float | None = None) -> None:
        self.places = set(places)
        self.own_count = coverage

    @classmethod
    def of(cls, records: Iterable[Mapping[str, Any]]) -> "Coverage":
        """Join episodes, or other records that hold what `as_record` gives."""
        whole = cls()
        for record in records:
            whole.add(cls(record.get("places", ()), record.get("coverage")))
        return whole

    def note(self, info: Mapping[str, Any]) -> None:
        """Take in one step's `info`."""
        place = info.get("place")
        if place is not None and len(self.places) < MOST_PLACES:
            self.places.add(place if isinstance(place, str) else _ENCODER.encode(place))
        count = info.get("coverage")
        if count is not None and isinstance(count, Real) and math.isfinite(count):
            self.add(Coverage((), float(count)))

    def add(self, other: "Coverage") -> "Coverage":
        """Take in what the other has reached, and return the part of it that is new."""
        room = MOST_PLACES - len(self.places)
        new = Coverage(itertools.islice(other.places - self.places, room))
        self.places |= new.places
        count = other.own_count
        if count is not None and (self.own_count is None or count > self.own_count):
            self.own_count = count
            new.own_count = count
        return new

    def as_record(self) -> dict[str, Any]:
        """Return it as JSON values, for a log or another process."""
        record: dict[str, Any] = {}
        if self.places:
            record["places"] = sorted(self.places)
        if self.own_count is not None:
            record["coverage"] = self.own_count
        return record

    def as_metric(self) -> dict[str, float]:
        """Return {"coverage": the count}, or nothing for a game that has no places."""
        if self.own_count is not None:
            return {"coverage": self.own_count}
        return {"coverage": len(self.places)} if self.places else {}


class CoverageTally(gym.Wrapper, RecordConstructorArgs):
    """Collects places from `info`, or from the game's method `coverage_place`, as Mario has."""

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        self._reached = Coverage()
        self._locate = getattr(env.unwrapped, "coverage_place", None)

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        observation, info = self.env.reset(seed=seed, options=options)
        self._note(info)
        return observation, info

    def step(self, action: Any) -> Step:
        result = self.env.step(action)
        self._note(result[4])
        return result

    def _note(self, info: Mapping[str, Any]) -> None:
        if self._locate:
            info = {"place": self._locate(), **info}
        self._reached.note(info)

    def take_coverage(self) -> Coverage:
        """Return what has been reached since the last call."""
        reached = self._reached
        self._reached = Coverage()
        return reached

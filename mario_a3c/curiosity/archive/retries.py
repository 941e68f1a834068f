"""A worker's recent failures, to try again from just before them."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from mario_a3c.curiosity.archive.places import Start

_FAILURES_KEPT = 128
_MOST_TRIES_WITH_NO_PASS = 3
_STEPS_TO_PASS = 12  # beyond the step at which it first failed


@dataclass(eq=False)
class Failure:
    start: Start
    steps: int  # from there to the episode's end
    misses: int = 0
    was_passed: bool = False


class Retries:
    """Keeps the failures that something can be learned from.

    Any end of an episode is taken for a failure, since only the reward could tell a win from a
    death. But no retry gets past a win, nor out of a hopeless spot, so those are soon dropped.
    """

    def __init__(self) -> None:
        self._failures = deque[Failure](maxlen=_FAILURES_KEPT)

    def __len__(self) -> int:
        return len(self._failures)

    def add(self, failure: Failure) -> None:
        self._failures.append(failure)

    def draw(self, generator: np.random.Generator) -> Failure:
        return self._failures[generator.integers(len(self))]

    def judge(self, failure: Failure, steps: int) -> bool:
        """Hear that a retry lasted for so many steps. Return whether it got past the failure."""
        if steps > failure.steps + _STEPS_TO_PASS:
            failure.was_passed = True
            return True
        failure.misses += 1
        is_hopeless = not failure.was_passed and failure.misses >= _MOST_TRIES_WITH_NO_PASS
        if is_hopeless and failure in self._failures:
            self._failures.remove(failure)
        return False

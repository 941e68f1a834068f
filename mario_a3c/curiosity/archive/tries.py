"""An episode that is being played, and the moments of it that the archive may want."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.curiosity.archive.places import POWER_ON, Leg, Start
from mario_a3c.curiosity.archive.starts import Plan
from mario_a3c.games.saved_states import NO_ZONE

_MOMENTS_BEFORE_A_FAILURE = 4  # a retry starts at one of these, which the episode survived


@dataclass
class Try:
    """One episode."""

    id: int
    plan: Plan
    staleness: int  # as of its last sighting that the archive has judged
    steps: int = 0
    # These two are as of its last sighting, and change only where the buttons are tried.
    has_control: bool = True
    zone: int = NO_ZONE
    presses: bytearray = field(default_factory=bytearray)
    unproven: deque["Moment"] = field(default_factory=deque)
    survived: deque["Moment"] = field(
        default_factory=lambda: deque(maxlen=_MOMENTS_BEFORE_A_FAILURE)
    )

    def forget_moments(self) -> None:
        """They refer back to the episode, so their states would be slow to be freed."""
        self.unproven.clear()
        self.survived.clear()


class Moment(NamedTuple):
    observation: np.ndarray
    state: Any
    episode: Try
    steps: int  # into that episode
    frames: int  # likewise
    zone: int  # the player's

    @property
    def age(self) -> int:
        start = self.episode.plan.start
        return self.steps + (start.age if start else 0)

    @property
    def legs(self) -> tuple[Leg, ...]:
        episode = self.episode
        earlier = episode.plan.start.legs if episode.plan.start else ()
        previous = earlier[-1].id if earlier else POWER_ON
        presses = bytes(episode.presses[: self.frames])
        return *earlier, Leg.after(previous, presses)

    def as_start(self) -> Start:
        return Start(self.state, self.age, self.legs, self.episode.staleness)

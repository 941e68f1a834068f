"""What a watcher is given: each frame of a game, and the record of the step that it is part of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.curiosity.reading import Reading
from mario_a3c.games.episodes import Episode
from mario_a3c.games.game import Rectangle
from mario_a3c.games.maps import Position
from mario_a3c.playing.nearest_place import NearestPlace
from mario_a3c.playing.saliency import Explanation

RECENT_STEPS = 96


class RecapStep(NamedTuple):
    """The little that is kept of a step until its episode is over."""

    step: int
    thumbnail: np.ndarray  # RGB
    total_reward: float
    value: float | None
    bonus: float | None


@dataclass(frozen=True, eq=False)
class StepRecord:
    """All that the player saw, chose and was paid in one step."""

    episode: int
    step: int
    observation: np.ndarray  # standardised
    action: int | list[float]
    levels: np.ndarray  # each action's probability, or if they are continuous, its value
    note: str  # on the action, such as who or which option chose it
    total_reward: float  # of the episode so far
    reading: Reading | None  # of the curiosity module, if there is one
    # Up to RECENT_STEPS of each, newest last. Empty where the player has no such thing.
    rewards: tuple[float, ...]
    values: tuple[float, ...]
    bonuses: tuple[float, ...]  # in the rewards' unit
    surprises: tuple[float, ...]
    baselines: tuple[float, ...]  # the surprises of a model that predicts that nothing changes
    nearest_place: Callable[[], NearestPlace | None]  # looks it up, if the player has an archive
    explanations: dict[str, Explanation]  # of the "action" and the "curiosity", where there are any
    view: Rectangle | None  # the part of the screen that they cover
    info: dict[str, Any]  # after the step
    is_last: bool
    recap: tuple[RecapStep, ...]  # on the last step: evenly spaced steps of the whole episode

    @property
    def reward(self) -> float:
        return self.rewards[-1]

    @property
    def value(self) -> float | None:
        return self.values[-1] if self.values else None


class Frame(NamedTuple):
    """One picture of the game. A step has several, since an action is held for a few frames."""

    screen: np.ndarray  # RGB, [height, width, 3]
    record: StepRecord
    sound: np.ndarray | None
    clock: int  # counts the episode's frames, from 1
    rate: float  # frames a second
    position: Position | None
    result: Episode | None  # from the frame on which the episode ends

    @property
    def frames_since_the_end(self) -> int | None:
        """0 on the frame that ends the episode, and more in the scene after it. None before."""
        return self.clock - self.result["frames"] if self.result else None

"""What a game may offer a watcher: a map of each stage, and the player's position on it.

People read these, and no agent does. A game that has neither is shown without them.
"""

import abc
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from mario_a3c.games.batch import Batch
from mario_a3c.wrappers.base import Options

Point = tuple[float, float]  # x and y, in the pixels of a map's picture


class Sprite(NamedTuple):
    """The player on a map: where its centre is in the picture, and how it looks."""

    x: float
    y: float
    pose: Hashable  # for `Sprites.picture`


class Sprites(abc.ABC):
    """Reads the players of one stage out of their games, so that many can be drawn on its map."""

    name: str  # of one player
    frames_per_second: float
    centre: tuple[int, int]  # x and y of a sprite's centre, within its picture

    @abc.abstractmethod
    def now(self, games: Batch, slot: int) -> Sprite | None:
        """Return that game's player, or None if it is not in the map's area."""

    @abc.abstractmethod
    def ending(self, games: Batch, slot: int) -> Iterator[Sprite]:
        """Yield the player on each frame of the scene that follows the episode that just ended.

        The scene is played in a copy of the game.
        """

    @abc.abstractmethod
    def picture(self, pose: Hashable) -> np.ndarray:
        """Return a pose as RGBA [height, width, 4]. Each pixel is either opaque or clear."""

    @abc.abstractmethod
    def music(self) -> Iterator[np.ndarray | None]:
        """Yield the sound of the stage with nothing happening in it, frame by frame, for ever."""


class StageMap(abc.ABC):
    """One stage. Two maps of the same stage are equal, and can be keys."""

    @property
    @abc.abstractmethod
    def env(self) -> str:
        """The `--env` of this stage alone."""

    @property
    @abc.abstractmethod
    def start(self) -> Options:
        """The options of a reset that starts this stage, in a game that has several."""

    @property
    @abc.abstractmethod
    def picture(self) -> np.ndarray:
        """The area that the stage starts in, as read-only RGB [height, width, 3]."""

    @property
    @abc.abstractmethod
    def goal_x(self) -> int | None:
        """Where the goal is in the picture, if it is in that area."""

    @property
    @abc.abstractmethod
    def area(self) -> int:
        """The number of that area, as a `Spot` has it."""

    @abc.abstractmethod
    def locate(self, games: Batch, slot: int) -> Point | None:
        """Return where that game's player is in the picture, or None if it is elsewhere."""

    def sprites(self) -> Sprites | None:
        """Return what a crowd is drawn with, if the game has that."""
        return None


class Spot(NamedTuple):
    """A player anywhere in a game. Its x and y are as a `Sprite`'s, if it is in a map's area."""

    stage: str
    area: int
    x: int
    y: int
    pose: Hashable


class Atlas(abc.ABC):
    """All the stages of one game. It is small, so it can be sent to another process."""

    # By name. A name that stands for many stages, such as `generated`, has no map.
    maps: Mapping[str, StageMap | None]

    @abc.abstractmethod
    def sprites(self) -> Sprites:
        """Return what draws the pose of a `Spot`."""

    @abc.abstractmethod
    def spot(self, games: Batch, slot: int, first_stage: str) -> Spot:
        """Return where a game's player is. This is quick, and makes no map.

        `first_stage` is the "stage" that the game's `info` had when its episode began.
        """


class Position(NamedTuple):
    """Where the player is on one frame. Lengths are in the screen's pixels."""

    map: StageMap  # in a whole game, of the stage that the player has got to
    area: int
    x: int
    y: int
    camera: int  # the x of the screen's left edge
    along: int  # x in the area that the stage starts in; from any other, the furthest so far
    distance: int
    earlier_distance: int  # the part of that from earlier stages
    in_control: bool  # so the next frame obeys the buttons
    buttons: int  # that were down, which after a slip are not those that were chosen
    is_small: bool  # so the player fills only the lower half of its box


class Tracker(abc.ABC):
    """Follows the player of one environment, frame by frame."""

    colours: np.ndarray  # [K, 3]: the RGB colours that tell the player from the scenery

    @abc.abstractmethod
    def position(self) -> Position:
        """Return the position after the frame that has just been played."""

    @abc.abstractmethod
    def atlas(self) -> Atlas:
        """Return every stage that this environment can get to."""

    @abc.abstractmethod
    def play_ending(self) -> Iterator[None]:
        """Play the scene that follows an episode's end, and yield after each of its frames."""

    @property
    @abc.abstractmethod
    def has_next_life(self) -> bool:
        """Whether a reset with no seed would go on with the same game."""

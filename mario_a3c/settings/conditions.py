"""What a setting's declaration can say about when it applies, and about what it requires.

A condition that only one group needs is written beside that group.
"""

from collections.abc import Callable
from typing import Any, NamedTuple


class Situation(NamedTuple):
    """A run that is about to start. These types are above the settings, so they go unnamed."""

    config: Any  # a `Config`
    game: Any  # a `Game`
    spaces: Any  # its `Spaces`, or None if the game has not been built

    @property
    def sees_a_vector(self) -> bool:
        return bool(self.spaces and self.spaces.vector_size)

    @property
    def sees_a_grid(self) -> bool:
        """Whether the game is played on cells, as MiniGrid is, and so has no frames."""
        return bool(self.spaces and self.spaces.planes and not self.game.has_tiles)


class Condition(NamedTuple):
    """Where this does not hold, the setting does nothing, and a user who gives it is refused."""

    holds: Callable[[Situation], Any]
    otherwise: str  # ends "NAME has no effect ...", and may use {config} and {game}


class Requirement(NamedTuple):
    """Where this does not hold, a `Config` cannot have the setting on, whatever the game."""

    holds: Callable[[Any], Any]  # takes the settings
    otherwise: str  # the whole message, which may use {name} and {config}
    other_setting: str  # the one that is in the way


def read_by_the_game(name: str) -> Condition:
    """For a setting that only some families list in `Game.reads`."""
    return Condition(lambda run: name in run.game.reads, "on {game.id}")


def turned_on(name: str) -> Condition:
    """For a setting that only tunes what the setting `name` turns on."""
    return Condition(lambda run: getattr(run.config, name), f"while {name} is off")


def a_reward(because: str) -> Requirement:
    """For help that would let the game's goal into a run that claims to have no reward."""
    message = f"{because}, so it needs a reward"
    return Requirement(lambda config: config.reward != "none", message, "reward")


NO_OPTIONS = Requirement(
    lambda config: not config.has_options, "{config.algo} does not work with {name}", "algo"
)

"""The Player seam, and the players that need no network.

In shapes, B is the number of games in a batch, S the number that are asked for an action, and A
the number of actions.
"""

import abc
import functools
import inspect
import math
import reprlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from mario_a3c.curiosity.reading import Reading
from mario_a3c.errors import InputError
from mario_a3c.games.routes import Route
from mario_a3c.games.spaces import Spaces
from mario_a3c.networks.distributions import Categorical, distribution_for
from mario_a3c.playing.saliency import Explanation
from mario_a3c.wrappers.base import Options


class Choices(NamedTuple):
    """What a player chose for each of the S games, and what it can tell of why."""

    actions: np.ndarray  # [S], or [S, A] if they are continuous
    levels: np.ndarray  # [S, A]: each action's probability, or if they are continuous, its value
    values: np.ndarray | None = None  # [S]: the critic's estimate of the return
    notes: Sequence[str] = ()  # on each action, such as the option that chose it
    explanations: Sequence[Explanation] = ()  # of each action, where it comes from a picture


class Meter(Protocol):
    """Follows one game with a player's curiosity, and learns nothing from it.

    `before` and `after` are standardised observations, and `action` [A] led from one to the other.
    """

    def reset(self) -> None:
        """Forget the last episode."""

    def read(self, before: np.ndarray, action: np.ndarray, after: np.ndarray, /) -> Reading:
        """Return what curiosity makes of the episode's next step."""

    @property
    def has_errors(self) -> bool:
        """Whether it predicts something, so that `explain` has anything to mark."""

    def explain(self, before: np.ndarray, action: np.ndarray, after: np.ndarray, /) -> np.ndarray:
        """Return a saliency map of what caused the prediction error."""


class Player(abc.ABC):
    """Plays an episode in each slot of a batch. Each slot has its own generator for its draws."""

    caption: str  # says what kind of player it is, wherever its play is shown
    most_games: float = math.inf  # that it can play at once
    start_options: Options = None  # for each reset of its game

    def __init__(self, spaces: Spaces, greedy: bool = False) -> None:
        self.spaces = spaces
        self.greedy = greedy
        self._generators: dict[int, np.random.Generator] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A copy goes on from the same memory, and builds its own networks when it needs them."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), functools.cached_property)
        }

    @property
    def meter(self) -> Meter | None:
        """Its curiosity, if it has any that can be shown."""
        return None

    def reset(self, slot: int, generator: np.random.Generator) -> None:
        """Start an episode in this slot, whose random draws are to come from `generator`."""
        self._generators[slot] = generator

    @abc.abstractmethod
    def act(
        self, observations: np.ndarray, slots: np.ndarray, info: Callable[[int], dict[str, Any]]
    ) -> Choices:
        """Choose an action for each of `slots` [S], from `observations` [B, ...].

        `info` gives a slot's Gymnasium `info`. A network never asks for it.
        """

    def overrule(self, slot: int, action: int) -> None:  # noqa: B027
        """Hear that this action was taken in place of the one that it has just chosen."""

    def standardize(self, observations: np.ndarray) -> np.ndarray:
        """Return the observations as its network receives them."""
        return observations

    def _certain(self, actions: np.ndarray) -> Choices:
        """Return the choices of a player that considered no other action."""
        return Choices(actions, distribution_for(self.spaces).encode(actions))


class RandomPlayer(Player):
    """Takes every action equally often. It is the baseline that any agent must beat."""

    caption = "random policy"

    def act(self, observations: np.ndarray, slots: np.ndarray, info: Any) -> Choices:
        size = self.spaces.action_size
        generators = [self._generators[slot] for slot in slots]
        if self.spaces.continuous:
            drawn = [generator.uniform(-1, 1, size) for generator in generators]
            return self._certain(np.array(drawn, np.float32))
        uniform = Categorical(size)
        logits = np.zeros(size)
        actions = [uniform.sample(logits, generator, self.greedy) for generator in generators]
        return Choices(np.array(actions), np.full((len(slots), size), 1 / size))


class RoutePlayer(Player):
    """Presses a route's buttons without looking, and then none."""

    most_games = 1

    def __init__(self, route: Route, spaces: Spaces) -> None:
        super().__init__(spaces)
        self._route = route
        self.caption = "fixed button presses, from a search or a person"
        if route.is_journey:
            self.caption = "pieced together from many tries, by going back to saved states"
        self.start_options = {"wait": route.waits[0]}

    def reset(self, slot: int, generator: np.random.Generator) -> None:
        self._presses = iter(self._route.actions)

    def act(self, observations: np.ndarray, slots: np.ndarray, info: Any) -> Choices:
        return self._certain(np.array([next(self._presses, 0)]))


class OutsidePlayer(Player):
    """A user's object with `reset(seed)` and `act(observation)`."""

    most_games = 1

    def __init__(self, theirs: Any, spaces: Spaces, greedy: bool) -> None:
        super().__init__(spaces, greedy)
        self._theirs = theirs
        self.caption = type(theirs).__name__

    def reset(self, slot: int, generator: np.random.Generator) -> None:
        seed = int(generator.integers(2**32))
        if "seed" in inspect.signature(self._theirs.reset).parameters:
            self._theirs.reset(seed=seed)
        else:
            self._theirs.reset()

    def act(self, observations: np.ndarray, slots: np.ndarray, info: Any) -> Choices:
        options = {"greedy": True} if self.greedy else {}  # its `act` need not have the keyword
        answer = self._theirs.act(observations[0].copy(), **options)
        return self._certain(self._checked(answer))

    def _checked(self, answer: Any) -> np.ndarray:
        """Return the user's answer as a batch of one action."""
        action = np.ravel(answer)
        size = self.spaces.action_size
        if self.spaces.continuous:
            if action.dtype.kind in "iuf" and action.size == size and np.isfinite(action).all():
                return np.clip(action, -1, 1).astype(np.float32)[None]
            wanted = f"{size} numbers from -1 to 1"
        else:
            if action.dtype.kind in "iub" and action.size == 1 and 0 <= action[0] < size:
                return action.astype(int)
            wanted = f"a whole number from 0 to {size - 1}"
        raise InputError(f"{self.caption}.act must return {wanted}, not {reprlib.repr(answer)}")

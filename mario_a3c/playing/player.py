"""The Player seam, and the players that need no network."""

import abc
import functools
import inspect
import math
import reprlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.games.routes import Route
from mario_a3c.games.spaces import Spaces
from mario_a3c.networks.distributions import Categorical, distribution_for
from mario_a3c.playing.saliency import Explanation
from mario_a3c.wrappers.base import Options

if TYPE_CHECKING:
    from mario_a3c.playing.network_player import CuriosityMeter


class Choices(NamedTuple):
    """For the S slots that were asked."""

    actions: np.ndarray  # [S], or [S, A] if they are continuous
    levels: np.ndarray  # [S, A]: each action's probability, or if they are continuous, its value
    values: np.ndarray | None = None  # [S]
    notes: Sequence[str] = ()  # on each action, such as the option that chose it
    explanations: Sequence[Explanation] = ()  # of each action, where it comes from a picture


class Player(abc.ABC):
    """Plays an episode in each slot of a batch. Each has its own generator for its draws."""

    caption: str
    most_games: float = math.inf  # that it can play at once
    start_options: Options = None
    meter: "CuriosityMeter | None" = None

    def __init__(self, spaces: Spaces, greedy: bool = False) -> None:
        self.spaces, self.greedy = spaces, greedy
        self._generators: dict[int, np.random.Generator] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A copy goes on from the same memory, and builds its own networks when it needs them."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), functools.cached_property)
        }

    def reset(self, slot: int, generator: np.random.Generator) -> None:
        self._generators[slot] = generator

    @abc.abstractmethod
    def act(
        self, observations: np.ndarray, slots: np.ndarray, info: Callable[[int], dict[str, Any]]
    ) -> Choices:
        """`observations` has a row for every slot of the batch. A network never asks for `info`."""

    def overrule(self, slot: int, action: int) -> None:  # noqa: B027
        """Hear that this was done in place of what it has just chosen."""

    def standardize(self, observations: np.ndarray) -> np.ndarray:
        """Return them as it sees them."""
        return observations

    def _certain(self, actions: np.ndarray) -> Choices:
        return Choices(actions, distribution_for(self.spaces).encode(actions))


class RandomPlayer(Player):
    caption = "random policy"

    def act(self, observations: np.ndarray, slots: np.ndarray, info: Any) -> Choices:
        size, generators = self.spaces.action_size, [self._generators[slot] for slot in slots]
        if self.spaces.continuous:
            return self._certain(np.array([g.uniform(-1, 1, size) for g in generators], np.float32))
        actions = np.array(
            [Categorical(size).sample(np.zeros(size), g, self.greedy) for g in generators]
        )
        return Choices(actions, np.full((len(slots), size), 1 / size))


class RoutePlayer(Player):
    """Presses a route's buttons without looking, and then none."""

    caption = "fixed button presses, from a search or a person"
    most_games = 1

    def __init__(self, route: Route, spaces: Spaces) -> None:
        super().__init__(spaces)
        self._route, self.start_options = route, {"wait": route.waits[0]}

    def reset(self, slot: int, generator: np.random.Generator) -> None:
        self._presses = iter(self._route.actions)

    def act(self, observations: np.ndarray, slots: np.ndarray, info: Any) -> Choices:
        return self._certain(np.array([next(self._presses, 0)]))


class OutsidePlayer(Player):
    """A user's object with `reset(seed)` and `act(observation)`."""

    most_games = 1

    def __init__(self, theirs: Any, spaces: Spaces, greedy: bool) -> None:
        super().__init__(spaces)
        self._theirs, self.caption = theirs, type(theirs).__name__
        self._options = {"greedy": True} if greedy else {}

    def reset(self, slot: int, generator: np.random.Generator) -> None:
        seed, reset = int(generator.integers(2**32)), self._theirs.reset
        reset(**{"seed": seed} if "seed" in inspect.signature(reset).parameters else {})

    def act(self, observations: np.ndarray, slots: np.ndarray, info: Any) -> Choices:
        answer, size = (
            self._theirs.act(observations[0].copy(), **self._options),
            self.spaces.action_size,
        )
        action = np.ravel(answer)
        if self.spaces.continuous:
            if action.dtype.kind in "iuf" and action.size == size and np.isfinite(action).all():
                return self._certain(np.clip(action, -1, 1).astype(np.float32)[None])
            wanted = f"{size} numbers from -1 to 1"
        elif action.dtype.kind in "iub" and action.size == 1 and 0 <= action[0] < size:
            return self._certain(action.astype(int))
        else:
            wanted = f"a whole number from 0 to {size - 1}"
        raise InputError(f"{self.caption}.act must return {wanted}, not {reprlib.repr(answer)}")

"""Players that are not one network: a route, and the shipped agents taking turns."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from mario_a3c.config import Config
from mario_a3c.games.mario.stages import ALL, parse_levels
from mario_a3c.playing.network_player import Brain
from mario_a3c.storage.agent_file import Checkpoint, read_checkpoint
from mario_a3c.storage.library import shipped_agents
from mario_a3c.storage.route_file import Route

_CERTAIN = 1e4  # a logit that no sampling noise can overturn


class RoutePlayer(Brain):
    """Presses a route's buttons without looking, and then none. Its memory is the step."""

    is_route = True

    def __init__(self, route: Route, config: Config) -> None:
        super().__init__(Checkpoint(config, {}))
        self._actions, self.reset_options = route.actions, {"wait": route.waits[0]}

    @property
    def caption(self) -> str:
        return "fixed button presses, found by search"

    def outputs(
        self,
        observations: np.ndarray,
        previous: np.ndarray,
        memory: Any,
        stages: Sequence[str] = (),
    ) -> tuple[np.ndarray, Any]:
        step = memory or 0
        action = self._actions[step] if step < len(self._actions) else 0
        return _CERTAIN * self.distribution.encode(np.array([action])), step + 1


class Troupe(Brain):
    """Each stage's shipped agent plays it. They all see alike, and none has an LSTM."""

    def __init__(self, env: str) -> None:
        super().__init__(read_checkpoint(shipped_agents()[ALL]))
        self._member = functools.cache(lambda name: Brain(read_checkpoint(shipped_agents()[name])))
        self._own = set() if parse_levels(env)[0].lost_levels else set(shipped_agents())

    @property
    def caption(self) -> str:
        return "each stage's shipped agent"

    def agent_for(self, stage: str) -> str:
        return stage if stage in self._own else ALL

    def outputs(
        self,
        observations: np.ndarray,
        previous: np.ndarray,
        memory: Any,
        stages: Sequence[str] = (),
    ) -> tuple[np.ndarray, Any]:
        """Its memory is each game's stage, and the steps that have been played in that."""
        earlier_stages, ages = memory or (stages, np.zeros(len(stages), int))
        ages = np.where(np.equal(stages, earlier_stages), ages, 0)
        observations, previous = _as_from_the_start(observations, previous, ages)
        names = np.array([self.agent_for(stage) for stage in stages])
        outputs = np.full((len(names), self.spaces.action_size), -_CERTAIN, np.float32)
        for name in set(names):
            member, rows = self._member(str(name)), names == name
            size = member.spaces.action_size  # a smaller action set is the start of a larger one
            own_previous = np.hstack([previous[:, :size], previous[:, -1:]])
            outputs[rows, :size] = member.outputs(observations, own_previous, None)[0][rows]
        return outputs, (list(stages), ages + 1)


def _as_from_the_start(
    observations: np.ndarray, previous: np.ndarray, ages: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Hide the stage before, which no agent has seen run into its own."""
    stack = observations.shape[-1]
    kept = np.maximum(np.arange(stack), stack - 1 - ages[:, None])
    return np.take_along_axis(observations, kept[:, None, None], -1), previous * (ages[:, None] > 0)

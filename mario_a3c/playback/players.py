"""Players that are not one network: a route, and the shipped agents taking turns."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from mario_a3c.config import Config
from mario_a3c.envs.ids import parse_levels
from mario_a3c.playback.brain import Brain
from mario_a3c.storage.agent_file import Checkpoint, read_checkpoint
from mario_a3c.storage.library import shipped_agents
from mario_a3c.storage.route_file import Route

STAND_IN = "1-1"  # plays the stages that have no agent of their own

_CERTAIN = 1e4  # a logit that no sampling noise can overturn


class RoutePlayer(Brain):
    """Presses a route's buttons without looking, and then none. Its memory is the step."""

    is_route = True

    def __init__(self, route: Route, config: Config) -> None:
        super().__init__(Checkpoint(config, {}))
        self._actions = route.actions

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
    """Each stage's shipped agent plays it. They all see and act alike, and have no memory."""

    def __init__(self, env: str) -> None:
        super().__init__(read_checkpoint(shipped_agents()[STAND_IN]))
        self._shipped = {} if parse_levels(env)[0].lost_levels else shipped_agents()
        self._member = functools.cache(lambda name: Brain(read_checkpoint(shipped_agents()[name])))

    @property
    def caption(self) -> str:
        return f"each stage's shipped agent, or else {STAND_IN}'s"

    def agent_for(self, stage: str) -> str:
        return stage if stage in self._shipped else STAND_IN

    def outputs(
        self,
        observations: np.ndarray,
        previous: np.ndarray,
        memory: Any,
        stages: Sequence[str] = (),
    ) -> tuple[np.ndarray, Any]:
        names = [self.agent_for(stage) for stage in stages]
        by_name = {
            name: self._member(name).outputs(observations, previous, None)[0] for name in set(names)
        }
        return np.stack([by_name[name][row] for row, name in enumerate(names)]), None

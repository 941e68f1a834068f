"""Which shipped agent plays a stage when none is named, and those that recite, taking turns."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from mario_a3c.games.mario.stages import ALL, Level
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.playing.player import Choices, Player
from mario_a3c.storage.agent_file import read_checkpoint
from mario_a3c.storage.library import shipped_agents

PLAYER = "player"
_STURDY = ("1-1",)  # the stages whose own agents trained with sticky frames


def best_agent(level: Level, has_slips: bool) -> str:
    """An agent that recites is the best on the stages that it knows, until a button slips."""
    if level.lost_levels or level.seed is not None or (has_slips and level.name not in _STURDY):
        return PLAYER
    return _own_agent(level.name)


@functools.cache
def _own_agent(stage: str) -> str:
    return stage if stage in shipped_agents() else ALL


class StageAgents(Player):
    """They all see alike, and a smaller action set is the start of a larger one."""

    caption = "each stage's shipped agent"

    def __init__(self, greedy: bool) -> None:
        paths = shipped_agents()
        self._agent = functools.cache(
            lambda name: NetworkPlayer(read_checkpoint(paths[name]), greedy)
        )
        self._stages: dict[int, tuple[str, int]] = {}  # and the steps that have been played there
        self.config = self._agent(ALL).checkpoint.config
        super().__init__(self._agent(ALL).spaces)

    def reset(self, slot: int, generator: np.random.Generator) -> None:
        super().reset(slot, generator)
        self._stages[slot] = "", 0

    def act(
        self, observations: np.ndarray, slots: np.ndarray, info: Callable[[int], dict[str, Any]]
    ) -> Choices:
        observations, names = observations.copy(), []
        for slot in slots:
            (earlier, age), stage = self._stages[slot], info(slot)["stage"]
            names.append(_own_agent(stage))
            if stage != earlier:
                age = 0
                self._agent(names[-1]).reset(slot, self._generators[slot])
            self._stages[slot] = stage, age + 1
            # Hide the stage before, which no agent has seen run into its own.
            if (hidden := observations.shape[-1] - 1 - age) > 0:
                observations[slot, ..., :hidden] = observations[slot, ..., hidden, None]
        actions, values = np.zeros(len(slots), int), np.zeros(len(slots))
        levels = np.zeros((len(slots), self.spaces.action_size))
        explanations = np.empty(len(slots), object)
        for name in set(names):
            agent, rows = self._agent(name), np.equal(names, name)
            own = agent.act(observations, slots[rows])
            actions[rows], levels[rows, : agent.spaces.action_size], values[rows] = own[:3]
            explanations[rows] = own.explanations
        return Choices(actions, levels, values, explanations=explanations.tolist())

    def overrule(self, slot: int, action: int) -> None:
        agent = self._agent(_own_agent(self._stages[slot][0]))
        if action < agent.spaces.action_size:
            agent.overrule(slot, action)

"""A person at the controls, alone or taking turns with an agent."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mario_a3c.games.spaces import Spaces
from mario_a3c.playing.player import Choices, Meter, Player

YOU = "you"  # the note on each action that the person chose

Buttons = Callable[[], set[str]]  # gives those held now, by their names in the action sets


def nearest_action(held: set[str], names: tuple[str, ...]) -> int:
    """Return the action with the most of these buttons and no others. A jump counts most."""

    def fit(action: int) -> tuple[bool, bool, int]:
        buttons = set(names[action].split("+")) - {"noop"}
        return buttons <= held, "A" in buttons, len(buttons)

    return max(range(len(names)), key=fit)


class Person(Player):
    """Plays the buttons that are held while `is_playing`, and otherwise lets `agent` play.

    The agent watches even while the person plays, so that it can go on from any moment.
    """

    most_games = 1

    def __init__(self, spaces: Spaces, buttons: Buttons, agent: Player | None = None) -> None:
        super().__init__(spaces, greedy=bool(agent and agent.greedy))
        self._buttons = buttons
        self.agent = agent
        self.caption = agent.caption if agent else "a person"
        self.is_playing = agent is None

    @property
    def meter(self) -> Meter | None:
        return self.agent.meter if self.agent else None

    def reset(self, slot: int, generator: np.random.Generator) -> None:
        if self.agent:
            self.agent.reset(slot, generator)

    def act(self, observations: np.ndarray, slots: np.ndarray, info: Any) -> Choices:
        actions = np.array([nearest_action(self._buttons(), self.spaces.action_names)])
        if not self.agent:
            return self._certain(actions)._replace(notes=[YOU])
        choices = self.agent.act(observations, slots, info)
        if not self.is_playing:
            return choices
        self.agent.overrule(slots[0], actions[0])
        return choices._replace(actions=actions, notes=[YOU])

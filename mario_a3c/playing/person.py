"""A person at the controls, alone or taking turns with an agent."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mario_a3c.games.spaces import Spaces
from mario_a3c.playing.player import Choices, Player

YOU = "you"

Buttons = Callable[[], set[str]]  # held now, by their names in the action sets


def nearest_action(held: set[str], names: tuple[str, ...]) -> int:
    """Return the action with the most of these buttons and no others. A jump counts most."""

    def fit(action: int) -> tuple[bool, bool, int]:
        buttons = set(names[action].split("+")) - {"noop"}
        return buttons <= held, "A" in buttons, len(buttons)

    return max(range(len(names)), key=fit)


class Person(Player):
    """An agent watches even while the person plays, so that it can go on from any moment."""

    most_games = 1

    def __init__(self, spaces: Spaces, buttons: Buttons, agent: Player | None = None) -> None:
        super().__init__(spaces)
        self._buttons, self.agent = buttons, agent
        self.caption = agent.caption if agent else "a person"
        self.is_playing = agent is None

    @property
    def meter(self) -> Any:  # type: ignore[override]
        return self.agent.meter if self.agent else None

    def reset(self, slot: int, generator: np.random.Generator) -> None:
        if self.agent:
            self.agent.reset(slot, generator)

    def act(self, observations: np.ndarray, slots: np.ndarray, info: Any) -> Choices:
        actions = np.array([nearest_action(self._buttons(), self.spaces.action_names)])
        choices = self.agent.act(observations, slots, info) if self.agent else None
        if not self.is_playing and choices:
            return choices
        if self.agent:
            self.agent.overrule(slots[0], actions[0])
        return (choices or self._certain(actions))._replace(actions=actions, notes=[YOU])

"""A checkpoint's networks, as a player.

Whatever needs TensorFlow is imported on first use, so that bad input is refused before that wait.
"""

import functools
from typing import TYPE_CHECKING, Any

import numpy as np

from mario_a3c import parts
from mario_a3c.curiosity.reading import Reading
from mario_a3c.playing import saliency
from mario_a3c.playing.player import Choices, Player
from mario_a3c.settings.groups.curiosity import CuriositySettings
from mario_a3c.storage.agent_file import Checkpoint

if TYPE_CHECKING:
    from mario_a3c.curiosity.base import Curiosity
    from mario_a3c.networks.policy import Policy

_WIDTH_FACTOR = 4  # between the sizes of batch that a policy is traced for


class CuriosityMeter:
    """Follows one game with a saved agent's curiosity. Its observations are standardised."""

    def __init__(self, curiosity: "Curiosity", reward_scale: float) -> None:
        from mario_a3c.curiosity.reader import Reader

        self.reader = Reader(curiosity, reward_scale)
        self._curiosity = curiosity

    def update(self, checkpoint: Checkpoint) -> None:
        """Take the checkpoint's weights and statistics."""
        self._curiosity.load_named(checkpoint.part("curiosity"))
        self.reader.statistics = checkpoint.statistics

    def reset(self) -> None:
        """Start a new episode."""
        self._curiosity.reset()

    def read(self, before: np.ndarray, action: np.ndarray, after: np.ndarray) -> Reading:
        """Follow the episode's next transition: two observations, and an encoded action [A]."""
        return self.reader.read(before, action, after)

    @property
    def has_errors(self) -> bool:
        """Whether the bonus predicts something, so that `explain` has anything to mark."""
        from mario_a3c.curiosity.trial import has_errors

        return has_errors(self.reader, self._curiosity.spaces)

    def explain(self, before: np.ndarray, action: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Return a map of the parts of the view that made this transition surprising."""
        spaces = self._curiosity.spaces
        return saliency.surprise_map(self.reader.errors, spaces, before, action, after)


class NetworkPlayer(Player):
    """Plays with a checkpoint's policy, and keeps each game's previous action and memory."""

    def __init__(self, checkpoint: Checkpoint, greedy: bool = False) -> None:
        super().__init__(checkpoint.spaces, greedy)
        self.checkpoint = checkpoint
        self.caption = checkpoint.caption
        # A row for each slot, from the first `act`, which shows how many there are.
        self._previous: np.ndarray = np.zeros(0)
        self._memory: np.ndarray = np.zeros(0)

    @functools.cached_property
    def policy(self) -> "Policy":
        from mario_a3c.learners.learner import algorithm

        config = self.checkpoint.config
        policy = algorithm(config).build_policy(config, self.spaces, 0)
        self._load_into(policy)
        return policy

    @functools.cached_property
    def meter(self) -> CuriosityMeter | None:  # type: ignore[override]
        """The agent's curiosity, or None if it has none that can be run."""
        config = self.checkpoint.config
        name = config.curiosity
        # An agent can play without a user's bonus, so its code may not have been given.
        lacks_code = parts.is_users(name) and not isinstance(name, parts.Part)
        if name == "none" or lacks_code:
            return None
        from mario_a3c.curiosity.base import build_curiosity

        curiosity = build_curiosity(config.only(CuriositySettings), self.spaces, 0)
        assert curiosity is not None
        if curiosity.variables and not self.checkpoint.part("curiosity"):
            return None  # an older file, whose bonus has since been replaced
        meter = CuriosityMeter(curiosity, config.reward_scale)
        meter.update(self.checkpoint)
        return meter

    def update(self, checkpoint: Checkpoint) -> None:
        """Take newer weights of the same run, and keep the traced graphs."""
        self.checkpoint = checkpoint
        self.caption = checkpoint.caption
        self._load_into(self.policy)
        meter = vars(self).get("meter")  # `self.meter` would build one that nobody has asked for
        if meter:
            meter.update(checkpoint)

    def _load_into(self, policy: "Policy") -> None:
        for name, network in policy.networks.items():
            network.load_named(self.checkpoint.part(name))
        policy.statistics = self.checkpoint.statistics
        policy.view_wrapper = self.checkpoint.view_wrapper

    def standardize(self, observations: np.ndarray) -> np.ndarray:
        return self.policy.standardize(observations)

    def reset(self, slot: int, generator: np.random.Generator) -> None:
        super().reset(slot, generator)
        if slot < len(self._previous):
            self._previous[slot] = 0  # zeros start an episode, and so clear the memory too

    def overrule(self, slot: int, action: int) -> None:
        # An agent with options remembers its option, and not its move.
        if not self.checkpoint.config.has_options:
            self._previous[slot] = self.policy.distribution.as_previous(np.array(action))

    def act(self, observations: np.ndarray, slots: np.ndarray, info: Any = None) -> Choices:
        """Choose an action for each of these S slots, from observations [all slots, *shape]."""
        policy = self.policy
        distribution = policy.distribution
        if len(self._previous) != len(observations):
            self._previous = distribution.no_previous(len(observations))
            self._memory = policy.blank_memory(len(observations))

        # The slots are repeated to fill a traced size of batch, and the extra results are dropped.
        count = len(slots)
        rows = np.resize(slots, _traced_width(count, len(observations)))
        inputs = (observations[rows], self._previous[rows], self._memory[rows])
        decision = policy.decide(*inputs)
        outputs = decision.outputs[:count]
        values = decision.values[:count].reshape(count, -1)[:, 0]  # with options, the task's

        drawn = np.stack(
            [
                distribution.sample(slot_outputs, self._generators[slot], self.greedy)
                for slot, slot_outputs in zip(slots, outputs, strict=True)
            ]
        )
        self._previous[slots] = distribution.as_previous(drawn)
        self._memory[slots] = np.asarray(decision.memory)[:count]

        actions = distribution.for_env(drawn)
        levels = actions if self.spaces.continuous else distribution.expected(outputs)
        notes = [distribution.describe(action) for action in drawn]
        return Choices(actions, levels, values, notes, self._explanations(inputs, count))

    def _explanations(
        self, inputs: tuple[np.ndarray, ...], count: int
    ) -> list[saliency.Explanation]:
        """Return, for each of the first rows, a function that draws its saliency map if called."""
        if self.spaces.vector_size:
            return []
        return [
            functools.partial(saliency.action_map, self.policy, *(each[row] for each in inputs))
            for row in range(count)
        ]


def _traced_width(count: int, batch_size: int) -> int:
    """Round a count of games up to 4, 16, 64, ..., but not beyond the batch.

    A graph is traced for each width. So a batch whose games end one by one costs only a few traces.
    """
    width = _WIDTH_FACTOR
    while width < count:
        width *= _WIDTH_FACTOR
    return min(width, batch_size)

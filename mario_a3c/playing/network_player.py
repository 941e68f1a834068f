"""A checkpoint's networks, as a player."""

import functools
import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mario_a3c import parts
from mario_a3c.curiosity.settings import CuriositySettings
from mario_a3c.playing import saliency
from mario_a3c.playing.player import Choices, Player
from mario_a3c.storage.agent_file import Checkpoint

if TYPE_CHECKING:
    from mario_a3c.networks.policy import Policy


class Reading(NamedTuple):
    """What curiosity made of one step. A bonus gives None for a part that it lacks."""

    bonus: float  # the reward that it pays
    surprise: float | None = None  # the forward model's error, as a multiple of the usual one
    guess: np.ndarray | None = None  # the inverse model's, for each action
    nearest: int | None = None  # steps since the most similar frame of the episode


class CuriosityMeter:
    """Follows one game with an agent's curiosity."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        from mario_a3c.curiosity.base import build_curiosity

        curiosity = build_curiosity(checkpoint.config.only(CuriositySettings), checkpoint.spaces, 0)
        assert curiosity
        self._curiosity, self.reset = curiosity, curiosity.reset
        self.has_errors = bool(curiosity.variables)
        self.update(checkpoint)

    def update(self, checkpoint: Checkpoint) -> None:
        self._curiosity.load_named(checkpoint.part("curiosity"))
        self._scale = checkpoint.bonus_moments.scale

    def read(self, before: np.ndarray, action: np.ndarray, after: np.ndarray) -> Reading:
        bonus = self._curiosity.watch(before, action, after) / self._scale
        return Reading(float(self._curiosity.settings.curiosity_weight * bonus))

    def explain(self, before: np.ndarray, action: np.ndarray, after: np.ndarray) -> np.ndarray:
        curiosity = self._curiosity
        return saliency.surprise_map(curiosity.errors_of, curiosity.spaces, before, action, after)


class NetworkPlayer(Player):
    """TensorFlow is loaded on first use, so that bad input is refused before that wait."""

    def __init__(self, checkpoint: Checkpoint, greedy: bool = False) -> None:
        super().__init__(checkpoint.spaces, greedy)
        self.checkpoint, self.caption = checkpoint, checkpoint.caption
        self._previous: np.ndarray = np.zeros(0)

    @functools.cached_property
    def policy(self) -> "Policy":
        from mario_a3c.learners.learner import algorithm

        config = self.checkpoint.config
        return self._load(algorithm(config).build_policy(config, self.spaces, 0))

    @functools.cached_property
    def meter(self) -> CuriosityMeter | None:  # type: ignore[override]
        """An agent can play without a user's bonus, so that is shown only if it was named."""
        name = self.checkpoint.config.curiosity
        if name == "none" or (parts.is_users(name) and name not in parts.trusted):
            return None
        return CuriosityMeter(self.checkpoint)

    def update(self, checkpoint: Checkpoint) -> None:
        """Take newer weights of the same run, and keep the traced graphs."""
        self.checkpoint, self.caption = checkpoint, checkpoint.caption
        self._load(self.policy)
        if meter := vars(self).get("meter"):
            meter.update(checkpoint)

    def _load(self, policy: "Policy") -> "Policy":
        for name, network in policy.networks.items():
            network.load_named(self.checkpoint.part(name))
        policy.observation_moments = self.checkpoint.observation_moments
        policy.stillness = self.checkpoint.stillness
        return policy

    def standardize(self, observations: np.ndarray) -> np.ndarray:
        return self.policy.standardize(observations)

    def reset(self, slot: int, generator: np.random.Generator) -> None:
        super().reset(slot, generator)
        self._previous[slot : slot + 1] = 0  # which clears its memory too

    def overrule(self, slot: int, action: int) -> None:
        if not self.checkpoint.config.has_options:  # which remember the option, not the move
            self._previous[slot] = self.policy.distribution.as_previous(np.array(action))

    def act(self, observations: np.ndarray, slots: np.ndarray, info: Any = None) -> Choices:
        policy, distribution = self.policy, self.policy.distribution
        if len(self._previous) != len(observations):
            self._previous = distribution.no_previous(len(observations))
            self._memory = policy.blank_memory(len(observations))
        # A graph is traced for each width, so a batch that is emptying narrows in few steps.
        width = min(len(observations), 4 ** math.ceil(math.log(max(len(slots), 2), 4)))
        rows = np.resize(slots, width)
        inputs = observations[rows], self._previous[rows], self._memory[rows]
        decision = policy.decide(*inputs)
        outputs, values, self._memory[slots] = (np.asarray(a)[: len(slots)] for a in decision)
        drawn = np.stack(
            [
                distribution.sample(own, self._generators[slot], self.greedy)
                for slot, own in zip(slots, outputs, strict=True)
            ]
        )
        self._previous[slots] = distribution.as_previous(drawn)
        actions, values = distribution.for_env(drawn), values.reshape(len(slots), -1)
        if (config := self.checkpoint.config).curiosity_critic:
            values = values[:, :1] + config.curiosity_weight * values[:, 1:]
        return Choices(
            actions,
            actions if self.spaces.continuous else distribution.expected(outputs),
            values[:, 0],
            [distribution.describe(action) for action in drawn],
            [
                functools.partial(saliency.action_map, policy, *(part[row] for part in inputs))
                for row in range(0 if self.spaces.vector_size else len(slots))
            ],
        )

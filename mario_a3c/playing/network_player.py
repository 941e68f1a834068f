"""A checkpoint's networks, as a player."""

import functools
import math
from typing import TYPE_CHECKING, Any

import numpy as np

from mario_a3c import parts
from mario_a3c.playing import saliency
from mario_a3c.playing.player import Choices, Player
from mario_a3c.settings.groups.curiosity import CuriositySettings
from mario_a3c.storage.agent_file import Checkpoint

if TYPE_CHECKING:
    from mario_a3c.curiosity.base import Curiosity
    from mario_a3c.networks.policy import Policy


class CuriosityMeter:
    """Follows one game with a saved agent's curiosity."""

    def __init__(self, curiosity: "Curiosity", reward_scale: float) -> None:
        from mario_a3c.curiosity.reward import IntrinsicReward

        self._curiosity, self._reward = curiosity, IntrinsicReward(curiosity, reward_scale)
        self.reset, self.read = curiosity.reset, self._reward.read

    def update(self, checkpoint: Checkpoint) -> None:
        self._curiosity.load_named(checkpoint.part("curiosity"))
        self._reward.statistics = checkpoint.statistics

    @property
    def has_errors(self) -> bool:
        """Whether it predicts something, so that `explain` has anything to mark."""
        spaces = self._curiosity.spaces
        pair = np.random.default_rng(0).integers(256, size=(2, 1, *spaces.shape), dtype=np.uint8)
        before, after = pair / np.float32(255) if spaces.vector_size else pair
        action = np.eye(1, spaces.action_size, dtype=np.float32)
        return bool(self._reward.errors(before, action, after).any())

    def explain(self, before: np.ndarray, action: np.ndarray, after: np.ndarray) -> np.ndarray:
        spaces = self._curiosity.spaces
        return saliency.surprise_map(self._reward.errors, spaces, before, action, after)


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
        if name == "none" or (parts.is_users(name) and not isinstance(name, parts.Part)):
            return None
        from mario_a3c.curiosity.base import build_curiosity

        curiosity = build_curiosity(self.checkpoint.config.only(CuriositySettings), self.spaces, 0)
        if not curiosity or (curiosity.variables and not self.checkpoint.part("curiosity")):
            return None  # its bonus has since been replaced
        meter = CuriosityMeter(curiosity, self.checkpoint.config.reward_scale)
        meter.update(self.checkpoint)
        return meter

    def update(self, checkpoint: Checkpoint) -> None:
        """Take newer weights of the same run, and keep the traced graphs."""
        self.checkpoint, self.caption = checkpoint, checkpoint.caption
        self._load(self.policy)
        if meter := vars(self).get("meter"):
            meter.update(checkpoint)

    def _load(self, policy: "Policy") -> "Policy":
        for name, network in policy.networks.items():
            network.load_named(self.checkpoint.part(name))
        policy.statistics = self.checkpoint.statistics
        policy.view_wrapper = self.checkpoint.view_wrapper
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

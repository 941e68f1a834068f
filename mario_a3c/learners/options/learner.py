"""From a rollout to the gradient of the options, their terminations and their critic."""

from typing import Any, NamedTuple

import numpy as np

from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.actor import Rollout
from mario_a3c.learners.learner import Learner
from mario_a3c.learners.options.policy import OptionPolicy
from mario_a3c.learners.options.successor import SuccessorLearner
from mario_a3c.maths import losses
from mario_a3c.maths.returns import generalized_advantages
from mario_a3c.maths.spectrum import Spectrum
from mario_a3c.networks.network import flat_gradients
from mario_a3c.networks.parameter_client import ParameterClient
from mario_a3c.runtime import Graph, Tensor, tf
from mario_a3c.settings.groups.learner import LearnerSettings

EIGEN_SHARE = 0.75  # of what an eigenoption earns; the rest is the task's reward

_TASK, _OWN = 0, 1  # the policy's two values


class _Steps(NamedTuple):
    """Arrays are [T, B]."""

    choices: Tensor
    moves: Tensor
    task_returns: Tensor
    own_returns: Tensor


class OptionCritic(Learner):
    _policy: OptionPolicy
    _judges_by_task = True  # as in the paper, an option is judged by the whole task

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._graph = Graph(self._gradient)

    @classmethod
    def build_policy(cls, settings: LearnerSettings, spaces: Spaces, seed: int) -> OptionPolicy:
        return OptionPolicy(settings, spaces, seed, singles=0)

    def _own_rewards(
        self, rollout: Rollout, rewards: np.ndarray, client: ParameterClient
    ) -> tuple[np.ndarray, dict[str, float]]:
        """Return what each step earns the option that took it, and metrics."""
        return rewards, {}

    def learn(self, rollout: Rollout, client: ParameterClient) -> dict[str, float]:
        choices, moves = self._policy.distribution.split(rollout.actions)
        in_option = choices < self._settings.options
        rewards = rollout.earned(self._settings.reward_scale)
        earned, metrics = self._own_rewards(rollout, rewards, client)
        metrics["option_share"] = float(in_option.mean())
        # What follows a change of option says nothing of the old option's own value.
        switches = np.vstack([choices[1:] != choices[:-1], np.zeros_like(in_option[0])])
        steps = _Steps(
            choices,
            moves,
            self._returns(rollout, rewards, _TASK, rollout.truncated),
            self._returns(rollout, earned, _OWN, rollout.truncated | switches),
        )
        seen = self._policy.view(rollout.observations[:-1])
        gradient, terms = self._graph(seen, rollout.previous, rollout.memory, steps)
        metrics["grad_norm"] = client.push("policy", gradient)
        return metrics | {name: float(value) for name, value in terms.items()}

    def _returns(
        self, rollout: Rollout, rewards: np.ndarray, which: int, cut: np.ndarray
    ) -> np.ndarray:
        values, following = rollout.values[..., which], rollout.next_values[..., which]
        gamma, gae_lambda = self._settings.gamma, self._settings.gae_lambda
        return values + generalized_advantages(
            rewards, values, following, rollout.terminated, cut, gamma, gae_lambda
        )

    def _gradient(
        self, observations: Tensor, previous: Tensor, memory: Tensor, steps: _Steps
    ) -> tuple[Tensor, dict[str, Tensor]]:
        settings, policy, count = self._settings, self._policy, self._settings.options
        option = tf.one_hot(steps.choices, count)  # all 0 for a single move
        in_option, running = tf.reduce_sum(option, -1), previous[..., :count]
        with tf.GradientTape() as tape:
            heads, _ = policy.heads(observations, previous, memory)
            logits = tf.reduce_sum(option[..., None] * heads.moves, 2)
            chosen = tf.one_hot(steps.choices, heads.task_values.shape[-1])
            task_values = tf.reduce_sum(chosen * heads.task_values, -1)
            own_values = tf.reduce_sum(option * heads.own_values, -1)
            advantages = self._advantages(steps.own_returns - own_values, in_option)
            if self._judges_by_task:
                advantages = self._advantages(steps.task_returns - task_values, in_option)
            taken = losses.log_probability(logits, steps.moves)
            endings = losses.termination_loss(
                heads.endings,
                heads.task_values[..., :count],
                tf.reduce_max(heads.task_values, -1, keepdims=True),
                settings.termination_margin,
            )
            per_option_step = {
                "policy_loss": losses.policy_gradient_loss(taken, advantages),
                "entropy": losses.entropy(logits),
                "option_value_loss": losses.value_loss(own_values, steps.own_returns),
            }
            terms = {name: losses.masked_mean(x, in_option) for name, x in per_option_step.items()}
            terms["value_loss"] = tf.reduce_mean(losses.value_loss(task_values, steps.task_returns))
            terms["termination_loss"] = losses.masked_mean(endings, running)
            loss = (
                terms["policy_loss"]
                - settings.entropy_weight * terms["entropy"]
                + settings.value_weight * (terms["value_loss"] + terms["option_value_loss"])
                + terms["termination_loss"]
            )
        terms["termination_rate"] = losses.masked_mean(heads.endings, running)
        return flat_gradients(tape, loss, policy.networks)["policy"], terms

    def _advantages(self, advantages: Tensor, mask: Tensor) -> Tensor:
        if not self._settings.normalize_advantages:
            return advantages
        centred = advantages - losses.masked_mean(advantages, mask)
        return centred * tf.math.rsqrt(losses.masked_mean(tf.square(centred), mask) + 1e-12)


class Eigenoptions(OptionCritic):
    _judges_by_task = False

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._successors = SuccessorLearner(self._settings, self._policy, self._generator)
        self.networks["successor"] = self._successors.network
        self.first_statistics["spectrum"] = Spectrum.blank(self._settings.options)

    @classmethod
    def build_policy(cls, settings: LearnerSettings, spaces: Spaces, seed: int) -> OptionPolicy:
        return OptionPolicy(settings, spaces, seed, singles=spaces.action_size)

    def _own_rewards(
        self, rollout: Rollout, rewards: np.ndarray, client: ParameterClient
    ) -> tuple[np.ndarray, dict[str, float]]:
        choices, _ = self._policy.distribution.split(rollout.actions)
        in_option = choices < self._settings.options
        cosines, metrics = self._successors.learn(rollout, client)
        followed = np.take_along_axis(cosines, (choices * in_option)[..., None], -1)[..., 0]
        if in_option.any():
            metrics["option_alignment"] = float(followed[in_option].mean())
        return EIGEN_SHARE * followed + (1 - EIGEN_SHARE) * rewards, metrics

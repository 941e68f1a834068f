"""From a rollout to the gradient of the options, their terminations and their critic."""

from typing import NamedTuple

import numpy as np

from mario_a3c.config import Config
from mario_a3c.learners.learner import Model
from mario_a3c.learners.options.policy import OptionPolicy
from mario_a3c.learners.options.successor import SuccessorLearner
from mario_a3c.learners.rollouts import Rollout
from mario_a3c.maths import losses
from mario_a3c.maths.returns import generalized_advantages
from mario_a3c.networks.network import flat_gradients
from mario_a3c.runtime import Graph, Tensor, tf

EIGEN_SHARE = 0.75  # of what an eigenoption earns; the rest is the task's reward

_TASK, _OWN = 0, 1  # the policy's two values


class _Steps(NamedTuple):
    """Arrays are [T, B]."""

    choices: Tensor
    moves: Tensor
    task_returns: Tensor
    own_returns: Tensor


class OptionLearner:
    def __init__(
        self, config: Config, policy: OptionPolicy, generator: np.random.Generator
    ) -> None:
        self._config, self._policy = config, policy
        is_eigen = config.algo == "eigenoption"
        self._successors = SuccessorLearner(config, policy, generator) if is_eigen else None
        self._graph = Graph(self._gradient, config.device)

    def learn(self, rollout: Rollout, rewards: np.ndarray, model: Model) -> dict[str, float]:
        choices, moves = self._policy.distribution.split(rollout.actions)
        in_option = choices < self._config.options
        metrics, earned = {"option_share": float(in_option.mean())}, rewards
        if self._successors:
            cosines, successor_metrics = self._successors.study(rollout, model)
            followed = np.take_along_axis(cosines, (choices * in_option)[..., None], -1)[..., 0]
            earned = EIGEN_SHARE * followed + (1 - EIGEN_SHARE) * rewards
            metrics |= successor_metrics
            if in_option.any():
                metrics["option_alignment"] = float(followed[in_option].mean())
        # What follows a change of option says nothing of the old option's own value.
        switches = np.vstack([choices[1:] != choices[:-1], np.zeros_like(in_option[0])])
        steps = _Steps(
            choices,
            moves,
            self._returns(rollout, rewards, _TASK, rollout.truncated),
            self._returns(rollout, earned, _OWN, rollout.truncated | switches),
        )
        gradient, terms = self._graph(rollout.activations, rollout.previous, rollout.memory, steps)
        metrics["grad_norm"] = model.push("policy", gradient)
        return metrics | {name: float(value) for name, value in terms.items()}

    def _returns(
        self, rollout: Rollout, rewards: np.ndarray, which: int, cut: np.ndarray
    ) -> np.ndarray:
        values, following = rollout.values[..., which], rollout.next_values[..., which]
        gamma, gae_lambda = self._config.gamma, self._config.gae_lambda
        return values + generalized_advantages(
            rewards, values, following, rollout.terminated, cut, gamma, gae_lambda
        )

    def _gradient(
        self, activations: list[Tensor], previous: Tensor, memory: Tensor, steps: _Steps
    ) -> tuple[Tensor, dict[str, Tensor]]:
        config, policy, count = self._config, self._policy, self._config.options
        option = tf.one_hot(steps.choices, count)  # all 0 for a single move
        in_option, running = tf.reduce_sum(option, -1), previous[..., :count]
        with tf.GradientTape() as tape:
            heads, _ = policy.heads(policy.recalled_steps(activations), previous, memory)
            logits = tf.reduce_sum(option[..., None] * heads.moves, 2)
            chosen = tf.one_hot(steps.choices, heads.task_values.shape[-1])
            task_values = tf.reduce_sum(chosen * heads.task_values, -1)
            own_values = tf.reduce_sum(option * heads.own_values, -1)
            advantages = self._advantages(steps.own_returns - own_values, in_option)
            if not self._successors:  # as in the paper, an option is judged by the whole task
                advantages = self._advantages(steps.task_returns - task_values, in_option)
            taken = losses.log_probability(logits, steps.moves)
            endings = losses.termination_loss(
                heads.endings,
                heads.task_values[..., :count],
                tf.reduce_max(heads.task_values, -1, keepdims=True),
                config.termination_margin,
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
                - config.entropy_weight * terms["entropy"]
                + config.value_weight * (terms["value_loss"] + terms["option_value_loss"])
                + terms["termination_loss"]
            )
        terms["termination_rate"] = losses.masked_mean(heads.endings, running)
        return flat_gradients(tape, loss, policy.networks)["policy"], terms

    def _advantages(self, advantages: Tensor, mask: Tensor) -> Tensor:
        if not self._config.normalize_advantages:
            return advantages
        centred = advantages - losses.masked_mean(advantages, mask)
        return centred * tf.math.rsqrt(losses.masked_mean(tf.square(centred), mask) + 1e-12)

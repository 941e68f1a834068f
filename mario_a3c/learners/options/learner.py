"""From a rollout to the gradient of the options, their terminations and their critic.

The terms and the letters of the shapes are explained in `__init__.py`.
"""

from typing import Any, NamedTuple

import numpy as np

from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.actor import Rollout
from mario_a3c.learners.learner import Learner
from mario_a3c.learners.options.policy import OWN_VALUE, TASK_VALUE, Heads, OptionPolicy
from mario_a3c.learners.options.successor import SuccessorLearner
from mario_a3c.maths import losses
from mario_a3c.maths.returns import generalized_advantages
from mario_a3c.maths.spectrum import Spectrum
from mario_a3c.networks.network import flat_gradients
from mario_a3c.networks.parameter_client import ParameterClient
from mario_a3c.runtime import Graph, Tensor, tf
from mario_a3c.settings.groups.learner import LearnerSettings

EIGEN_SHARE = 0.75  # of what an eigenoption earns; the rest is the task's reward


class _Steps(NamedTuple):
    """What was done, and the critic's targets. Each is [T, B]."""

    choices: Tensor
    moves: Tensor
    task_returns: Tensor
    own_returns: Tensor


class OptionCritic(Learner):
    """Bacon et al. 2017, "The Option-Critic Architecture". The task's reward trains everything."""

    _policy: OptionPolicy
    _options_seek_own_reward = False  # if not, an option's moves are judged by the whole task

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._traced_gradient = Graph(self._gradient)

    @classmethod
    def build_policy(cls, settings: LearnerSettings, spaces: Spaces, seed: int) -> OptionPolicy:
        return OptionPolicy(settings, spaces, seed, singles=0)

    def learn(self, rollout: Rollout, client: ParameterClient) -> dict[str, float]:
        """Push one gradient from the whole rollout, and return metrics."""
        choices, moves = self._policy.distribution.split(rollout.actions)
        task_rewards = rollout.earned(self._settings.reward_scale)
        own_rewards, metrics = self._own_rewards(rollout, task_rewards, client)

        # What follows a change of option says nothing of the old option's own value. So its return
        # is cut there and bootstrapped, as at a time-out.
        switches = np.zeros(choices.shape, bool)
        switches[:-1] = choices[1:] != choices[:-1]
        task_returns = self._returns(rollout, task_rewards, TASK_VALUE, rollout.truncated)
        own_returns = self._returns(rollout, own_rewards, OWN_VALUE, rollout.truncated | switches)

        steps = _Steps(choices, moves, task_returns, own_returns)
        views = self._policy.view(rollout.observations[:-1])
        gradient, terms = self._traced_gradient(views, rollout.previous, rollout.memory, steps)
        metrics["option_share"] = float(np.mean(choices < self._settings.options))
        metrics["grad_norm"] = client.push("policy", gradient)
        return metrics | {name: float(value) for name, value in terms.items()}

    def _own_rewards(
        self, rollout: Rollout, task_rewards: np.ndarray, client: ParameterClient
    ) -> tuple[np.ndarray, dict[str, float]]:
        """Return what each step earns the option that took it, [T, B], and metrics."""
        return task_rewards, {}

    def _returns(
        self, rollout: Rollout, rewards: np.ndarray, which_value: int, truncated: np.ndarray
    ) -> np.ndarray:
        """Return the targets [T, B] of one of the policy's two values."""
        values = rollout.values[..., which_value]
        advantages = generalized_advantages(
            rewards,
            values,
            rollout.next_values[..., which_value],
            rollout.terminated,
            truncated,
            self._settings.gamma,
            self._settings.gae_lambda,
        )
        return values + advantages

    def _gradient(
        self, observations: Tensor, previous: Tensor, memory: Tensor, steps: _Steps
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """Return the loss's gradient as one vector, and the loss's terms by name."""
        settings = self._settings
        running = previous[..., : settings.options]  # [T, B, N]: the option on arriving at a step
        with tf.GradientTape() as tape:
            heads, _ = self._policy.heads(observations, previous, memory)
            terms = self._loss_terms(heads, steps, running)
            loss = (
                terms["policy_loss"]
                - settings.entropy_weight * terms["entropy"]
                + settings.value_weight * (terms["value_loss"] + terms["option_value_loss"])
                + terms["termination_loss"]
            )
        terms["termination_rate"] = losses.masked_mean(heads.endings, running)
        return flat_gradients(tape, loss, self._policy.networks)["policy"], terms

    def _loss_terms(self, heads: Heads, steps: _Steps, running: Tensor) -> dict[str, Tensor]:
        """Return each term as one number: its mean over the steps that it applies to."""
        options = self._settings.options
        option = tf.one_hot(steps.choices, options)  # [T, B, N], and all 0 for a single move
        in_option = tf.reduce_sum(option, -1)

        # Pick out the heads of the choice that was made.
        logits = tf.reduce_sum(option[..., None] * heads.moves, 2)  # [T, B, A]
        choice = tf.one_hot(steps.choices, heads.task_values.shape[-1])
        task_values = tf.reduce_sum(choice * heads.task_values, -1)
        own_values = tf.reduce_sum(option * heads.own_values, -1)

        # The intra-option policy gradient (theorem 1).
        if self._options_seek_own_reward:
            advantages = steps.own_returns - own_values
        else:
            advantages = steps.task_returns - task_values
        advantages = self._normalized(advantages, in_option)
        log_probabilities = losses.log_probability(logits, steps.moves)

        # The termination gradient (theorem 2).
        termination_losses = losses.termination_loss(
            heads.endings,
            values=heads.task_values[..., :options],
            best_value=tf.reduce_max(heads.task_values, -1, keepdims=True),
            margin=self._settings.termination_margin,
        )

        policy_losses = losses.policy_gradient_loss(log_probabilities, advantages)
        entropies = losses.entropy(logits)
        own_value_losses = losses.value_loss(own_values, steps.own_returns)
        return {
            "policy_loss": losses.masked_mean(policy_losses, in_option),
            "entropy": losses.masked_mean(entropies, in_option),
            "option_value_loss": losses.masked_mean(own_value_losses, in_option),
            "value_loss": tf.reduce_mean(losses.value_loss(task_values, steps.task_returns)),
            "termination_loss": losses.masked_mean(termination_losses, running),
        }

    def _normalized(self, advantages: Tensor, mask: Tensor) -> Tensor:
        """Standardise advantages over the steps in the mask, if the settings ask for that."""
        if not self._settings.normalize_advantages:
            return advantages
        centred = advantages - losses.masked_mean(advantages, mask)
        variance = losses.masked_mean(tf.square(centred), mask)
        return centred * tf.math.rsqrt(variance + 1e-12)


class Eigenoptions(OptionCritic):
    """Machado et al. 2018, "Eigenoption Discovery through the Deep Successor Representation".

    Each option is paid mostly for moving along its own direction in learned features. The critic
    chooses by the task's reward alone, among the options and the single moves.
    """

    _options_seek_own_reward = True

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._successors = SuccessorLearner(self._settings, self._policy, self._generator)
        self.networks["successor"] = self._successors.network
        self.first_statistics["spectrum"] = Spectrum.blank(self._settings.options)

    @classmethod
    def build_policy(cls, settings: LearnerSettings, spaces: Spaces, seed: int) -> OptionPolicy:
        return OptionPolicy(settings, spaces, seed, singles=spaces.action_size)

    def _own_rewards(
        self, rollout: Rollout, task_rewards: np.ndarray, client: ParameterClient
    ) -> tuple[np.ndarray, dict[str, float]]:
        choices, _ = self._policy.distribution.split(rollout.actions)
        in_option = choices < self._settings.options
        cosines, metrics = self._successors.learn(rollout, client)
        # A single move has no direction. It takes the first option's, which no loss then reads.
        options = np.where(in_option, choices, 0)
        alignment = np.take_along_axis(cosines, options[..., None], -1)[..., 0]
        if in_option.any():
            metrics["option_alignment"] = float(alignment[in_option].mean())
        return EIGEN_SHARE * alignment + (1 - EIGEN_SHARE) * task_rewards, metrics

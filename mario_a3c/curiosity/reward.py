"""Curiosity's part of a worker's loop: pay the bonus for a rollout, and then learn from it."""

import numpy as np

from mario_a3c.curiosity.base import Curiosity, as_rows
from mario_a3c.curiosity.normalizer import RunningReturns
from mario_a3c.curiosity.scorer import Scorer
from mario_a3c.curiosity.trainer import Trainer
from mario_a3c.maths.statistics import Moments
from mario_a3c.networks.parameter_client import ParameterClient


class IntrinsicReward:
    """Turns any `Curiosity` into a reward. Each worker has one."""

    def __init__(
        self,
        curiosity: Curiosity,
        reward_scale: float = 1.0,
        generator: np.random.Generator | int = 0,
    ) -> None:
        """
        Args:
            curiosity: the bonus.
            reward_scale: what the game's reward is multiplied by. The logged `intrinsic_reward` is
                divided by it, so that the two can be compared.
            generator: draws the minibatches. It may be a seed.
        """
        self.curiosity = curiosity
        self.runs_past_deaths = curiosity.runs_past_deaths
        self.scorer = Scorer(curiosity)
        self.trainer = Trainer(curiosity, np.random.default_rng(generator))
        self._reward_scale = reward_scale
        self._returns = RunningReturns()

    def learn(
        self,
        observations: np.ndarray,
        actions: np.ndarray,
        ended: np.ndarray,
        client: ParameterClient,
    ) -> tuple[np.ndarray, dict[str, float]]:
        """Pay for a rollout of T steps in B games, and then train the bonus's networks.

        A transition across a reset earns no bonus and is not learned from. Otherwise dying would
        be the most surprising thing to do.

        Args:
            observations: [T + 1, B, ...]: uint8 frames or planes, or standardised vectors.
            actions: [T, B, A]: one-hot, or from -1 to 1.
            ended: [T, B], true where the next observation starts a new episode.
            client: the way to the weights and running statistics that all workers share.

        Returns:
            The intrinsic rewards [T, B], and metrics.
        """
        in_one_episode = ~ended
        views = self.scorer.view(observations)
        if self.curiosity.whitens:
            views = self._whitened(views, client)

        self.trainer.pull(client)
        scores = self.scorer.score(views, actions, ended)
        client.merge("surprise", Moments.of(scores.errors[in_one_episode]))
        bonus_moments = client.merge("bonus", self._moments_to_scale_by(scores.bonus, ended))
        bonus = self.scorer.normalize(scores.bonus, bonus_moments)
        rewards = self.scorer.reward(np.where(ended, 0, bonus))

        metrics = self.trainer.train(views, actions, ended, client)
        metrics["intrinsic_reward"] = float(rewards.mean()) / self._reward_scale
        if np.count_nonzero(in_one_episode) > 1:
            metrics["bonus_variation"] = float(bonus[in_one_episode].std())
        return rewards, metrics

    def _whitened(self, views: np.ndarray, client: ParameterClient) -> np.ndarray:
        moments = client.merge("whitening", Moments())  # which adds nothing, and only reads them
        if moments.weight < self.curiosity.whitening_steps:
            moments = client.merge("whitening", Moments.of(as_rows(views)))
        return self.curiosity.whiten(views, moments)

    def _moments_to_scale_by(self, bonus: np.ndarray, ended: np.ndarray) -> Moments:
        """Return those of the raw bonus [T, B], or of its discounted return if it asks for that."""
        if self.curiosity.scales_by_return:
            returns = self._returns.after(np.where(ended, 0, bonus))
            return Moments.of(returns.ravel())
        return Moments.of(bonus[~ended])

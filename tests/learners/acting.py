"""An actor on its games, for tests that need a real rollout."""

import numpy as np

from mario_a3c.games.families import find_game
from mario_a3c.learners.actor import Actor
from mario_a3c.networks.policy import actor_critic


def actor_for(config):
    game = find_game(config.env)
    policy = actor_critic(config, game.spaces(config), seed=0)
    games = game.training_batch(config, config.envs_per_thread)
    return policy, Actor(policy, games, np.random.default_rng(0))

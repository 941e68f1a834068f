"""A bonus with its shared weights, and no game or policy."""

import numpy as np

from mario_a3c.curiosity.base import build_curiosity
from mario_a3c.curiosity.reader import Reader
from mario_a3c.curiosity.reward import IntrinsicReward
from mario_a3c.games.spaces import Spaces
from mario_a3c.networks.distributions import one_hot
from mario_a3c.training.parameter_server import ParameterServer
from mario_a3c.training.weights import first_checkpoint
from tests.toys import toy_config

VECTORS = Spaces((6,), 2)
FRAMES = Spaces((16, 16, 2), 3)
TILES = Spaces((7, 7, 5), 3, planes=True)
CONTINUOUS = Spaces((6,), 2, continuous=True)


class Bench:
    def __init__(self, kind, spaces=VECTORS, **settings):
        plain = {"curiosity_weight": 1, "boredom": 0, "conv_layers": "4x4x4", "lstm": False}
        config = toy_config("any", curiosity=kind, **plain | settings)
        self.spaces = spaces
        self.server = ParameterServer(first_checkpoint(config, spaces))
        self.curiosity = build_curiosity(config, spaces, 0)
        self.reward = IntrinsicReward(self.curiosity)
        self.reader = Reader(self.curiosity)

    def learn(self, observations, actions=None, ended=None):
        """Return the rewards and metrics. By default every action is 0, and no episode ends."""
        if ended is None:
            ended = np.zeros(observations[1:].shape[:2], bool)
        if actions is None:
            actions = np.zeros(ended.shape)
        if actions.ndim == 2:
            actions = one_hot(actions, self.spaces.action_size)
        observations = observations.astype(np.float32 if self.spaces.vector_size else np.uint8)
        return self.reward.learn(observations, actions, ended, self.server)

    def error(self, before, after):
        """Return the mean error on transitions between vectors, by action 0."""
        self.reader.statistics = self.server.checkpoint().statistics
        actions = one_hot(np.zeros(len(before)), self.spaces.action_size)
        return self.reader.errors(np.float32(before), actions, np.float32(after)).mean()


def noise(spaces, *shape):
    """Return random observations [*shape, *spaces.shape]."""
    generator = np.random.default_rng(0)
    if spaces.vector_size:
        return generator.normal(size=(*shape, *spaces.shape)).astype(np.float32)
    return generator.integers(256, size=(*shape, *spaces.shape)).astype(np.uint8)

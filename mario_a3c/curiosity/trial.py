"""Runs a bonus on random observations, to learn something of it without a game."""

import numpy as np

from mario_a3c.curiosity.base import Curiosity, Transitions
from mario_a3c.curiosity.reader import Reader
from mario_a3c.curiosity.scorer import Scorer
from mario_a3c.curiosity.trainer import Trainer
from mario_a3c.games.spaces import Spaces
from mario_a3c.maths.statistics import Moments

_STEPS = 3
_GAMES = 2


def try_out(curiosity: Curiosity) -> None:
    """Score a short rollout and take its gradient, so that a mistake shows before training."""
    spaces = curiosity.spaces
    scorer = Scorer(curiosity)
    views = scorer.view(_random_observations(spaces, _STEPS + 1, _GAMES))
    if curiosity.whitens:
        views = curiosity.whiten(views, Moments())
    actions = np.zeros((_STEPS, _GAMES, spaces.action_size), np.float32)
    actions[..., 0] = 1
    ended = np.zeros((_STEPS, _GAMES), bool)
    scorer.score(views, actions, ended)
    Trainer(curiosity, np.random.default_rng(0)).gradient(Transitions.of(views, actions, ended))


def has_errors(reader: Reader, spaces: Spaces) -> bool:
    """Return whether the reader's bonus predicts anything. One that does not has errors of 0."""
    before, after = _random_observations(spaces, 2, 1)
    action = np.eye(1, spaces.action_size, dtype=np.float32)
    return bool(reader.errors(before, action, after).any())


def _random_observations(spaces: Spaces, steps: int, games: int) -> np.ndarray:
    shape = (steps, games, *spaces.shape)
    levels = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    return levels / np.float32(255) if spaces.vector_size else levels

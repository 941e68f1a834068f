"""What an agent with options has learned, read out for every cell of the four rooms."""

from typing import NamedTuple

import numpy as np

from mario_a3c.games.four_rooms import CELLS, MOVES, FourRooms, moved
from mario_a3c.learners.options.policy import Heads, OptionPolicy
from mario_a3c.learners.options.successor import SuccessorNetwork
from mario_a3c.maths.spectrum import cosine
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.runtime import tf
from mario_a3c.storage.agent_file import Checkpoint


class Directions(NamedTuple):
    """For C cells in the order of CELLS, A moves, D features and N eigenvectors."""

    successors: np.ndarray  # [C, D]
    heights: np.ndarray  # [C, N], the successor features along each direction
    alignments: np.ndarray  # [C, A, N], the cosine that each move earns


def _every_cell(checkpoint: Checkpoint) -> np.ndarray:
    """Return what the agent sees in each cell, [C, observation size]."""
    rooms = FourRooms()
    pictures = [rooms.reset(options={"cell": cell})[0].ravel() for cell in CELLS]
    return checkpoint.statistics["observation"].standardize(np.array(pictures))


def read_options(checkpoint: Checkpoint) -> Heads:
    """Return the policy's outputs in each cell, [C, ...], as at an episode's first step."""
    policy = NetworkPlayer(checkpoint).policy
    assert isinstance(policy, OptionPolicy)
    seen = tf.constant(_every_cell(checkpoint))
    previous = policy.distribution.no_previous(len(CELLS))[None]
    heads, _ = policy.heads(seen, tf.constant(previous), policy.blank_memory(len(CELLS)))
    return Heads(*(head.numpy()[0] for head in heads))


def read_directions(checkpoint: Checkpoint) -> Directions:
    """Return where each eigenvector points in each cell (Machado et al. 2018)."""
    network = SuccessorNetwork(checkpoint.config, checkpoint.spaces, 0)
    network.load_named(checkpoint.part("successor"))
    features = network.features(tf.constant(_every_cell(checkpoint))).numpy()
    successors = network.successors(features).numpy()
    directions = checkpoint.statistics["spectrum"].directions
    following = [[CELLS.index(moved(cell, move)) for move in range(len(MOVES))] for cell in CELLS]
    alignments = cosine(features[following] - features[:, None], directions)
    return Directions(successors, successors @ directions.T, alignments)

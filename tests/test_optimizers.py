import dataclasses

import numpy as np
import pytest
from conftest import newest
from toys import Cue, register, toy_config

from mario_a3c import Config, evaluate, train
from mario_a3c.runtime import Graph, on_device, tf
from mario_a3c.training.optimizers import OptimizedWeights


@pytest.mark.parametrize("shape", [(40, 16), (16, 40), (3, 3, 4, 20)])
def test_muon_moves_a_matrix_alike_in_all_its_directions_and_a_bias_as_adam_does(shape):
    dice, rows = np.random.default_rng(0), np.prod(shape[:-1])
    left, _, right = np.linalg.svd(dice.normal(size=(rows, shape[-1])), full_matrices=False)
    uneven = left * np.geomspace(1, 0.02, len(right)) @ right
    weights = {"a/bias": np.zeros(3, np.float32), "a/kernel": np.zeros(shape, np.float32)}
    part = OptimizedWeights(Config(optimizer="muon"), weights, 1.0)
    gradient = np.concatenate([[1, -0.1, 3], uneven.ravel()], dtype=np.float32)
    part.apply(gradient, np.float32(0), np.float32(1))
    bias, kernel = np.split(-part.vector.numpy(), [3])
    assert bias == pytest.approx([1, -1, 1], abs=1e-3)
    strides = left.T @ kernel.reshape(rows, -1) @ right.T / (0.2 * max(rows, shape[-1]) ** 0.5)
    assert strides == pytest.approx(np.eye(len(right)), abs=0.35)


def test_a_task_is_learned_with_muon_and_bfloat16_and_the_run_resumes():
    config = toy_config(
        register("Cue", Cue), steps=1500, lstm=False, optimizer="muon", bfloat16=True
    )
    run = train(config, quiet=True)
    updates = newest(run).tensors["optimizer/policy/iterations"]
    train(dataclasses.replace(config, steps=1600), run_dir=run, quiet=True)
    assert newest(run).tensors["optimizer/policy/iterations"] > updates
    assert evaluate(run, episodes=100)["mean_return"] > 0.85


def test_bfloat16_stays_with_the_graphs_that_asked_for_it():
    def cubed(matrix):
        return tf.nn.relu(matrix @ matrix) @ matrix + 1

    matrix = np.random.default_rng(0).random((32, 32), np.float32)
    with on_device("cpu", bfloat16=True):
        rough = Graph(cubed)
    exact = matrix @ matrix @ matrix + 1
    assert rough(matrix).numpy() == pytest.approx(exact, rel=0.03)
    assert Graph(cubed)(matrix).numpy() == pytest.approx(exact, rel=1e-5)


def test_a_policy_settles_as_the_entropy_bonus_decays():
    config = toy_config(register("Cue", Cue), steps=3000, lstm=False, entropy_weight=3)
    kept, decayed = (
        evaluate(train(dataclasses.replace(config, entropy_decay=share), quiet=True))["mean_return"]
        for share in (0, 1)
    )
    assert decayed > kept + 0.15

"""Adam, RMSProp and Muon."""

import dataclasses
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

import numpy as np
import pytest

from mario_a3c import evaluate, train
from mario_a3c.games.spaces import Spaces
from mario_a3c.networks.policy import actor_critic
from mario_a3c.training.optimizers import OptimizedWeights
from tests.conftest import newest
from tests.toys import Cue, register, toy_config


@pytest.mark.parametrize("kind", ["adam", "rmsprop"])
def test_adam_and_rmsprop_are_their_formulas_on_a_clipped_gradient(kind):
    rate = 0.1
    max_norm = 2.0
    optimizer = OptimizedWeights(kind, {"bias": np.ones(3, np.float32)}, rate, max_norm)
    weights = np.ones(3)
    mean = mean_square = 0
    gradients = np.random.default_rng(0).normal(size=(8, 3)).astype(np.float32)
    for count, gradient in enumerate(gradients, 1):
        optimizer.apply(gradient, optimizer.norm(gradient), np.float32(rate), Lock())
        clipped = gradient * min(1, max_norm / np.linalg.norm(gradient))
        if kind == "adam":
            mean = 0.9 * mean + 0.1 * clipped
            mean_square = 0.999 * mean_square + 0.001 * clipped**2
            correction = np.sqrt(1 - 0.999**count) / (1 - 0.9**count)
            weights -= rate * correction * mean / (np.sqrt(mean_square) + 1e-5)
        else:
            mean_square = 0.99 * mean_square + 0.01 * clipped**2
            weights -= rate * clipped / np.sqrt(mean_square + 1e-8)
    np.testing.assert_allclose(optimizer.vector.numpy(), weights, atol=1e-4)


@pytest.mark.parametrize("shape", [(40, 16), (16, 40), (3, 3, 4, 20)])
def test_muon_moves_a_matrix_alike_in_all_its_directions_and_a_bias_as_adam_does(shape):
    rows = np.prod(shape[:-1])
    columns = shape[-1]
    matrix = np.random.default_rng(0).normal(size=(rows, columns))
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    uneven = left * np.geomspace(1, 0.02, len(right)) @ right
    gradient = np.concatenate([[1, -0.1, 3], uneven.ravel()], dtype=np.float32)

    weights = {"a/bias": np.zeros(3, np.float32), "a/kernel": np.zeros(shape, np.float32)}
    optimizer = OptimizedWeights("muon", weights, 1.0, 0.5, hidden_matrices={"a/kernel"})
    optimizer.apply(gradient, np.float32(0), np.float32(1), Lock())  # a norm of 0 is not clipped

    bias_step, kernel_step = np.split(-optimizer.vector.numpy(), [3])
    assert bias_step == pytest.approx([1, -1, 1], abs=1e-3)
    along_each_direction = left.T @ kernel_step.reshape(rows, columns) @ right.T
    usual_step = 0.2 * max(rows, columns) ** 0.5
    assert along_each_direction / usual_step == pytest.approx(np.eye(len(right)), abs=0.35)


def test_no_step_of_muon_is_lost_when_threads_step_at_once():
    weights = {"a/bias": np.zeros(50_000, np.float32)}
    optimizer = OptimizedWeights("muon", weights, 1.0, 1e6)
    gradient = np.ones(50_000, np.float32)  # with a constant gradient, each of Adam's steps is 1
    lock = Lock()
    with ThreadPoolExecutor(4) as pool:
        for _ in range(200):
            pool.submit(optimizer.apply, gradient, np.float32(1), np.float32(1), lock)
    np.testing.assert_allclose(optimizer.vector.numpy(), -200, atol=0.1)


def test_muon_leaves_a_head_to_adam_however_many_actions_it_has():
    policy = actor_critic(toy_config("any", lstm=False), Spaces((4,), 18), 0)
    assert policy.networks["policy"].hidden_matrices == {"dense1/kernel", "hidden/kernel"}


def test_a_task_is_learned_with_muon_and_bfloat16_and_the_run_resumes():
    config = toy_config(
        register("Cue", Cue), steps=1500, lstm=False, optimizer="muon", bfloat16=True
    )
    run = train(config, quiet=True)
    updates = newest(run).tensors["optimizer/policy/iterations"]
    train(dataclasses.replace(config, steps=1600), run_dir=run, quiet=True)
    assert newest(run).tensors["optimizer/policy/iterations"] > updates
    assert evaluate(run, episodes=100)["mean_return"] > 0.85


def test_a_policy_settles_as_the_entropy_bonus_decays():
    env = register("Cue", Cue)

    def score(decay):
        config = toy_config(env, steps=3000, lstm=False, entropy_weight=3, entropy_decay=decay)
        return evaluate(train(config, quiet=True))["mean_return"]

    assert score(decay=1) > score(decay=0) + 0.15

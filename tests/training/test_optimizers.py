import dataclasses

import numpy as np
import pytest
from tensorflow.python.util._pywrap_utils import IsDataTypeSupportedByOneDNNOnThisCPU

from mario_a3c import Config, evaluate, train
from mario_a3c.games.spaces import Spaces
from mario_a3c.networks.policy import actor_critic
from mario_a3c.runtime import Graph, keras, on_device, tf
from mario_a3c.storage.agent_file import read_checkpoint
from mario_a3c.training.optimizers import OptimizedWeights
from tests.conftest import newest
from tests.toys import Cue, register, toy_config


@pytest.mark.parametrize("shape", [(40, 16), (16, 40), (3, 3, 4, 20)])
def test_muon_moves_a_matrix_alike_in_all_its_directions_and_a_bias_as_adam_does(shape):
    dice, rows = np.random.default_rng(0), np.prod(shape[:-1])
    left, _, right = np.linalg.svd(dice.normal(size=(rows, shape[-1])), full_matrices=False)
    uneven = left * np.geomspace(1, 0.02, len(right)) @ right
    weights = {"a/bias": np.zeros(3, np.float32), "a/kernel": np.zeros(shape, np.float32)}
    part = OptimizedWeights("muon", weights, 1.0, 0.5, {"a/kernel"})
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
    with on_device("cpu", bfloat16=True):
        rough = Graph(tf.matmul)
    for graph, is_asked in ((rough, True), (Graph(tf.matmul), False)):
        rewriting = tf.compat.v1.ConfigProto.FromString(graph._options).graph_options
        assert bool(rewriting.rewrite_options.auto_mixed_precision_onednn_bfloat16) == is_asked
    matrix = np.random.default_rng(0).random((32, 32), np.float32)
    assert Graph(tf.matmul)(matrix, matrix).numpy() == pytest.approx(matrix @ matrix, rel=1e-5)
    error = np.abs(rough(matrix, matrix).numpy() / (matrix @ matrix) - 1).max()
    # Without such products, TensorFlow leaves the graph as it is.
    assert (
        1e-4 < error < 0.03 if IsDataTypeSupportedByOneDNNOnThisCPU(tf.bfloat16) else error < 0.03
    )


@pytest.mark.parametrize("optimizer", ["adam", "muon"])
def test_a_frozen_layer_and_one_that_no_gradient_reaches_keep_their_weights(optimizer):
    def encoder(shape):
        seen = keras.Input(shape)
        frozen = keras.layers.Dense(20, trainable=False)(keras.layers.Flatten()(seen))
        unreached = keras.ops.stop_gradient(keras.layers.Dense(21)(frozen))
        return keras.Model(seen, keras.layers.Dense(22)(keras.ops.hstack([frozen, unreached])))

    settings = {"steps": 96, "lstm": False, "conv_layers": Config.conv_layers}
    config = toy_config(register("Cue", Cue), optimizer=optimizer, **settings)
    run = train(config, encoder=encoder, quiet=True)
    first = read_checkpoint(run / "ages/step-000000000000.safetensors").part("policy/encoder")
    for name, weights in newest(run).part("policy/encoder").items():
        assert np.array_equal(weights, first[name]) == (weights.shape[-1] != 22)


def test_muon_leaves_a_head_to_adam_however_many_actions_it_has():
    policy = actor_critic(toy_config("any", lstm=False), Spaces((4,), 18), 0).networks["policy"]
    assert policy.hidden_matrices == {"dense1/kernel", "hidden/kernel"}


def test_a_policy_settles_as_the_entropy_bonus_decays():
    config = toy_config(register("Cue", Cue), steps=3000, lstm=False, entropy_weight=3)
    kept, decayed = (
        evaluate(train(dataclasses.replace(config, entropy_decay=share), quiet=True))["mean_return"]
        for share in (0, 1)
    )
    assert decayed > kept + 0.15

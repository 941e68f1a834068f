"""A frozen weight is never trained or decayed, however and whenever it was frozen."""

import numpy as np
import pytest

from mario_a3c import Config, Curiosity, Prediction, train
from mario_a3c.curiosity import models
from mario_a3c.curiosity.base import Transitions
from mario_a3c.networks.network import Network, flat_gradients, unflatten
from mario_a3c.runtime import keras, tf
from mario_a3c.storage.agent_file import read_checkpoint
from tests.conftest import newest
from tests.curiosity.bench import VECTORS, Bench, noise
from tests.toys import Cue, register, toy_config

FROZEN_UNITS = 5  # in these tests, a weight is frozen if and only if it is so wide
Dense = keras.layers.Dense


class Holder(keras.Layer):
    """A user's own layer, which has no list of `layers`."""

    def __init__(self, inner, **options):
        super().__init__(**options)
        self.inner = inner

    def call(self, inputs):
        return self.inner(inputs)


def frozen_when_made(network):
    return network.add("a", Dense(FROZEN_UNITS, trainable=False), (4,))


def frozen_after_add(network):
    layer = network.add("a", Dense(FROZEN_UNITS), (4,))
    layer.trainable = False
    return layer


def inner_layer_frozen_after_add(network):
    inner = Dense(FROZEN_UNITS)
    model = network.add("a", keras.Sequential([Holder(inner), Dense(3)]), (4,))
    inner.trainable = False
    return model


def inner_model_frozen_when_made(network):
    inner = keras.Sequential([Dense(FROZEN_UNITS)], trainable=False)
    return network.add("a", keras.Sequential([Holder(inner), Dense(3)]), (4,))


def inner_holder_frozen_when_made(network):
    inner = Holder(Dense(FROZEN_UNITS), trainable=False)
    return network.add("a", keras.Sequential([Dense(6), inner, Dense(3)]), (4,))


def single_weights_frozen(network):
    layer = network.add("a", Dense(FROZEN_UNITS), (4,))
    layer.kernel.trainable = False
    layer.bias.trainable = False
    return layer


def shared_and_frozen_in_one_place(network):
    shared = network.add("a", Dense(FROZEN_UNITS), (4,))
    network.add("b", Holder(shared, trainable=False), (4,))
    return shared


def pretrained_and_loaded(network):
    keras.Sequential([keras.Input((4,)), Dense(FROZEN_UNITS)]).save("pretrained.keras")
    pretrained = keras.saving.load_model("pretrained.keras")
    model = network.add("a", keras.Sequential([pretrained, Dense(3)]), (4,))
    pretrained.trainable = False
    return model


def our_perceptron_frozen(network):
    perceptron = models.Perceptron(network, "a", 4, FROZEN_UNITS, FROZEN_UNITS)
    perceptron.trainable = False
    return perceptron


@pytest.mark.parametrize(
    "build",
    [
        frozen_when_made,
        frozen_after_add,
        inner_layer_frozen_after_add,
        inner_model_frozen_when_made,
        inner_holder_frozen_when_made,
        single_weights_frozen,
        shared_and_frozen_in_one_place,
        pretrained_and_loaded,
        our_perceptron_frozen,
    ],
)
def test_a_frozen_weight_gets_no_gradient_and_no_decay_and_its_neighbours_do(build):
    network = Network(seed=0)
    first = network.dense("first", 2, 4)
    layer = build(network)
    inputs = tf.constant(np.random.default_rng(0).normal(size=(16, 2)), tf.float32)
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.sin(layer(first(inputs))))
    flat = flat_gradients(tape, loss, {"network": network})["network"].numpy()
    shapes = {name: tuple(variable.shape) for name, variable in network.variables.items()}
    for name, gradient in unflatten(flat, shapes).items():
        is_trained = gradient.shape[-1] != FROZEN_UNITS
        assert gradient.any() == is_trained, name
        assert (name in network.hidden_matrices) == (is_trained and gradient.ndim == 2), name


class Copying(Curiosity):
    """Its loss reaches both of its layers."""

    def build(self):
        self.target = self.add("target", Dense(4), self.view_shape)
        self.student = self.add("student", Dense(4), self.view_shape)

    def predict(self, steps):
        views = steps.after(steps.observations)
        errors = keras.ops.mean((self.student(views) - self.target(views)) ** 2, axis=1)
        return Prediction(errors, loss=errors)


def test_a_layer_that_is_frozen_in_mid_run_gets_no_more_gradient():
    bench = Bench(Copying)
    steps = Transitions(noise(VECTORS, 4), np.eye(2, dtype="f4"), np.zeros((1, 2), "f4"))
    before, _ = bench.reward.trainer.gradient(steps)
    bench.curiosity.target.trainable = False
    after, _ = bench.reward.trainer.gradient(steps)
    student_before, target_before = np.split(before.numpy(), 2)
    student_after, target_after = np.split(after.numpy(), 2)
    assert target_before.all() and not target_after.any()
    assert student_before.all() and student_after == pytest.approx(student_before)


@pytest.mark.parametrize("optimizer", ["adam", "muon"])
def test_a_run_moves_no_layer_that_is_frozen_unreached_or_frozen_before_a_resume(optimizer):
    """The encoder's layers are told apart by their widths: 20, 21, 22 and 23."""
    is_resumed = False

    def encoder(shape):
        frames = keras.Input(shape)
        frozen = Dense(20, trainable=False)(keras.layers.Flatten()(frames))
        unreached = keras.ops.stop_gradient(Dense(21)(frozen))
        frozen_later = Dense(22, trainable=not is_resumed)(keras.ops.hstack([frozen, unreached]))
        return keras.Model(frames, Dense(23)(frozen_later))

    def widths_that_moved(earlier, later):
        moved = [
            weights.shape[-1]
            for name, weights in later.part("policy/encoder").items()
            if not np.array_equal(weights, earlier.part("policy/encoder")[name])
        ]
        return sorted(moved)

    env = register("Cue", Cue)
    settings = {"lstm": False, "conv_layers": Config.conv_layers, "optimizer": optimizer}
    run = train(toy_config(env, steps=96, **settings), encoder=encoder, quiet=True)
    first = read_checkpoint(run / "ages/step-000000000000.safetensors")
    halfway = newest(run)
    assert widths_that_moved(first, halfway) == [22, 22, 23, 23]  # a kernel and a bias of each

    is_resumed = True
    train(toy_config(env, steps=192, **settings), encoder=encoder, run_dir=run, quiet=True)
    assert widths_that_moved(halfway, newest(run)) == [23, 23]

"""An exported agent gives the outputs of our own networks, and plays without TensorFlow."""

import dataclasses
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from mario_a3c.errors import InputError
from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.learner import algorithm
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.playing.onnx_export import export_onnx
from mario_a3c.storage.library import find_checkpoint
from mario_a3c.storage.mask import Mask
from tests.conftest import ROOT

FIXTURES = ROOT / "tests/fixtures/release-0.1"
FRAMES = Spaces((21, 21, 3), 5)
TILES = Spaces((32, 24, 4), 12, planes=True)
BATCH = 3
SMALL = {"conv_layers": "4x4x3,6x3x2", "hidden_size": 8, "lstm": False}


def exported(agent):
    export_onnx(agent, Path("agent.onnx"))
    return onnxruntime.InferenceSession("agent.onnx")


def random_agent(spaces, **settings):
    """Every weight is drawn, since new biases are zero and would hide a mistake."""
    shipped = find_checkpoint("1-1")
    generator = np.random.default_rng(0)
    config = dataclasses.replace(shipped.config, **SMALL | settings)
    weights = {
        f"{part}/{name}": generator.normal(0, 0.3, weight.shape).astype(np.float32)
        for part, network in algorithm(config).build_policy(config, spaces, 0).networks.items()
        for name, weight in network.named_weights().items()
    }
    return dataclasses.replace(shipped, config=config, spaces=spaces, tensors=weights)


def masked_agent():
    hidden = np.zeros(FRAMES.shape[:2], np.float32)
    hidden[:9, 3:] = 1
    return dataclasses.replace(random_agent(FRAMES), view_wrapper=Mask(hidden))


AGENTS = {
    "frames": lambda: find_checkpoint("1-1"),
    "frames, LSTM": lambda: random_agent(FRAMES, lstm=True, dense_layers="7,6"),
    "frames, masked": masked_agent,
    "frames, stride over kernel": lambda: random_agent(FRAMES, conv_layers="4x3x8,6x1x2"),
    "frames, kernel over image": lambda: random_agent(FRAMES, conv_layers="4x2x5,6x8x3"),
    "tiles, stride over kernel": lambda: random_agent(TILES, conv_layers="4x2x6,6x1x3"),
    "tiles": lambda: random_agent(TILES, separate_critic=True),
    "tiles, LSTM": lambda: random_agent(TILES, lstm=True),
    "vectors, LSTM": lambda: find_checkpoint(ROOT / "tests/fixtures/format-2"),
    "continuous": lambda: find_checkpoint("BipedalWalker-v3"),
    "continuous, two LSTMs": lambda: find_checkpoint(FIXTURES / "continuous"),
}


def random_observations(spaces, generator):
    shape = (BATCH, *spaces.shape)
    if spaces.vector_size:  # some are far enough out to be clipped
        return generator.standard_cauchy(shape).astype(np.float32)
    return generator.integers(256, size=shape, dtype=np.uint8)


def as_onnx_outputs(decision, policy):
    """Return a decision of our own networks under the names of the file's outputs."""
    outputs = {"value": decision.values}
    if policy.spaces.continuous:
        means, log_deviations = np.split(decision.outputs, 2, axis=1)
        outputs |= {"mean": means, "deviation": np.exp(log_deviations)}
    else:
        outputs["probabilities"] = policy.distribution.expected(decision.outputs)
    if decision.memory.shape[1]:
        outputs["next_memory"] = np.asarray(decision.memory)
    return outputs


@pytest.mark.parametrize("name", AGENTS)
def test_the_outputs_are_ours_step_after_step(name):
    agent = AGENTS[name]()
    session = exported(agent)
    policy = NetworkPlayer(agent).policy
    generator = np.random.default_rng(0)
    previous = policy.distribution.no_previous(BATCH)
    memory = policy.blank_memory(BATCH)
    inputs = {"previous_action": [-1] * BATCH}
    if agent.spaces.continuous:
        inputs["previous_action"] = np.zeros((BATCH, agent.spaces.action_size), np.float32)
    if "LSTM" in name:
        inputs["memory"] = memory

    for _ in range(5):
        inputs["observation"] = random_observations(agent.spaces, generator)
        decision = policy.decide(inputs["observation"], previous, memory)
        ours = as_onnx_outputs(decision, policy)
        theirs = dict(zip(ours, session.run(list(ours), inputs), strict=True))
        for output, expected in ours.items():
            np.testing.assert_allclose(
                theirs[output], expected, 1e-3, 1e-5, err_msg=output, strict=True
            )
        actions = policy.distribution.sample(decision.outputs, generator)
        previous = policy.distribution.as_previous(actions)
        memory = decision.memory
        inputs["previous_action"] = actions.tolist()
        if "LSTM" in name:
            inputs["memory"] = theirs["next_memory"]


def test_the_example_reaches_the_flag_and_nothing_imports_tensorflow():
    games = [("1-1", "1-1", 5), (str(FIXTURES / "lstm"), "1-3", 1)]
    script = f"""
import sys
sys.modules["tensorflow"] = sys.modules["keras"] = None
sys.path.insert(0, {str(ROOT)!r})
from examples.onnx_player import play
from mario_a3c.cli import main
for agent, stage, episodes in {games!r}:
    assert main(["export", agent, "-o", "agent.onnx"]) == 0
    print("flags", sum(info["flag"] for info in play("agent.onnx", stage, episodes)))
"""
    output = subprocess.run(
        [sys.executable, "-c", script], check=True, stdout=subprocess.PIPE, text=True
    ).stdout
    trained, untrained = (int(line[6:]) for line in output.splitlines() if line.startswith("flags"))
    assert trained >= 2
    assert untrained == 0


def with_options(agent):
    return find_checkpoint(FIXTURES / "eigenoptions")


def with_own_encoder(agent):
    return dataclasses.replace(agent, config=dataclasses.replace(agent.config, encoder="my:net"))


def with_no_weights(agent):
    return dataclasses.replace(agent, tensors={})


def with_a_wrong_shape(agent):
    tensors = agent.tensors | {"policy/hidden/kernel": np.zeros((3, 3))}
    return dataclasses.replace(agent, tensors=tensors)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (with_options, "--algo eigenoption"),
        (with_own_encoder, "encoder of your own"),
        (with_no_weights, "do not fit"),
        (with_a_wrong_shape, "do not fit"),
    ],
)
def test_what_cannot_be_exported_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        exported(change(find_checkpoint("1-1")))
    assert not Path("agent.onnx").exists()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(InputError, match=r"pip install .*\[onnx\]"):
        exported(find_checkpoint("1-1"))

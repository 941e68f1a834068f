"""An exported agent gives the outputs of our own networks, and plays without TensorFlow."""

import dataclasses
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from mario_a3c import Config, make_env
from mario_a3c.errors import InputError
from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.learner import algorithm
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.playing.onnx_export import export_onnx
from mario_a3c.storage.library import find_checkpoint
from mario_a3c.storage.mask import Mask
from tests.conftest import ROOT

FIXTURES = ROOT / "tests/fixtures/release-0.1"
FRAMES, TILES = Spaces((21, 21, 3), 5), Spaces((32, 24, 4), 12, planes=True)
SMALL = {"conv_layers": "4x4x3,6x3x2", "hidden_size": 8, "lstm": False}


def exported(agent):
    export_onnx(agent, Path("agent.onnx"))
    return onnxruntime.InferenceSession("agent.onnx")


def random_agent(spaces, tensors=(), **settings):
    """Every weight is drawn, since new biases are zero and would hide a mistake."""
    shipped, generator = find_checkpoint("1-1"), np.random.default_rng(0)
    config = dataclasses.replace(shipped.config, **SMALL | settings)
    weights = {
        f"{part}/{name}": generator.normal(0, 0.3, weight.shape).astype(np.float32)
        for part, network in algorithm(config).build_policy(config, spaces, 0).networks.items()
        for name, weight in network.named_weights().items()
    }
    return dataclasses.replace(
        shipped, config=config, spaces=spaces, tensors=weights | dict(tensors)
    )


def masked_agent():
    hidden = np.zeros(FRAMES.shape[:2], np.float32)
    hidden[:9, 3:] = 1
    return dataclasses.replace(random_agent(FRAMES), view_wrapper=Mask(hidden))


AGENTS = {
    "frames": lambda: find_checkpoint("1-1"),
    "frames, LSTM": lambda: random_agent(FRAMES, lstm=True, dense_layers="7,6"),
    "frames, masked": masked_agent,
    "tiles": lambda: random_agent(TILES, separate_critic=True),
    "tiles, LSTM": lambda: random_agent(TILES, lstm=True),
    "vectors, LSTM": lambda: find_checkpoint(ROOT / "tests/fixtures/format-2"),
    "continuous": lambda: find_checkpoint("BipedalWalker-v3"),
    "continuous, two LSTMs": lambda: find_checkpoint(FIXTURES / "continuous"),
}


@pytest.mark.parametrize("name", AGENTS)
def test_the_outputs_are_ours_step_after_step(name):
    agent, generator, batch = AGENTS[name](), np.random.default_rng(0), 3
    session, policy, spaces = exported(agent), NetworkPlayer(agent).policy, agent.spaces
    distribution, shape = policy.distribution, (batch, *spaces.shape)
    previous, memory = distribution.no_previous(batch), policy.blank_memory(batch)
    actions = (
        np.zeros((batch, spaces.action_size), np.float32) if spaces.continuous else [-1] * batch
    )
    state = {"memory": memory} if "LSTM" in name else {}
    for _ in range(5):
        if spaces.vector_size:  # some are far enough out to be clipped
            observations = generator.standard_cauchy(shape).astype(np.float32)
        else:
            observations = generator.integers(256, size=shape, dtype=np.uint8)
        outputs, values, memory = policy.decide(observations, previous, memory)
        ours = {"value": values} | ({"next_memory": np.asarray(memory)} if state else {})
        if spaces.continuous:
            means, log_deviations = np.split(outputs, 2, axis=1)
            ours |= {"mean": means, "deviation": np.exp(log_deviations)}
        else:
            ours["probabilities"] = distribution.expected(outputs)
        inputs = {"observation": observations, "previous_action": actions, **state}
        theirs = dict(zip(ours, session.run(list(ours), inputs), strict=True))
        for output, expected in ours.items():
            np.testing.assert_allclose(
                theirs[output], expected, 1e-3, 1e-5, err_msg=output, strict=True
            )
        drawn = distribution.sample(outputs, generator)
        previous, actions = distribution.as_previous(drawn), drawn.tolist()
        state = state and {"memory": theirs["next_memory"]}


@pytest.mark.parametrize(
    "name", ["1-1", "player", "player-tiles", "Breakout-v5", "BipedalWalker-v3"]
)
def test_the_metadata_makes_the_environment_that_the_agent_knows(name):
    agent = find_checkpoint(name)
    metadata = exported(agent).get_modelmeta().custom_metadata_map
    env = make_env(Config(env=metadata["env"], **json.loads(metadata["settings"])))
    own = make_env(dataclasses.replace(agent.config, noops=30, sticky_frames=0))
    assert tuple(json.loads(metadata["action_names"])) == Spaces.of(env).action_names
    assert Spaces.of(env) == agent.spaces
    assert ("status bar" in metadata["preprocessing"]) == (name == "1-1")
    assert np.array_equal(env.reset(seed=0)[0], own.reset(seed=0)[0])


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
    assert trained >= 2 and untrained == 0


def with_tensors(agent, change):
    return dataclasses.replace(agent, tensors=change(agent.tensors))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda _: find_checkpoint(FIXTURES / "eigenoptions"), "--algo eigenoption"),
        (
            lambda a: dataclasses.replace(
                a, config=dataclasses.replace(a.config, encoder="my:net")
            ),
            "encoder of your own",
        ),
        (lambda a: with_tensors(a, lambda tensors: {}), "do not fit"),
        (
            lambda a: with_tensors(a, lambda t: t | {"policy/hidden/kernel": np.zeros((3, 3))}),
            "do not fit",
        ),
    ],
    ids=["options", "encoder", "no weights", "wrong shape"],
)
def test_what_cannot_be_exported_is_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        exported(make(find_checkpoint("1-1")))
    assert not Path("agent.onnx").exists()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(InputError, match=r"pip install .*\[onnx\]"):
        exported(find_checkpoint("1-1"))

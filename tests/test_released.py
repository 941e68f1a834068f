"""The two promises: what release 0.1 did, and what users stored with it, holds today."""

import json
import shutil

import numpy as np
import probes
import pytest
import safetensors.numpy
from conftest import ROOT, newest, rows

from mario_a3c import Config, load_agent
from mario_a3c.config import FIXED_SETTINGS
from mario_a3c.presets import PRESETS
from mario_a3c.training.start import settle

RELEASE = ROOT / "tests/fixtures/release-0.1"
EXPECTED = json.loads((RELEASE / "expected.json").read_text())


def as_released(name):
    """A better agent has since taken some names."""
    kept = RELEASE / f"{name}.safetensors"
    return kept if kept.exists() else name


def assert_same_network(source, expected):
    agent = load_agent(source)
    for name, actual in probes.outputs_and_values(agent._player.policy, agent.config).items():
        np.testing.assert_allclose(actual, expected[name], rtol=1e-3, atol=1e-3)


def assert_same_score(source, expected):
    score = probes.score(source)
    for name, value in expected.items():
        assert score[name] == value or np.allclose(score[name], value, rtol=1e-3)


@pytest.mark.parametrize("name", probes.SHIPPED)
def test_a_shipped_agent_gives_the_same_logits_and_values(name):
    assert_same_network(as_released(name), EXPECTED["agents"][name])
    now, then = load_agent(name).config, load_agent(as_released(name)).config
    assert all(getattr(now, key) == getattr(then, key) for key in FIXED_SETTINGS)


@pytest.mark.parametrize("name", ["1-1", "1-1-curious"])
def test_a_shipped_agent_scores_the_same(name):
    assert_same_score(as_released(name), EXPECTED["scores"][name])


@pytest.mark.parametrize("name", probes.EPISODES)
def test_seeded_episodes_are_the_same(name):
    assert probes.seeded_play(probes.EPISODES[name]) == EXPECTED["episodes"][name]


@pytest.mark.parametrize("name", probes.RUNS)
def test_a_run_scores_the_same_and_resumes_whole(name, cli, tmp_path):
    run, expected = shutil.copytree(RELEASE / name, tmp_path / "run"), EXPECTED["runs"][name]
    assert_same_network(run, expected)
    assert_same_score(run, expected["score"])
    stored = safetensors.numpy.load_file(run / "checkpoints/step-000000000100.safetensors")
    frozen = ("--learning-rate", 0, "--curiosity-learning-rate", 0, "--validate-every", 0)
    assert cli("train", "--run-dir", run, "--steps", 120, *frozen)[0] == 0
    assert [row["step"] for row in rows(run / "metrics.jsonl")][-2:] == [100, 120]
    resumed = newest(run).tensors
    assert resumed.keys() == stored.keys()
    for key, tensor in stored.items():
        if key.endswith("iterations"):
            assert resumed[key] > tensor
        elif key.startswith(("policy", "critic", "curiosity", "successor")):
            assert np.array_equal(resumed[key], tensor)


def test_curious_still_takes_any_game_and_resumes_a_run_of_its_first_recipe(cli):
    tiny = "--preset curious --threads 1 --envs-per-thread 2 --rollout 4 --validate-every 0"
    assert Config(preset="curious", env="FourRooms-v0").sticky_frames == 0
    assert cli("train", *f"{tiny} --env FourRooms-v0 --steps 8".split())[0] == 0
    assert cli("train", *f"{tiny} --algo option-critic --steps 8".split())[0] == 0
    first = "--optimizer adam --sticky-frames 0 --hidden-size 256 --curiosity icm --steps 8"
    assert cli("train", *f"{tiny} {first} --run-dir run".split())[0] == 0
    assert cli("train", *f"{tiny} --steps 16 --run-dir run".split())[0] == 0
    resumed = load_agent("run").config
    assert (resumed.steps, resumed.optimizer, resumed.sticky_frames) == (16, "adam", 0)


@pytest.mark.parametrize(
    ("preset", "chosen", "given_up"),
    [
        ("doom", {"lstm": True}, {"self_imitation": 0}),
        ("doom", {"curiosity_critic": False}, {"endless_curiosity": False}),
        ("doom", {"curiosity_critic": False, "algo": "option-critic"}, {"self_imitation": 0}),
        ("curious", {"lstm": True, "envs_per_thread": 2}, {"minibatches": 2}),
        ("icm", {"algo": "eigenoption"}, {"final_gamma": 0, "entropy_decay": 0}),
    ],
)
def test_a_preset_gives_up_what_does_not_go_with_a_choice(preset, chosen, given_up):
    config = Config(preset=preset, **chosen)
    for settled in (config, settle(config.given, None, None, PRESETS[preset].settings)):
        assert {name: getattr(settled, name) for name in chosen | given_up} == chosen | given_up

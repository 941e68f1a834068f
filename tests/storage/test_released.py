"""What users stored with any release plays as it did, and resumes."""

import dataclasses
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from mario_a3c import Config, load_agent, trace
from mario_a3c.maths.statistics import Moments
from mario_a3c.storage import migrate
from mario_a3c.storage.agent_file import read_checkpoint
from mario_a3c.storage.archive_file import read_archive
from mario_a3c.storage.config_file import read_settings
from tests import probes
from tests.conftest import ROOT, files_in, newest, rows

FIXTURES = ROOT / "tests/fixtures"
FIRST = json.loads((FIXTURES / "release-0.1/expected.json").read_text())
FEATURES = json.loads((FIXTURES / "format-2-features/expected.json").read_text())
THIRD = json.loads((FIXTURES / "release-0.3/expected.json").read_text())
BASELINES = json.loads((FIXTURES / "release-0.3/baselines.json").read_text())
THIRD |= BASELINES
# What each stored run gave in the release that wrote it.
RUNS = {f"release-0.1/{name}": own for name, own in FIRST["runs"].items()} | FEATURES | THIRD
SECOND_CRITICS = {"curiosity-critic": 0.5, "two-critics": 0.01}  # with their curiosity_weight


def stored_run(name):
    """Put a copy in the current folder, as `run`."""
    if name in FEATURES:
        shutil.unpack_archive(FIXTURES / f"format-2-features/{name}.zip")
    elif name in THIRD:
        shutil.unpack_archive(FIXTURES / f"release-0.3/{name}.zip")
    else:
        shutil.copytree(FIXTURES / name, "run")
    return Path.cwd() / "run"


def assert_same_network(agent, expected):
    for name, actual in probes.outputs_and_values(agent._player.policy, agent.config).items():
        np.testing.assert_allclose(actual, expected[name], rtol=1e-3, atol=1e-3)


def assert_same_score(run, expected):
    assert_same_figures(probes.score(run), expected["score"])


def assert_same_figures(score, expected):
    for key, value in expected.items():
        # Intervals say nothing more about the play, and earlier releases drew them too narrow.
        if key == "sticky_frames" or key.endswith("_ci95"):
            continue
        if isinstance(value, dict):
            assert_same_figures(score[key], value)
        else:
            assert score[key] == value or np.allclose(score[key], value, rtol=1e-3), key


@pytest.mark.parametrize("name", FIRST["agents"])
def test_a_shipped_agent_gives_the_same_logits_and_values(name):
    assert_same_network(load_agent(name), FIRST["agents"][name])


@pytest.mark.parametrize("name", probes.EPISODES)
def test_seeded_episodes_are_the_same(name):
    config = Config.plain(**probes.EPISODES[name])
    assert probes.seeded_play(config) == FIRST["episodes"][name]


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_agent_plays_the_same(name):
    run = stored_run(name)
    expected = RUNS[name]
    agent = load_agent("agent.safetensors" if name in FEATURES else run)
    if name in SECOND_CRITICS:  # their two heads are now one, which gives the weighted sum
        expected = expected | {"values": np.dot(expected["values"], [1, SECOND_CRITICS[name]])}
    assert_same_network(agent, expected)
    assert_same_score(run, expected)


@pytest.mark.parametrize("name", SECOND_CRITICS)
def test_the_value_that_is_shown_for_two_critics_is_the_same(name):
    steps = trace(stored_run(name), seed=3, sticky_frames=0)[:5]
    shown = [step["value"] for step in steps]
    assert shown == pytest.approx(FEATURES[name]["shown_values"], abs=1e-3)


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_run_resumes_whole_and_keeps_its_old_files(name, cli):
    run = stored_run(name)
    before = newest(run)
    old_files = files_in(run)
    flags = ("--steps", before.step + 20, "--learning-rate", 0, "--curiosity-learning-rate", 0)
    status, _, errors = cli("train", "--run-dir", run, *flags, "--validate-every", 0)
    assert status == 0 and all(notice in errors for notice in before.notices)
    after = newest(run)
    assert after.step == before.step + 20 and after.format_version == migrate.FORMAT_VERSION
    assert after.lineage[-1].teachers == before.lineage[-1].teachers
    for key, tensor in before.tensors.items():
        if key.endswith("iterations"):
            assert after.tensors[key] > tensor
        elif key.startswith(("policy", "critic", "curiosity", "successor")):
            assert np.array_equal(after.tensors[key], tensor)
    # A resume writes its teacher anew. In today's format, so too its config and last checkpoint.
    rewritten = [run / "teacher.safetensors"]
    if before.format_version == migrate.FORMAT_VERSION:
        rewritten.append(run / f"checkpoints/step-{before.step:012}.safetensors")
        del old_files[run / "config.toml"]
        assert read_settings(run / "config.toml") == dataclasses.asdict(after.config)
    for path in old_files.keys() & rewritten:
        old_tensors = safetensors.numpy.load(old_files.pop(path))
        np.testing.assert_equal(safetensors.numpy.load_file(path), old_tensors)
    now = files_in(run)
    for path, data in old_files.items():
        assert data in now.values() or (path.suffix == ".jsonl" and now[path].startswith(data))
    assert rows(run / "metrics.jsonl")[-1]["step"] == after.step


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_of_format_3_drops_its_bonus_says_so_and_is_filmed_with_a_panel(name, cli):
    run = stored_run(name)
    stored = newest(run)
    (notice,) = stored.notices
    assert f"today's {name}, which starts afresh" in notice
    assert not stored.part("curiosity") and stored.statistics == {"bonus": Moments()}
    assert cli("record", run, "--panel", "--at", 1, "-o", "old.png")[0] == 0


def test_a_resumed_baseline_of_format_3_shows_its_curiosity_again(cli):
    run = stored_run("rnd")
    assert cli("train", "--run-dir", run, "--steps", 60)[0] == 0
    steps = trace(run / "checkpoints/step-000000000060.safetensors")
    assert all(step["surprise"] > 0 for step in steps)


def test_a_run_that_imitated_routes_says_so_and_outlives_the_pruning_of_checkpoints(cli):
    run = stored_run("routes")
    old = run / "checkpoints/step-000000000100.safetensors"
    best = load_agent(run).checkpoint
    kept = old.read_bytes()
    for steps in (120, 140, 160):
        status, _, errors = cli(
            "train", "--run-dir", run, "--steps", steps, "--keep-checkpoints", 2
        )
        assert status == 0 and ("no longer imitated" in errors) == (steps == 120)
    assert old.read_bytes() == kept and not old.with_stem("step-000000000120").exists()
    aside = safetensors.numpy.load_file(run / "checkpoints/best-before-1.safetensors")
    assert np.array_equal(aside["policy/actor/bias"], best.tensors["policy/actor/bias"])
    assert "routes" in newest(run).caption


@pytest.mark.parametrize("name", [*RUNS, "format-2"])
def test_a_stored_config_file_gives_the_settings_of_its_agent(name):
    run = stored_run(name)
    assert read_settings(run / "config.toml") == dataclasses.asdict(newest(run).config)


@pytest.mark.parametrize(("emulator", "go_back"), [("builtin", 0.88), ("nes-py", 0)])
def test_deep_starts_become_starts_from_the_archive(emulator, go_back):
    settings = {"env": "SuperMarioBros-1-1-v0", "emulator": emulator, "deep_starts": "0.88"}
    upgraded = migrate.upgrade(migrate.Stored(settings), 3)
    assert upgraded.settings["go_back"] == go_back and "deep_starts" not in upgraded.settings
    assert len(upgraded.notices) == 1


def test_a_stored_config_file_starts_a_new_run(cli):
    stored_run("routes")
    status, _, errors = cli("train", "--config", "run/config.toml", "--steps", 20, "--run-dir", "b")
    assert status == 0 and "no longer imitated" in errors
    assert newest(Path.cwd() / "b").lineage[-1].teachers == ()


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_run_of_each_older_format_resumes(name, cli):
    run = stored_run(name)
    assert cli("train", "--run-dir", run, "--steps", 120, "--validate-every", 0)[0] == 0
    assert [row["step"] for row in rows(run / "metrics.jsonl")][-2:] == [100, 120]


def test_a_run_of_format_3_plays_the_same_and_resumes_with_all_its_weights(cli, tmp_path):
    shutil.unpack_archive(FIXTURES / "format-3/run.zip")
    run = tmp_path / "run"
    expected = json.loads((FIXTURES / "format-3/expected.json").read_text())
    assert_same_network(load_agent(run), expected)
    assert_same_score(run, expected)
    before = newest(run)
    assert before.format_version == 3 and before.config.curiosity == "icm"
    assert read_settings(run / "config.toml") == dataclasses.asdict(before.config)
    frozen = ("--learning-rate", 0, "--curiosity-learning-rate", 0)
    assert cli("train", "--run-dir", run, "--steps", 120, *frozen)[0] == 0
    assert [row["step"] for row in rows(run / "metrics.jsonl")][-2:] == [100, 120]
    after = newest(run)
    for part in ("policy", "curiosity"):
        np.testing.assert_equal(after.part(part), before.part(part))


def test_format_1_has_the_defaults_of_its_own_release():
    (path,) = (FIXTURES / "format-1/checkpoints").iterdir()
    assert FIRST["defaults"] == migrate._FORMAT_1_DEFAULTS
    assert "past unknown" in read_checkpoint(path).caption


def test_a_new_format_is_one_row_and_older_steps_are_not_repeated(monkeypatch):
    def to_next_format(stored):
        stored.settings["rollout"] *= 2

    today = migrate.FORMAT_VERSION
    monkeypatch.setitem(migrate._FORMATS, today + 1, migrate._Format({"new": 0.5}, to_next_format))
    stored = migrate.Stored({"algo": "a3c", "minibatches": 4, "rollout": 10})
    expected = {"algo": "a3c", "minibatches": 4, "rollout": 20, "new": 0.5}
    assert migrate.upgrade(stored, today).settings == expected


def test_a_run_of_format_4_plays_the_same_and_resumes_with_its_archive(cli, tmp_path):
    shutil.unpack_archive(FIXTURES / "format-4/run.zip")
    run = tmp_path / "run"
    expected = json.loads((FIXTURES / "format-4/expected.json").read_text())
    assert_same_network(load_agent(run), expected)
    assert_same_score(run, expected)
    before = read_archive(run / "archive.safetensors")
    assert len(before.places) > 10 and newest(run).config.go_back == 0.5
    assert cli("train", "--run-dir", run, "--steps", 420)[0] == 0
    np.testing.assert_equal(read_archive(run / "archive.safetensors"), before)

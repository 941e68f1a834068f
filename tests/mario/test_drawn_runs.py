"""A run on drawn stages keeps them, and needs their files no more."""

import contextlib
import shutil
from pathlib import Path

import pytest

import mario_a3c
from mario_a3c.cli import main
from mario_a3c.games import drawings as drawn_stages
from mario_a3c.mario.stages.levels import parse_levels
from mario_a3c.storage.config_file import read_settings
from tests.conftest import PLAIN, newest, rows

PIT = "--M--------------F\nXXXXXX----XXXXXXXX\n"
FLAGS = ("--preset", "debug", *PLAIN, "--threads", "1")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawn")
    (private := folder / "private").mkdir()
    (private / "pit.txt").write_text(PIT)
    with contextlib.chdir(folder):
        assert main(["train", *FLAGS, "--env", f"{private},1-4", "--run-dir", "run"]) == 0
    shutil.rmtree(private)
    return folder / "run"


@pytest.fixture
def run(trained, monkeypatch):
    """A copy, in a process that has never seen its stage."""
    monkeypatch.setattr(drawn_stages, "_known", {})
    return shutil.copytree(trained, Path("run"))


def test_a_run_resumes_without_the_file_even_if_its_own_copy_was_edited(run, cli):
    [kept] = run.glob("stages/*/*")
    assert kept.name == "pit.txt" and kept.read_text() == PIT
    steps = rows(run / "metrics.jsonl")[-1]["step"]
    kept.write_text("XXXX")
    status, _, error = cli("train", "--run-dir", run, "--steps", 2 * steps)
    assert status == 0 and error.count("was edited") == 1
    assert newest(run).step >= 2 * steps and kept.read_text() == "XXXX"
    assert {row["stage"] for row in rows(run / "episodes.jsonl")} == {"pit", "1-4"}


def test_a_runs_config_finds_the_copy(run):
    castle, pit = parse_levels(read_settings(run / "config.toml")["env"])
    assert castle.name == "1-4" and pit.drawing == ("pit", PIT)


def test_several_stages_are_logged_scored_and_reported_apart(run, cli):
    assert any("stages/pit/mean_distance" in row for row in rows(run / "metrics.jsonl"))
    together = mario_a3c.evaluate(run, episodes=2)
    assert together["stages"]["1-4"] == mario_a3c.evaluate(run, env="1-4", episodes=2)
    assert together["episodes"] == 4 and "pit" in together["stages"]
    assert cli("report", run, "-o", "report.html")[0] == 0
    assert "pit" in Path("report.html").read_text()


def test_an_exported_agent_holds_its_stage_and_no_path(run, cli, monkeypatch):
    assert cli("export", run, "-o", "agent.safetensors", "--episodes", 1)[0] == 0
    shutil.rmtree(run)
    monkeypatch.setattr(drawn_stages, "_known", {})
    assert not any(b"private" in path.read_bytes() for path in Path().glob("agent.*"))
    assert mario_a3c.evaluate("agent.safetensors", episodes=1)["env"].startswith("1-4,pit@")

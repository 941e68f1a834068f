"""What `mario-a3c eval` prints and refuses."""

import json
from pathlib import Path

import pytest


def test_one_episode_has_a_rate_interval_and_none_for_its_means(cli):
    command = ("eval", "random", "--env", "1-3", "--episodes", 1)
    score = json.loads(cli(*command, "--json")[1])
    assert score["mean_return_ci95"] is None and score["mean_distance_ci95"] is None
    output = cli(*command)[1]
    assert output.count("no interval") == 2
    assert score["flag_rate_ci95"] == pytest.approx([0, 0.975])


def test_a_trace_is_not_written_over_the_agent(cli):
    assert cli("export", "1-1", "--episodes", 1, "-o", "mine.safetensors")[0] == 0
    before = Path("mine.safetensors").read_bytes()
    status, _, errors = cli("eval", "mine.safetensors", "--trace", "mine.safetensors")
    assert status == 2 and "mine.safetensors" in errors
    assert Path("mine.safetensors").read_bytes() == before


def test_a_trace_replaces_an_earlier_trace(cli):
    command = ("eval", "random", "--env", "1-3", "--episodes", 1, "--trace", "steps.csv")
    assert cli(*command)[0] == 0
    first = Path("steps.csv").read_text()
    assert cli(*command, "--seed", 1)[0] == 0
    assert Path("steps.csv").read_text() != first

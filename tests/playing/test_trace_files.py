"""The trace of an evaluation, from the command line and from Python."""

import csv
import json

import numpy as np
import pytest

import mario_a3c
from tests.toys import Cue, register


def test_the_trace_is_of_the_scored_episodes_and_the_same_from_python(cli, debug_run, tmp_path):
    flags = ("eval", debug_run, "--env", "1-3", "--episodes", 2, "--json")
    status, output, _ = cli(*flags, "--trace", "steps.csv")
    assert status == 0 and output == cli(*flags)[1]
    with (tmp_path / "steps.csv").open(newline="") as file:
        written = list(csv.DictReader(file))
    steps = mario_a3c.trace(debug_run, env="1-3", episodes=2)
    for name in ("episode", "step", "x", "y", "action", "value", "reward", "bonus"):
        assert [float(row[name]) for row in written] == [row[name] for row in steps]
    score = json.loads(output)
    assert sum(row["reward"] for row in steps) / 2 == pytest.approx(score["mean_return"])
    furthest = [max(row["x"] for row in steps if row["episode"] == n) for n in (0, 1)]
    assert np.mean(furthest) == pytest.approx(score["mean_distance"], abs=8)


def test_an_actions_name_is_no_formula_in_the_trace(cli, tmp_path):
    env = register("Named", type("Named", (Cue,), {"action_names": ("=1+1", "@SUM(A1)")}))
    assert cli("eval", "random", "--env", env, "--episodes", 9, "--trace", "t.csv")[0] == 0
    with (tmp_path / "t.csv").open(newline="") as file:
        assert {row["action_name"] for row in csv.DictReader(file)} == {"'=1+1", "'@SUM(A1)"}

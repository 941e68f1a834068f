"""An agent file says which runs made its weights."""

import json
import shutil

import mario_a3c
from tests.conftest import ROOT


def test_lineage_follows_the_weights_through_loads_and_resumes(cli, tmp_path):
    quick = ("--preset", "debug", "--validate-every", 0, "--run-dir", "run")
    quick += ("--curiosity", "episodic")
    shutil.unpack_archive(ROOT / "tests/fixtures/format-3/run.zip", "donor")
    donor = "donor/run"
    assert cli("train", "--load", donor, "--reward", "none", *quick, "--steps", 20)[0] == 0
    assert cli("train", "--run-dir", "run", "--steps", 40)[0] == 0
    described = json.loads(cli("info", "run", "--json")[1])
    assert [(run["reward"], run["steps"]) for run in described["lineage"]] == [
        ("game", 100),
        ("none", 40),
    ]
    assert described["caption"] == "140 steps on pixels, reward: game, then none"
    assert described["spaces"]["action_names"][4] == "right+A+B"
    assert "past unknown" in cli("info", ROOT / "tests/fixtures/format-1")[1]
    assert mario_a3c.report("run", "page.html").read_text().startswith("<!doctype")

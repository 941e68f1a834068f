"""`benchmarks/publish.py` measures what is missing, and goes on where it was stopped."""

import subprocess

import harness
import publish
import pytest

from mario_a3c.benchmark import results
from mario_a3c.benchmark.tasks import FULL, QUICK
from mario_a3c.settings.groups.curiosity import BUILT_IN

PIECE = """
import pathlib, sys
folder = pathlib.Path(__file__).parent
if (folder / f"fail-{sys.argv[1]}").exists():
    sys.exit(1)
with (folder / "pieces.json").open("a") as results:
    results.write(sys.argv[1])
"""


def test_a_file_that_is_half_filled_is_measured_on_and_a_whole_one_is_not(tmp_path, monkeypatch):
    scripts = tmp_path / "benchmarks"
    scripts.mkdir()
    (scripts / "piece.py").write_text(PIECE)
    monkeypatch.setattr(harness, "RESULTS", scripts)
    monkeypatch.setattr(publish, "ROOT", tmp_path)
    monkeypatch.setattr(publish, "UNFINISHED", tmp_path / "unfinished")
    monkeypatch.setattr(publish, "MEASUREMENTS", {"pieces": ["piece.py a", "piece.py b"]})

    (scripts / "fail-b").touch()
    with pytest.raises(subprocess.CalledProcessError):
        publish.measure_what_is_missing()
    assert (scripts / "pieces.json").read_text() == "a"

    (scripts / "fail-b").unlink()
    for _ in range(2):
        publish.measure_what_is_missing()
        assert (scripts / "pieces.json").read_text() == "aab"


def test_only_the_bonuses_with_no_shipped_result_are_measured(tmp_path, monkeypatch):
    monkeypatch.setattr(results, "SHIPPED", tmp_path)
    for name in BUILT_IN:
        results.shipped_path(name, QUICK).touch()
        results.shipped_path(name, FULL).touch()
    results.shipped_path("rnd", QUICK).unlink()
    results.shipped_path("icm", FULL).unlink()
    commands = []
    monkeypatch.setattr(publish, "run_script", commands.append)

    publish.measure_missing_bonuses()
    assert commands == ["bonuses.py --quick rnd", "bonuses.py icm"]

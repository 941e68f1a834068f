"""`benchmarks/publish.py` measures what is missing, and goes on where it was stopped."""

import subprocess

import harness
import publish
import pytest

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

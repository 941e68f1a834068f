"""Fixtures and small tools for all tests. Each test runs in an empty folder, with no display."""

import gc
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import harness
import pytest
from hypothesis import settings

import mario_a3c
from mario_a3c.cli import main
from mario_a3c.settings.config import Config
from mario_a3c.storage.run_directory import RunDirectory

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

gc.set_threshold(100_000)  # tracing makes objects by the million

ROOT = Path(__file__).parent.parent
COMMAND = harness.COMMAND
PLAIN = ("--no-lstm", "--curiosity", "none")  # which takes seconds less to trace

needs_nes_py = pytest.mark.skipif(sys.version_info < (3, 13), reason="nes-py 9 needs Python 3.13")


def wait_until(condition, seconds=90):
    """Return the first true value of `condition()`, or fail after so many seconds."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def rows(path):
    """Return the lines of a .jsonl file, or none if it is missing."""
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def newest(run):
    """Return a run's last checkpoint."""
    return RunDirectory(run).newest()


def files_in(folder):
    """Return each file's bytes by path, to show that nothing has changed."""
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session", autouse=True)
def scratch_cache(tmp_path_factory):
    """The product notes in its cache which files it wrote. Keep the tests' out of the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cli(capsys):
    """Run a command in this process, and return its status, output and errors."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def spawn():
    """Start the real program, and make sure that it is gone after the test."""
    processes = []

    def start(*arguments, program=COMMAND):
        command = [*program, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen(command, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture(scope="session")
def debug_run(tmp_path_factory):
    """A finished run on the real game. Tests that change it must copy it first."""
    config = Config(preset="debug", lstm=True, optimizer="muon", curiosity="icm", boredom=0)
    return mario_a3c.train(config, run_dir=tmp_path_factory.mktemp("debug") / "run", quiet=True)


@pytest.fixture
def run_copy(debug_run, tmp_path):
    return Path(shutil.copytree(debug_run, tmp_path / "copy"))


@pytest.fixture
def display(monkeypatch):
    """A virtual X display, in which real windows open."""
    if not all(map(shutil.which, ("Xvfb", "xdotool", "xwd"))) and not os.environ.get("CI"):
        pytest.skip("needs Xvfb, xdotool and xwd")
    with harness.virtual_display() as name:
        monkeypatch.setenv("DISPLAY", name)
        yield name

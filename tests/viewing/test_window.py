"""The real program in a real window, driven by real key presses."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pygame
import pytest

from mario_a3c import Config, trace, train
from mario_a3c.viewing import canvas
from mario_a3c.viewing.screen import Screen
from tests.conftest import PLAIN, rows, wait_until

CASTLE = Path(__file__).parent.parent / "fixtures/mazes/4-4.route"


class RemoteWindow:
    def __init__(self, process):
        self._pid = str(process.pid)
        self.id = wait_until(self.find)
        self._xdotool("windowfocus", self.id)

    def find(self):
        return self._xdotool("search", "--onlyvisible", "--pid", self._pid)

    def _xdotool(self, *arguments):
        return subprocess.run(
            ["xdotool", *arguments], capture_output=True, text=True
        ).stdout.strip()

    def press(self, key, until_title=None):
        self._xdotool("mousemove", "--window", self.id, "20", "20", "key", key)
        if until_title:
            wait_until(lambda: self._xdotool("getwindowname", self.id) == until_title, 20)

    def hold(self, key):
        self._xdotool("mousemove", "--window", self.id, "20", "20", "keydown", key)

    def resize(self, width, height):
        self._xdotool("windowsize", self.id, str(width), str(height))

    def size(self):
        self.id = self.find() or self.id
        return self._xdotool("getwindowgeometry", self.id).rpartition(" ")[2]

    def picture(self):
        dump = subprocess.run(["xwd", "-silent", "-id", self.id], capture_output=True, check=True)
        return dump.stdout[-864 * 540 * 4 :]

    def is_still(self):
        time.sleep(0.3)
        before = self.picture()
        time.sleep(0.5)
        return before == self.picture()


def test_play_answers_its_keys(display, spawn, debug_run):
    process = spawn("play", debug_run)
    window = RemoteWindow(process)
    wait_until(lambda: not window.is_still())
    window.press("space", "mario-a3c - 1x - paused")
    assert window.is_still()
    paused = window.picture()
    window.press("Right")
    wait_until(lambda: window.picture() != paused, 20)
    assert window.is_still()
    stepped = window.picture()
    for key in ("Right", "Left"):
        before = window.picture()
        window.press(key)
        wait_until(lambda: window.picture() != before, 20)  # noqa: B023
    wait_until(lambda: window.picture() == stepped, 20)
    overlays = [stepped]
    for _ in range(2):
        window.press("s")
        wait_until(lambda: window.picture() not in overlays and window.is_still(), 20)
        overlays.append(window.picture())
    window.press("s")
    wait_until(lambda: window.picture() == stepped, 20)
    window.press("m")
    wait_until(lambda: window.picture() != stepped, 20)  # the key now offers the sound
    window.press("Tab", "mario-a3c - 1x - you - paused")
    window.press("Tab", "mario-a3c - 1x - paused")
    window.press("Up", "mario-a3c - 2x - paused")
    window.press("space", "mario-a3c - 2x")
    wait_until(lambda: not window.is_still())
    window.press("Down", "mario-a3c - 1x")
    window.press("q")
    _, errors = process.communicate(timeout=20)
    assert process.returncode == 0 and errors == ""


def test_a_person_races_in_a_window_of_any_size_and_keeps_the_route(display, spawn):
    if not shutil.which("openbox") and not os.environ.get("CI"):
        pytest.skip("full screen needs a window manager")
    spawn(program=["openbox"])
    flags = "random --race --env 1-3 --episodes 1 --save-route mine.route"
    process = spawn("play", *flags.split())
    window = RemoteWindow(process)
    assert window.size() == "864x562" and window.is_still()
    window.resize(1000, 700)
    wait_until(lambda: window.size() == "1000x700" and window.is_still(), 20)
    for size in ("1024x768", "1000x700"):
        window.press("f")
        wait_until(lambda: window.size() == size, 20)  # noqa: B023
    window.hold("Right")
    output, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (0, "") and "died" in output
    steps = trace("mine.route")
    assert {step["action_name"] for step in steps[2:]} == {"right"}
    assert f"got to {max(step['x'] for step in steps):.0f}, and the ghost got to" in output


@pytest.fixture
def closed_at_once(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(pygame.event, "get", lambda: [pygame.event.Event(pygame.QUIT)])


def test_leaving_a_race_at_once_keeps_the_saved_route(cli, closed_at_once):
    shutil.copy(CASTLE, "mine.route")
    status, output, _ = cli("play", CASTLE, "--race", "--save-route", "mine.route")
    assert status == 0 and "No episode beat" in output
    assert Path("mine.route").read_bytes() == CASTLE.read_bytes()


@pytest.mark.parametrize("name", ["mine.route", "link.route"])
def test_the_route_that_is_being_played_is_never_saved_over(name, cli, closed_at_once):
    shutil.copy(CASTLE, "mine.route")
    os.link("mine.route", "link.route")
    status, _, errors = cli("play", "mine.route", "--race", "--save-route", name)
    assert status == 2 and "also an input" in errors
    assert Path("mine.route").read_bytes() == CASTLE.read_bytes()


@pytest.mark.parametrize(
    "flags",
    [
        ["--human", "--greedy"],
        ["--human", "--sticky-frames", "0.5"],
        ["random", "--race", "--noops", "9"],
        [CASTLE, "--greedy"],
        [CASTLE, "--noops", "9"],
    ],
)
def test_an_option_that_would_do_nothing_is_refused_by_name(flags, cli, closed_at_once):
    status, _, errors = cli("play", *flags)
    last_flag = [word for word in map(str, flags) if word.startswith("--")][-1]
    assert status == 2 and last_flag in errors


def test_the_training_window_outlives_a_game_that_uses_pygame_and_training_outlives_it(
    display, spawn, tmp_path
):
    flags = "--env CartPole-v1 --steps 1M --video --validate-every 200 --run-dir run"
    process = spawn("train", "--render", "--preset", "debug", *PLAIN, *flags.split())
    window = RemoteWindow(process)
    log = tmp_path / "run/metrics.jsonl"
    wait_until(lambda: len(list(tmp_path.glob("run/videos/step-*.mp4"))) > 1)
    window.press("space", "mario-a3c - 1x - paused")
    paused = window.picture()
    wait_until(lambda: window.picture() != paused)  # the curve goes on
    window.press("Escape")
    wait_until(lambda: not window.find())
    reports = len(rows(log))
    wait_until(lambda: len(rows(log)) > reports + 1)
    process.send_signal(signal.SIGTERM)
    output, _ = process.communicate(timeout=30)
    assert process.returncode == 143 and "training goes on" in output


def test_the_training_window_shows_marios_stage_the_curve_and_random_play(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    shown = []
    monkeypatch.setattr(
        Screen, "show", lambda _, picture, title: shown.append(picture[540:].copy())
    )
    monkeypatch.setattr(Screen, "size", (1280, 678))

    def count(colour, part):
        return (shown[-1][part] == colour).all(-1).sum() if shown else 0

    def goes_on(row):
        return not (
            count(canvas.BAD, np.s_[36:72, :512]) and count(canvas.GOOD, np.s_[37:100, 572:852])
        )

    config = Config(preset="debug", steps=20_000, lstm=False, curiosity="none", validate_every=0)
    train(config, render=True, quiet=True, callback=goes_on)
    assert not goes_on(None) and count(canvas.MUTED, np.s_[37:100, 572:852]) > 100

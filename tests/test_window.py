"""The real program in a real window, driven by real key presses."""

import os
import shutil
import signal
import subprocess
import time

import pytest
from conftest import PLAIN, rows, wait_until

from mario_a3c import trace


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
        return dump.stdout[-832 * 480 * 4 :]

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
    assert window.size() == "832x504" and window.is_still()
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
    assert f"you got to {max(step['x'] for step in steps):.0f}, it got to" in output


def test_the_training_window_outlives_the_videos_of_a_game_that_also_uses_pygame(
    display, spawn, tmp_path
):
    flags = "--env CartPole-v1 --steps 1M --video --validate-every 200 --run-dir run"
    process = spawn("train", "--render", "--preset", "debug", *PLAIN, *flags.split())
    window = RemoteWindow(process)
    wait_until(lambda: len(list(tmp_path.glob("run/videos/step-*.mp4"))) > 1)
    wait_until(lambda: not window.is_still())
    window.press("space", "mario-a3c - 1x - paused")


def test_closing_the_training_window_leaves_training_running(display, spawn, tmp_path):
    log = tmp_path / "run/metrics.jsonl"
    flags = ("--preset", "debug", "--steps", "1M", "--run-dir", "run", *PLAIN)
    process = spawn("train", "--render", *flags)
    window = RemoteWindow(process)
    wait_until(lambda: not window.is_still())
    window.press("Escape")
    wait_until(lambda: not window.find())
    reports = len(rows(log))
    wait_until(lambda: len(rows(log)) > reports + 1)
    process.send_signal(signal.SIGTERM)
    output, _ = process.communicate(timeout=30)
    assert process.returncode == 143 and "training goes on" in output

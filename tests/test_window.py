"""The real program in a real window, driven by real key presses."""

import signal
import subprocess
import time

from conftest import rows, wait_until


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
    window.press("Up", "mario-a3c - 2x - paused")
    window.press("space", "mario-a3c - 2x")
    wait_until(lambda: not window.is_still())
    window.press("Down", "mario-a3c - 1x")
    window.press("q")
    _, errors = process.communicate(timeout=20)
    assert process.returncode == 0 and errors == ""


def test_the_training_window_outlives_the_videos_of_a_game_that_also_uses_pygame(
    display, spawn, tmp_path
):
    flags = "--env CartPole-v1 --steps 1M --video --validate-every 200 --run-dir run"
    process = spawn("train", "--render", "--preset", "debug", *flags.split())
    window = RemoteWindow(process)
    wait_until(lambda: len(list(tmp_path.glob("run/videos/step-*.mp4"))) > 1)
    wait_until(lambda: not window.is_still())
    window.press("space", "mario-a3c - 1x - paused")


def test_closing_the_training_window_leaves_training_running(display, spawn, tmp_path):
    log = tmp_path / "run/metrics.jsonl"
    process = spawn("train", "--render", "--preset", "debug", "--steps", "1M", "--run-dir", "run")
    window = RemoteWindow(process)
    wait_until(lambda: not window.is_still())
    window.press("Escape")
    wait_until(lambda: not window.find())
    reports = len(rows(log))
    wait_until(lambda: len(rows(log)) > reports + 1)
    process.send_signal(signal.SIGTERM)
    output, _ = process.communicate(timeout=30)
    assert process.returncode == 143 and "training goes on" in output

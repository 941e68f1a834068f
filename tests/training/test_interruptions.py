"""Faults from outside the program: kills, signals, sleep, a full disk and a second trainer."""

import dataclasses
import json
import shutil
import signal
import subprocess
import sys
import time

import kill_resume
import psutil
import pytest

from mario_a3c.reports import trails
from mario_a3c.storage.agent_file import read_checkpoint
from mario_a3c.storage.config_file import write_config
from mario_a3c.storage.run_directory import RunDirectory
from tests.conftest import COMMAND, PLAIN, ROOT, newest, rows, wait_until
from tests.toys import Cue, register, toy_config

ENDLESS = ("train", "--preset", "debug", "--steps", "1e9", *PLAIN)


pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and mounts")


def test_kill_9_loses_at_most_an_interval(tmp_path, monkeypatch):
    monkeypatch.setattr(kill_resume, "_FLAGS", " ".join([kill_resume._FLAGS, *PLAIN]))
    run = RunDirectory(tmp_path / "run")
    moments = [("saving", 2.0), ("start-up", 1.5), ("training", 1.7)]
    first, second, third = (kill_resume.kill_once(run, *moment)["step"] for moment in moments)
    assert 0 < first <= second < third


@pytest.mark.parametrize(
    ("number", "line", "delay"),
    [
        (signal.SIGINT, "Starting", 0.2),
        (signal.SIGTERM, "Starting", 0.2),
        (signal.SIGINT, "Building", 1.0),
    ],
)
def test_a_signal_during_start_up_exits_without_noise(number, line, delay, spawn):
    process = spawn(*ENDLESS, "--run-dir", "run")
    while line not in process.stdout.readline():
        assert process.poll() is None
    time.sleep(delay)
    process.send_signal(number)
    _, errors = process.communicate(timeout=10)
    assert process.returncode == 128 + number and errors == ""


def test_a_live_run_is_guarded_readable_and_outlasts_sleep_until_sigint(
    spawn, cli, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path))
    run = tmp_path / "my run é"
    typed = "~/my run é"
    process = spawn(*ENDLESS, "--run-dir", typed, "--hang-seconds", 3, "--checkpoint-seconds", 0.5)
    wait_until(lambda: rows(run / "metrics.jsonl"))
    status, _, errors = cli("train", "--run-dir", typed)
    assert status == 2 and "another trainer" in errors
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    short = ("--env", "1-3", "--episodes", 1)
    assert cli("eval", typed, *short)[0] == cli("play", typed, *short)[0] == 0
    monkeypatch.setattr(trails, "EPISODES", 2)
    assert cli("report", typed, "-o", "~/página 1.html")[0] == 0
    assert "my run é" in (tmp_path / "página 1.html").read_text(encoding="utf-8")

    process.send_signal(signal.SIGSTOP)  # to the program, the same as a closed lid
    time.sleep(4)
    asleep_at = len(rows(run / "metrics.jsonl"))
    process.send_signal(signal.SIGCONT)
    wait_until(lambda: len(rows(run / "metrics.jsonl")) > asleep_at + 1)

    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal.SIGINT)
    output, errors = process.communicate(timeout=10)
    assert process.returncode == 130 and "hung" not in errors and "Traceback" not in errors
    assert not any(child.is_running() for child in children)
    assert "steps/s" in output and "\x1b" not in output
    assert output.splitlines()[-1].endswith(f"mario-a3c play '{run}'")
    last = rows(run / "metrics.jsonl")[-1]
    assert newest(run).step == last["step"] > 0 and last["replaced_workers"] == 0


@pytest.fixture
def stuck_trainer(spawn, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))  # where the program finds the toys
    write_config(tmp_path / "toy.toml", toy_config(register("Stuck", Cue), steps=10**9, lstm=False))
    program = [sys.executable, ROOT / "tests/training/stuck_program.py"]
    process = spawn("train", "--config", "toy.toml", "--run-dir", "run", program=program)
    wait_until(lambda: rows(tmp_path / "run/metrics.jsonl"))
    (tmp_path / "stick").touch()
    wait_until((tmp_path / "stuck").exists)
    return process


def test_sigterm_saves_in_time_even_past_a_stuck_worker(stuck_trainer, tmp_path):
    stuck_trainer.terminate()
    _, errors = stuck_trainer.communicate(timeout=10)
    assert stuck_trainer.returncode == 143 and errors == ""
    assert newest(tmp_path / "run").step == rows(tmp_path / "run/metrics.jsonl")[-1]["step"] > 0


def test_a_second_ctrl_c_exits_at_once(stuck_trainer):
    stuck_trainer.send_signal(signal.SIGINT)
    time.sleep(0.5)
    assert stuck_trainer.poll() is None
    stuck_trainer.send_signal(signal.SIGINT)
    assert stuck_trainer.communicate(timeout=2.5)[1] == "" and stuck_trainer.returncode == 130


@pytest.fixture
def on_small_disk(tmp_path):
    """Run a command with `disk` as a real file system of this size, then copy that to `left`."""
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("needs user namespaces")
    (tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=$0 none disk && "$@"; status=$?; cp -r disk left; exit $status'

    def run(size, *arguments):
        command = ["unshare", "-rm", "sh", "-c", script, size, *COMMAND, *arguments]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert result.returncode == 1 and result.stderr.count("\n") == 1, result.stderr
        assert "the disk is full" in result.stderr
        return tmp_path / "left"

    return run


def test_a_full_disk_stops_training_and_leaves_whole_files(on_small_disk):
    flags = ("--run-dir", "disk/run", "--checkpoint-seconds", "0.2", "--keep-checkpoints", "99")
    run = on_small_disk("4M", *ENDLESS, *flags) / "run"
    steps = [read_checkpoint(path).step for path in (run / "checkpoints").iterdir()]
    assert len(steps) > 1 and max(steps) > 0
    assert all(map(json.loads, (run / "metrics.jsonl").read_text().splitlines()))


def test_a_full_disk_leaves_no_half_video(on_small_disk):
    left = on_small_disk("64k", "record", "random", "--env", "1-3", "-o", "disk/mario.mp4")
    assert list(left.iterdir()) == []


def test_sigterm_leaves_no_half_video(spawn, tmp_path):
    process = spawn("record", "random", "--episodes", 1000, "-o", "films/mario.mp4")
    wait_until(lambda: list(tmp_path.glob("films/.mario*")))
    process.terminate()
    assert process.communicate(timeout=10)[1] == "" and process.returncode == 143
    assert list((tmp_path / "films").iterdir()) == []


@pytest.mark.parametrize("damage", ["cut", "flipped"])
def test_a_damaged_newest_checkpoint_falls_back_and_the_logs_do_not_repeat(damage, run_copy, cli):
    *earlier, run = (saved := newest(run_copy)).lineage
    lineage = (*earlier, dataclasses.replace(run, steps=440))
    RunDirectory(run_copy).save(dataclasses.replace(saved, lineage=lineage))
    path = run_copy / "checkpoints/step-000000000440.safetensors"
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data[:-9] if damage == "cut" else data)
    with (run_copy / "metrics.jsonl").open("a") as log:
        log.write('{"step": 440, "seconds": 9}\n{"step": 4')
    status, output, errors = cli(
        "train", "--run-dir", run_copy, "--steps", 420, "--validate-every", 0
    )
    assert status == 0 and "from step 400" in output and "damaged" in errors
    steps = [row["step"] for row in rows(run_copy / "metrics.jsonl")]
    assert steps == sorted(set(steps)) and steps[-1] == 420

"""What people type, what strangers' files say, and what else is on the machine."""

import dataclasses
import errno
import functools
import json
import os
import pathlib
import shlex
import shutil
import signal
import subprocess
import sys
import time

import av
import keras
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c import Config, evaluate, parts, terminal, train
from mario_a3c.storage import atomic
from mario_a3c.storage.agent_file import read_checkpoint, write_checkpoint
from mario_a3c.storage.config_file import read_settings
from mario_a3c.storage.library import find_checkpoint
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.training.hints import next_commands
from mario_a3c.training.supervisor import Supervisor
from mario_a3c.viewing import recording
from tests.conftest import ROOT, newest, rows, wait_until
from tests.toys import Cue, register, toy_config

TINY = ["--preset", "debug", "--env", "CartPole-v1", "--curiosity", "none", "--no-lstm"]


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("minutes", "5m", 5),
        ("minutes", "5M", 5),
        ("minutes", "1.5 hours", 90),
        ("minutes", "90s", 1.5),
        ("minutes", "1k", 1000),
        ("checkpoint_seconds", "2min", 120),
        ("steps", "5m", 5_000_000),
        ("steps", "1,500,000", 1_500_000),
        ("steps", "1.250M", 1_250_000),
        ("gamma", "1.000", 1),
        ("dense_layers", "64 8", "64,8"),
        ("conv_layers", "16 x 4 x 2  32x3x2, 8x3x1", "16x4x2,32x3x2,8x3x1"),
    ],
)
def test_a_typed_value_is_read_as_meant(name, typed, meant):
    assert getattr(Config(**{name: typed}), name) == meant


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        *[("steps", "500.000"), ("steps", "1.500.000"), ("steps", "1,5M"), ("minutes", "1,5")],
        *[("minutes", "1h30"), ("minutes", "5ms"), ("reward_scale", "1m"), ("env", " ")],
        *[("dense_layers", "1 024"), ("env", "a\x1b[2J:CartPole-v1")],
    ],
)
def test_an_ambiguous_value_is_refused(name, typed):
    with pytest.raises(ValueError, match=name):
        Config(**{name: typed})


@pytest.mark.parametrize(
    ("text", "cause"), [("steps = 500.000", "thousands"), ("a" + ".a" * 9000 + "=1", "too long")]
)
def test_a_config_file_is_held_to_the_same(text, cause, tmp_path):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(ValueError, match=cause):
        read_settings(tmp_path / "mine.toml")


@pytest.mark.parametrize(
    "command",
    [
        *("train --run-dir", "train --config", "train --load", "eval", "eval random --env"),
        *("eval random --trace", "info", "record -o", "report -o a.html", "explore -o"),
    ],
)
def test_an_unset_shell_variable_is_refused(command, cli, tmp_path):
    status, _, errors = cli(*command.split(), "")
    assert status == 2 and "empty" in errors and not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["random", "-x", "~", "a b'c$(d)", "x.route", "1-1"])
def test_a_suggested_command_means_its_run(name, cli, tmp_path):
    shutil.copytree(ROOT / "tests/fixtures/release-0.1/continuous", tmp_path / name)
    hint = next_commands(pathlib.Path(name), Config(), None, stopped=False)[0]
    status, output, _ = cli(*shlex.split(hint.partition("mario-a3c")[2]), "--episodes", 1)
    assert status == 0 and "Pendulum" in output


@pytest.mark.parametrize(
    ("word", "on_windows"),
    [(r"runs\001-1-1", r"runs\001-1-1"), ("my run & more", '"my run & more"')],
)
def test_windows_gets_its_own_quotes(word, on_windows, monkeypatch):
    monkeypatch.setattr(terminal.commands, "sys", type("sys", (), {"platform": "win32"}))
    assert terminal.quoted(word) == on_windows


def test_a_hint_names_a_module_only_if_the_user_did():
    parts.named_modules.discard("json")
    run = pathlib.Path("run"), Config(env="json:CartPole-v1", wrapper="json:loads"), None, True
    assert "json" not in "".join(next_commands(*run))
    parts.import_module("json")
    assert all("--env json:CartPole-v1 --wrapper json:loads" in h for h in next_commands(*run))


def test_a_files_control_characters_never_reach_the_terminal(cli, tmp_path):
    agent = find_checkpoint("1-1")
    escape = "\x1b]0;x\x07\x9b\u202e"
    run = dataclasses.replace(agent.lineage[0], reward=escape, env=escape, teachers=(escape,))
    spaces = dataclasses.replace(agent.spaces, action_names=(escape,) * 7)
    gift = dataclasses.replace(agent, lineage=(run,), spaces=spaces)
    write_checkpoint(tmp_path / "gift.safetensors", gift)
    status, output, _ = cli("info", "gift.safetensors")
    assert status == 0 and r"\x1b]0" in output and output.replace("\n", "").isprintable()
    assert cli("eval", "random", "--env", "a.route", "--trace", escape)[2][:-1].isprintable()


@given(st.text())
def test_printable_text_has_no_controls_and_is_then_left_alone(text):
    clean = terminal.printable(text)
    assert terminal.printable(clean) == clean and all(ord(letter) >= 32 for letter in clean)


def test_the_users_keras_settings_change_nothing_and_are_kept():
    expected = evaluate("1-1", env="1-3", episodes=1)
    try:
        keras.config.set_floatx("float16")
        keras.config.set_image_data_format("channels_first")
        keras.config.set_dtype_policy("mixed_bfloat16")
        assert evaluate("1-1", env="1-3", episodes=1) == expected
        run = train(toy_config(register("Cue", Cue), steps=48, curiosity="icm"), quiet=True)
        assert newest(run).part("policy")["conv1/kernel"].dtype == np.float32
        assert keras.config.floatx() == "float16"
        assert keras.config.dtype_policy().name == "mixed_bfloat16"
    finally:
        keras.config.set_floatx("float32")
        keras.config.set_image_data_format("channels_last")
        keras.config.set_dtype_policy("float32")


def test_the_users_backend_and_own_wrappers_module_are_left_alone(tmp_path):
    (tmp_path / "wrappers.py").write_text("MINE = True")
    program = (
        "import os, wrappers, mario_a3c; mario_a3c.evaluate('1-1', env='1-3', episodes=1); "
        "assert wrappers.MINE and os.environ['KERAS_BACKEND'] == 'jax'"
    )
    environment = os.environ | {"KERAS_BACKEND": "jax"}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGHUP")
def test_training_outlasts_its_reader_and_saves_when_the_terminal_closes(spawn, tmp_path):
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    process = spawn("train", *TINY, "--minutes", "5m", "--run-dir", "run")
    signal.signal(signal.SIGHUP, inherited)
    process.stdout.readline()
    process.stdout.close()
    wait_until(lambda: rows(tmp_path / "run/metrics.jsonl"))
    for _ in range(2):  # the shell sends one, and then the system
        process.send_signal(signal.SIGHUP)
        time.sleep(0.01)
    assert process.wait(20) == 129 and "Error" not in process.stderr.read()
    assert newest(tmp_path / "run").step == rows(tmp_path / "run/metrics.jsonl")[-1]["step"] > 0


@pytest.mark.parametrize("loss", ["damaged", "never written"])
def test_a_resume_takes_best_if_that_is_the_newest_whole_file(loss, run_copy):
    last = run_copy / "checkpoints/step-000000000400.safetensors"
    last.write_bytes(b"cut") if loss == "damaged" else last.unlink()
    assert newest(run_copy).step == 400


@pytest.mark.parametrize("failing", ["checkpoints", "config.toml", "ages"])
def test_the_same_command_trains_the_same_after_a_failed_start(failing, cli, monkeypatch, tmp_path):
    def replace_unless_full(partial, path):
        if failing in path.parts:
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(partial, path)

    replace = pathlib.Path.replace
    monkeypatch.setattr(Supervisor, "run", lambda *_: None)
    command = ("train", "--preset", "debug", "--load", "1-1", "--curiosity", "none", "--run-dir")
    with monkeypatch.context() as full_disk:
        full_disk.setattr(pathlib.Path, "replace", replace_unless_full)
        assert cli(*command, "run")[0] == 1
    assert cli(*command, "run")[0] == 0

    agent = find_checkpoint("1-1")
    start = newest(tmp_path / "run")
    assert start.config.steps == read_settings(tmp_path / "run/config.toml")["steps"] == 400
    assert start.lineage[:-1] == agent.lineage
    np.testing.assert_equal(start.part("policy"), agent.part("policy"))
    assert len(list((tmp_path / "run/ages").iterdir())) == 1


def test_a_trainer_clears_only_its_own_leftovers(run_copy):
    own = run_copy / "checkpoints/.step-000000000400.safetensors.1.partial"
    own.touch()
    recording = atomic.replacing(run_copy / "videos/mine.mp4")
    with recording as partial:
        partial.write_text("film")
        with RunDirectory(run_copy).claimed():
            assert not own.exists()
    assert (run_copy / "videos/mine.mp4").read_text() == "film"


@pytest.mark.parametrize("denials", [2, 10**6])
def test_training_outlasts_a_reader_that_holds_its_checkpoints(denials, monkeypatch, capsys):
    """This is what Windows does. scripts/check-wine does it for real."""
    left = iter(range(denials))
    replace = pathlib.Path.replace
    unlink = pathlib.Path.unlink

    def deny(path):
        if path.suffix == ".safetensors" and path.exists() and next(left, None) is not None:
            raise PermissionError(13, "Access is denied")

    config = toy_config(register("Cue", Cue), steps=48, validate_every=10**6, lstm=False)
    run = RunDirectory(train(dataclasses.replace(config, keep_checkpoints=2), quiet=True))
    write_checkpoint(run.best, dataclasses.replace(read_checkpoint(run.best), score=[-1]))
    monkeypatch.setattr(atomic, "_PAUSES", (0, 0))
    monkeypatch.setattr(pathlib.Path, "replace", lambda old, new: deny(new) or replace(old, new))
    monkeypatch.setattr(pathlib.Path, "unlink", lambda p, **k: deny(p) or unlink(p, **k))
    train(Config(steps=96), run_dir=run.path, quiet=True)
    best = run.best if denials == 2 else run.checkpoints / "best-96.safetensors"
    assert read_checkpoint(best).step == run.newest().step == 96
    assert ("best-96" in capsys.readouterr().err) == (denials > 2)


def test_a_report_says_when_the_config_no_longer_fits(cli, tmp_path):
    run = shutil.copytree(ROOT / "tests/fixtures/release-0.1/continuous", tmp_path / "run")
    config = run / "config.toml"
    config.write_text(config.read_text().replace("Pendulum-v1", "1-1"))
    status, _, errors = cli("report", "run", "-o", "page.html")
    assert status == 0 and "does not fit" in errors
    assert "--env Pendulum-v1" in (tmp_path / "page.html").read_text()


def test_make_demo_films_a_clear_where_there_is_no_display(cli, tmp_path, monkeypatch):
    plan = subprocess.check_output(["make", "-n", "-C", ROOT, "demo", "ARGS="], text=True)
    (line,) = (line for line in plan.splitlines() if "mario_a3c play" in line)
    words = subprocess.check_output(
        f"printf '%s\\n' {line.partition('mario_a3c ')[2]}", shell=True, text=True
    )
    monkeypatch.setattr(recording, "record", functools.partial(recording.record, speed=16))
    status, output, _ = cli(*words.splitlines())
    assert status == 0 and "cleared" in output and f"Wrote {tmp_path / 'demo.mp4'}" in output
    with av.open(tmp_path / "demo.mp4") as video:
        assert video.duration > 15e6 / 16


def test_the_examples_in_the_docs_film_a_clear(cli):
    text = (ROOT / "docs/usage.md").read_text()
    lines = [line for line in text.splitlines() if line.startswith("mario-a3c record 1-1")]
    assert lines
    for line in lines:
        _, _, *words = shlex.split(line, comments=True)
        del words[words.index("-o") : words.index("-o") + 2]
        words = [word for word in words if word != "--no-panel"]
        assert json.loads(cli("eval", *words, "--episodes", 1, "--json")[1])["flag_rate"] == 1

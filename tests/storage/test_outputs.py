"""The rule for what a command may replace, and what it leaves behind when it cannot finish."""

import os
import shutil
import stat
import subprocess
import sys

import pytest

from mario_a3c.errors import InputError
from mario_a3c.storage.atomic import WriteError, write_whole
from mario_a3c.storage.outputs import check_output, keep_receipts_in, output_file, write_output

needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and file modes")

TRACE = ("eval", "random", "--env", "CartPole-v1", "--episodes", 1, "--trace")


def test_our_own_file_is_replaced_until_a_person_adds_to_it(tmp_path):
    path = tmp_path / "new/scores.csv"
    write_output(path, b"first")
    write_output(path, b"second")
    assert list(path.parent.iterdir()) == [path]
    path.write_bytes(b"second, and my notes")
    with pytest.raises(InputError, match="not ours"):
        write_output(path, b"third")
    assert path.read_bytes() == b"second, and my notes"


def test_a_strangers_file_stays_unless_the_caller_has_read_it(tmp_path):
    path = tmp_path / "thesis.html"
    path.write_text("mine")
    with pytest.raises(InputError, match="not ours"):
        check_output(path)
    write_output(path, b"mine, and more", may_replace=lambda old: old.read_text() == "mine")
    assert path.read_bytes() == b"mine, and more"


def test_an_empty_file_is_replaced(tmp_path):
    path = tmp_path / "empty.mp4"
    path.touch()
    write_output(path, b"video")
    assert path.read_bytes() == b"video"


@needs_posix
def test_an_input_is_refused_under_any_name_though_we_wrote_it(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    path = tmp_path / "agent.safetensors"
    write_output(path, b"weights")
    check_output(path, [None, "1-1", object(), "\0"])
    os.symlink(path, "soft")
    os.link(path, "hard")
    for name in (path, "./agent.safetensors", "~/agent.safetensors", "soft", "hard"):
        with pytest.raises(InputError, match="also an input"):
            check_output(path, [name])


@pytest.mark.parametrize("name", ["agent.safetensors", "best.route", "film.mp4", "curves.csv"])
def test_a_trace_replaces_no_other_kind_of_file_of_ours(name, cli, tmp_path):
    write_output(tmp_path / name, b"ours")
    status, _, errors = cli(*TRACE, name)
    assert status == 2 and "another kind" in errors
    assert (tmp_path / name).read_bytes() == b"ours"


def test_only_a_trace_replaces_a_trace(cli, tmp_path):
    assert cli(*TRACE, "steps.csv")[0] == 0
    assert cli(*TRACE, "steps.csv")[0] == 0
    with pytest.raises(InputError, match="another kind"):
        write_output(tmp_path / "steps.csv", b"curves")


def link_to_empty_file(path):
    path.with_name("real").touch()
    path.symlink_to("real")


def hard_link(path):
    path.with_name("real").touch()
    path.hardlink_to(path.with_name("real"))


def link_to_nothing(path):
    path.symlink_to("missing")


def pipe(path):
    os.mkfifo(path)


def protected_file(path):
    write_output(path, b"ours")
    path.chmod(0o444)


@needs_posix
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (link_to_empty_file, "a link"),
        (link_to_nothing, "a link"),
        (hard_link, "a hard link"),
        (pipe, "a pipe"),
        (protected_file, "write-protected"),
    ],
)
def test_only_a_plain_writable_file_is_replaced(make, cause, tmp_path):
    path = tmp_path / "out.route"
    make(path)
    before = path.lstat()
    with pytest.raises(InputError, match=cause):
        write_output(path, b"new", may_replace=lambda old: True)
    assert path.lstat().st_ino == before.st_ino and path.lstat().st_size == before.st_size


@needs_posix
@pytest.mark.parametrize("make", [link_to_empty_file, pipe, protected_file])
def test_a_runs_own_files_follow_that_rule_too(make, tmp_path):
    path = tmp_path / "config.toml"
    make(path)
    before = path.lstat()
    with pytest.raises(WriteError, match=r"cannot replace .*config\.toml"):
        write_whole(path, b"new")
    assert path.lstat().st_ino == before.st_ino and not list(tmp_path.glob(".*.partial"))


@needs_posix
def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "scores.csv"
    write_output(path, b"first")
    path.chmod(0o600)
    write_output(path, b"second")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    path = tmp_path / "report.html"
    with pytest.raises(InputError, match="not ours"), output_file(path) as partial:
        partial.write_text("ours")
        path.write_text("mine")
    assert path.read_text() == "mine" and list(tmp_path.iterdir()) == [path]


def test_a_partial_file_is_removed_once_its_writer_has_been_killed(tmp_path):
    program = """
import pathlib
from mario_a3c.storage.outputs import output_file

with output_file(pathlib.Path("film.mp4")) as partial:
    partial.write_text("half")
    print(flush=True)
    input()
"""
    (tmp_path / ".notes.partial").write_text("mine")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as writer:
        writer.stdout.readline()
        write_output(tmp_path / "first.csv", b"scores")
        (partial,) = tmp_path.glob(".film.mp4.*")
        assert partial.read_text() == "half"
        writer.kill()
    write_output(tmp_path / "second.csv", b"scores")
    assert set(os.listdir(tmp_path)) == {".notes.partial", "first.csv", "second.csv"}


def test_a_folder_with_its_own_receipts_can_be_moved(tmp_path):
    keep_receipts_in(tmp_path / "here")
    write_output(tmp_path / "here/scores.csv", b"first")
    shutil.move("here", "there")
    path = tmp_path / "there/scores.csv"
    write_output(path, b"second")
    assert path.read_bytes() == b"second"

"""The rule for what a command may replace."""

import os
import shutil

import pytest

from mario_a3c.errors import InputError
from mario_a3c.storage.outputs import check_output, keep_receipts_in, output_file, write_output


def test_our_own_file_is_replaced_until_a_person_adds_to_it(tmp_path):
    path = tmp_path / "new/scores.csv"
    write_output(path, b"first")
    write_output(path, b"second")
    assert list(path.parent.iterdir()) == [path]
    path.write_bytes(b"second, and my notes")
    with pytest.raises(InputError, match="not ours"):
        write_output(path, b"third")
    assert path.read_bytes() == b"second, and my notes"


def test_a_strangers_file_stays_but_an_empty_one_does_not(tmp_path):
    (path := tmp_path / "thesis.html").write_text("mine")
    with pytest.raises(InputError, match="not ours"):
        check_output(path)
    write_output(path, b"mine, and more", may_replace=lambda old: old.read_text() == "mine")
    (empty := tmp_path / "empty.mp4").touch()
    write_output(empty, b"video")
    assert empty.read_bytes() == b"video"


def test_an_input_is_refused_under_any_name_though_we_wrote_it(tmp_path):
    write_output(path := tmp_path / "agent.safetensors", b"weights")
    os.link(path, "alias")
    check_output(path, [None, "1-1", object(), "\0"])
    for name in (path, "./agent.safetensors", "alias"):
        with pytest.raises(InputError, match="also an input"):
            check_output(path, [name])


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    path = tmp_path / "report.html"
    with pytest.raises(InputError, match="not ours"), output_file(path) as partial:
        partial.write_text("ours")
        path.write_text("mine")
    assert path.read_text() == "mine" and list(tmp_path.iterdir()) == [path]


def test_a_folder_with_its_own_receipts_can_be_moved(tmp_path):
    keep_receipts_in(tmp_path / "here")
    write_output(tmp_path / "here/scores.csv", b"first")
    shutil.move("here", "there")
    write_output(path := tmp_path / "there/scores.csv", b"second")
    assert path.read_bytes() == b"second"

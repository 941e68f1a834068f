import contextlib
import dataclasses
import json
import shlex
import shutil

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c import export
from mario_a3c.reports.anonymous import part_name
from mario_a3c.storage.agent_file import read_checkpoint, write_checkpoint
from mario_a3c.storage.library import find_checkpoint
from tests.conftest import ROOT, files_in

SMALL_RUN = ROOT / "tests/fixtures/release-0.1/feed-forward"


class Unchanged(gym.Wrapper):
    pass


def commands(card):
    return [shlex.split(line)[1:] for line in card.read_text().splitlines() if line[:1] == " "]


def test_an_export_is_slim_plays_alike_and_its_card_repeats_its_score(debug_run, cli, tmp_path):
    flags = ("--env", "1-3", "--episodes", 2, "--sticky-frames", 0)
    assert cli("export", debug_run, "-o", "out/my_<b>.safetensors", *flags)[0] == 0
    gift, card = tmp_path / "out/my_<b>.safetensors", tmp_path / "out/my_<b>.md"
    assert gift.stat().st_size < (debug_run / "checkpoints/best.safetensors").stat().st_size / 2.5
    text = card.read_text()
    assert "# my\\_\\<b\\>" in text and "steps on pixels" in text and "sticky frames of 0." in text
    with contextlib.chdir("out"):
        score = json.loads(cli(*commands(card)[0], "--json")[1])
    assert score["sticky_frames"] == 0 and text.count("| random policy |") == 1
    assert f"| this agent | 0% (0% to 66%) | {score['mean_distance']:,.0f}" in text


def test_a_cards_command_trains_with_the_settings_that_its_agent_had(cli, tmp_path):
    """These equal the general defaults, but not those of this algorithm and game."""
    flags = "--algo option-critic --curiosity none --env FourRooms-v0 --hidden-size 256"
    flags += " --rollout 10 --steps 20 --threads 1 --envs-per-thread 2 --validate-every 0"
    assert cli("train", *flags.split(), "--run-dir", "run")[0] == 0
    training = commands(export("run", "mine.safetensors", episodes=1))[1]
    assert cli(*training, "--run-dir", "again")[0] == 0
    assert (tmp_path / "again/config.toml").read_text() == (
        tmp_path / "run/config.toml"
    ).read_text()


@pytest.mark.parametrize(
    "teacher", ["/home/secret/tutor/", r"C:\Users\secret\tutor", "secret/tutor"]
)
def test_an_export_holds_no_path_and_no_part_that_its_run_lacked(teacher, tmp_path):
    agent = find_checkpoint(SMALL_RUN)
    config = dataclasses.replace(agent.config, teacher=teacher)
    student = dataclasses.replace(agent, config=config, lineage=agent.lineage * 2)
    (tmp_path / "secret").mkdir()
    write_checkpoint(source := tmp_path / "secret/student.safetensors", student)
    card = export(source, gift := tmp_path / "gift.safetensors", episodes=1, wrapper=Unchanged)
    assert b"secret" not in card.read_bytes() + gift.read_bytes()
    assert read_checkpoint(gift).config == dataclasses.replace(config, teacher="tutor")
    scoring, training = commands(card)
    assert "test_export:Unchanged" in scoring and "training did not have" in card.read_text()
    assert "--wrapper" not in training and "--load" in training


def test_a_card_names_a_drawn_stage_by_its_file_alone(cli, tmp_path):
    (tmp_path / "secret").mkdir()
    stage = shutil.copy(ROOT / "examples/stages/gauntlet.txt", tmp_path / "secret")
    card = export(SMALL_RUN, "gift.safetensors", env=str(stage), episodes=1)
    assert "secret" not in card.read_text() and "gauntlet.txt" in commands(card)[0]


def test_an_onnx_file_has_no_card(cli, tmp_path):
    assert cli("export", SMALL_RUN, "-o", "a.onnx")[:2] == (0, "Wrote a.onnx\n")
    status, _, errors = cli("export", SMALL_RUN, "-o", "b.onnx", "--episodes", 5)
    assert status == 2 and "no card" in errors and list(files_in(tmp_path)) == [tmp_path / "a.onnx"]


@given(st.text(), st.sampled_from("/\\"))
def test_a_parts_arguments_lose_their_folders(folder, slash):
    path = f"{folder}{slash}secret{slash}moves.npy"
    name = part_name(f"mine:Replay(mode='a', path={path!r}, k=2)")
    assert name.replace('"', "'") == "mine:Replay(mode='a', path='moves.npy', k=2)"


@pytest.mark.parametrize(
    ("command", "edited"),
    [
        (f"export {SMALL_RUN} --episodes 1 -o a.safetensors", "a.md"),
        (f"export {SMALL_RUN} --episodes 1 -o a.safetensors", "a.safetensors"),
        (f"report {SMALL_RUN} --csv a.csv", "a.csv"),
    ],
    ids=["card", "agent", "curves"],
)
def test_only_our_own_unchanged_files_are_replaced(command, edited, cli, tmp_path):
    assert cli(*command.split())[0] == cli(*command.split())[0] == 0
    with (tmp_path / edited).open("a") as file:
        file.write("My notes")
    before = files_in(tmp_path)
    status, _, errors = cli(*command.split())
    assert status == 2 and edited in errors and files_in(tmp_path) == before


@pytest.mark.parametrize("name", ["report.html", "figure.png", "scores.csv"])
def test_compare_refuses_a_persons_file_before_it_trains(name, cli, tmp_path):
    (tmp_path / name).write_text("My thesis")
    status, _, errors = cli("compare", "--preset", "debug", "--seeds", 0, "-o", ".")
    assert status == 2 and name in errors and files_in(tmp_path) == {tmp_path / name: b"My thesis"}

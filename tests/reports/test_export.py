import contextlib
import dataclasses
import json
import os
import shlex
import shutil
from pathlib import Path

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c import export
from mario_a3c.errors import InputError
from mario_a3c.games.families import find_game
from mario_a3c.reports.anonymous import env_for_command, part_name
from mario_a3c.storage.agent_file import read_checkpoint, write_checkpoint
from mario_a3c.storage.atomic import WriteError
from mario_a3c.storage.library import find_checkpoint
from tests.conftest import ROOT, files_in

SMALL_RUN = ROOT / "tests/fixtures/release-0.1/feed-forward"


class Unchanged(gym.Wrapper):
    pass


def commands(card):
    """Return the arguments of the card's two commands: to score, and to train."""
    lines = card.read_text().splitlines()
    return [shlex.split(line)[1:] for line in lines if line.startswith("    mario-a3c")]


def write_stages(*names):
    for length, name in enumerate(names, start=6):
        path = Path(name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"--M{'-' * length}F\n{'X' * 16}\n")


def test_an_export_is_slim_plays_alike_and_its_card_repeats_its_score(debug_run, cli, tmp_path):
    flags = ("--env", "1-3", "--episodes", 2, "--sticky-frames", 0)
    assert cli("export", debug_run, "-o", "out/my_<b>.safetensors", *flags)[0] == 0
    gift = tmp_path / "out/my_<b>.safetensors"
    card = gift.with_suffix(".md")
    assert gift.stat().st_size < (debug_run / "checkpoints/best.safetensors").stat().st_size / 2.5
    text = card.read_text()
    assert "# my\\_\\<b\\>" in text and "steps on pixels" in text and "sticky frames of 0." in text
    with contextlib.chdir("out"):
        score = json.loads(cli(*commands(card)[0], "--json")[1])
    assert score["sticky_frames"] == 0 and text.count("| random policy |") == 1
    assert f"| this agent | 0% (0% to 84%) | {score['mean_distance']:,.0f}" in text


def test_a_cards_command_trains_with_the_settings_that_its_agent_had(cli):
    """These equal the general defaults, but not those of this algorithm and game."""
    flags = "--algo option-critic --curiosity none --env FourRooms-v0 --hidden-size 256"
    flags += " --rollout 10 --steps 20 --threads 1 --envs-per-thread 2 --validate-every 0"
    assert cli("train", *flags.split(), "--run-dir", "run")[0] == 0
    training = commands(export("run", "mine.safetensors", episodes=1))[1]
    assert cli(*training, "--run-dir", "again")[0] == 0
    assert Path("again/config.toml").read_text() == Path("run/config.toml").read_text()


@pytest.mark.parametrize(
    "teacher", ["/home/secret/tutor/", r"C:\Users\secret\tutor", "secret/tutor"]
)
def test_an_export_holds_no_path_and_no_part_that_its_run_lacked(teacher, tmp_path):
    agent = find_checkpoint(SMALL_RUN)
    config = dataclasses.replace(agent.config, teacher=teacher)
    student = dataclasses.replace(agent, config=config, lineage=agent.lineage * 2)
    (tmp_path / "secret").mkdir()
    source = tmp_path / "secret/student.safetensors"
    write_checkpoint(source, student)
    gift = tmp_path / "gift.safetensors"
    card = export(source, gift, episodes=1, wrapper=Unchanged)
    assert b"secret" not in card.read_bytes() + gift.read_bytes()
    assert read_checkpoint(gift).config == dataclasses.replace(config, teacher="tutor")
    scoring, training = commands(card)
    assert f"{__name__}:Unchanged" in scoring
    assert "training did not have" in card.read_text()
    assert "--wrapper" not in training and "--load" in training


def test_a_card_names_a_drawn_stage_by_its_file_alone(cli, tmp_path):
    (tmp_path / "secret").mkdir()
    stage = shutil.copy(ROOT / "examples/stages/gauntlet.txt", tmp_path / "secret")
    card = export(SMALL_RUN, "gift.safetensors", env=str(stage), episodes=1)
    assert "secret" not in card.read_text() and "gauntlet.txt" in commands(card)[0]


@pytest.mark.parametrize("is_typed", [True, False])
@pytest.mark.parametrize("name", ["my stage.txt", "1-1.txt", "a_b.txt", "LOUD.TXT", "-low.txt"])
def test_a_command_names_a_stages_file_as_it_is_called(name, is_typed, tmp_path):
    write_stages(name)
    typed = str(tmp_path / name)
    env = find_game(typed).id
    named = env_for_command(env, typed if is_typed else None)
    assert named.removeprefix("./") == name and not named.startswith("-")
    assert find_game(named).id == env


@pytest.mark.parametrize("typed", ["one/", "one", "./", "1-2,one/hill.txt,two/hill.txt"])
def test_a_command_names_a_folder_or_a_list_of_stages(typed):
    write_stages("one/hill.txt", "two/hill.txt", "here.txt")
    env = find_game(typed).id
    assert env_for_command(env, typed) == typed


def test_a_full_disk_leaves_the_old_agent_with_its_old_card(tmp_path):
    resource = pytest.importorskip("resource")
    export(SMALL_RUN, "gift.safetensors", episodes=1)
    before = files_in(tmp_path)
    usual_limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    room_for_a_card_only = 4096
    resource.setrlimit(resource.RLIMIT_FSIZE, (room_for_a_card_only, usual_limits[1]))
    try:
        with pytest.raises(WriteError, match=r"gift\.safetensors"):
            export(SMALL_RUN, "gift.safetensors", episodes=1, seed=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual_limits)
    assert files_in(tmp_path) == before


def test_an_export_never_replaces_the_agent_of_the_run_that_it_reads():
    best = Path("run/checkpoints/best.safetensors")
    export(SMALL_RUN, best, episodes=1)
    with pytest.raises(InputError, match="also an input"):
        export("run", os.path.abspath(best), episodes=1)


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

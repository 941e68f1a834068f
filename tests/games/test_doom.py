import contextlib
import importlib.util
import subprocess
import sys

import av
import numpy as np
import psutil
import pytest

from mario_a3c import Config, evaluate, make_env, record, train
from mario_a3c.games.families import find_game
from tests.conftest import wait_until

pytest.importorskip("vizdoom")


def dooms(parent=None):
    return [child for child in psutil.Process(parent).children() if child.name() == "vizdoom"]


@pytest.mark.parametrize(("maze", "start"), [("sparse", (240, -176)), ("very-sparse", (544, -672))])
def test_a_sparse_maze_starts_in_one_place_and_times_out_unpaid(maze, start, tmp_path):
    with make_env(f"doom-{maze}") as env:
        first, place = env.reset(seed=0)
        second, _ = env.reset(seed=1)
        assert (place["x"], place["y"]) == start and first.shape == (42, 42, 4) and first.std() > 5
        assert np.abs(first.astype(int) - second).mean() < 1
        outcomes = [env.step(0)[1:4] for _ in range(525)]
    assert set(outcomes[:-1]) == {(0, False, False)} and outcomes[-1] == (0, False, True)
    assert not dooms() and not list(tmp_path.iterdir())


def test_doom_needs_no_folder_to_write_in(tmp_path, capfd):
    (tmp_path / "gone").mkdir()
    with contextlib.chdir(tmp_path / "gone"):
        (tmp_path / "gone").rmdir()  # which, unlike a lack of rights, stops root too
        with make_env("doom-sparse") as env:
            assert env.reset(seed=0)[0].std() > 5
    assert capfd.readouterr() == ("", "")


def test_the_goal_pays_1_and_ends_the_episode():
    with make_env("doom-dense") as env:
        assert len({env.reset(seed=seed)[1]["x"] for seed in range(5)}) > 2
        env.unwrapped._engine.send_game_command("warp 1040 -352")
        outcome = (0, False, False)
        while not any(outcome):
            outcome = env.step(3)[1:4]
    assert outcome == (1, True, False)


def test_the_games_of_a_training_batch_fall_out_of_step():
    config = Config(preset="doom", frame_skip=50)
    ends = []
    with contextlib.closing(find_game(config.env).training_batch(config, 2)) as games:
        for slot in range(2):
            games.reset(slot, 0)
        for step in range(1, 64):
            for slot in np.flatnonzero(games.step(np.zeros(2, int), np.arange(2)).truncated):
                ends.append((step, slot))
                games.reset(slot)
    assert ends == [(21, 1), (42, 0), (63, 1)]


def test_the_shipped_agent_finds_the_goal_and_random_play_does_not():
    assert evaluate(env="doom-sparse", episodes=5)["mean_return"] >= 0.8
    assert evaluate("random", env="doom-sparse", episodes=2)["mean_return"] == 0


def test_the_preset_trains_and_its_agent_is_filmed():
    small = {"steps": 32, "threads": 1, "envs_per_thread": 2, "rollout": 8, "validate_every": 0}
    small |= {"frame_skip": 15, "conv_layers": "8x6x6"}
    (episode,) = record(
        train(Config(preset="doom", **small), quiet=True), "doom.mp4", speed=16, panel=False
    )
    with av.open("doom.mp4") as video:
        pictures = [frame.to_ndarray(format="gray") for frame in video.decode()]
    assert episode["length"] == 140 and len(pictures) == pytest.approx(2100 / 16, abs=2)
    assert np.abs(pictures[0].astype(int) - pictures[-1]).mean() > 1
    wait_until(lambda: not dooms(), seconds=5)


def test_no_doom_outlives_a_killed_program():
    program = "import mario_a3c; env = mario_a3c.make_env('doom-dense'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as process:
        process.stdout.readline()
        (doom,) = dooms(process.pid)
        process.kill()
    wait_until(lambda: not doom.is_running() or doom.status() == psutil.STATUS_ZOMBIE, seconds=10)


def test_without_the_extra_one_line_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    status, _, errors = cli("train", "--preset", "doom")
    assert status == 2 and errors.count("\n") == 1 and ".[doom]" in errors

"""Where training episodes start, and whole games of many lives."""

import json
from collections import Counter

import numpy as np
import pytest

from mario_a3c import Config, evaluate, record
from mario_a3c.games.families import find_game
from mario_a3c.mario.lives import WholeGames
from mario_a3c.mario.rules import ram
from mario_a3c.mario.stages.levels import rom_path
from mario_a3c.nes import power_on
from tests.conftest import needs_nes_py

SLOT = np.array([0])
RUN_RIGHT = 3


def play_out(games, choose):
    while not np.any(games.step(np.array([choose()]), SLOT)[1:]):
        pass


@pytest.mark.parametrize("emulator", ["builtin", pytest.param("nes-py", marks=needs_nes_py)])
def test_varied_starts_are_big_or_small_and_some_are_at_the_games_own_midway_point(emulator):
    config = Config.plain(env="1-1", varied_starts=True, noops=0, emulator=emulator)
    games = find_game(config.env).training_batch(config, 1)
    seen = set()
    clocks = set()
    for episode in range(80):
        games.reset(0, seed=None if episode else 0)
        clocks.add(games.ram(0)[ram.FRAME_COUNTER])
        games.step(np.array([0]), SLOT)
        info = games.info(0)
        assert (games.episode(0) is None) == (info["x"] != 40 or info["power_up"] > 0)
        seen.add((info["x"], info["power_up"]))
    assert {x for x, _ in seen} == {40, 5 * 256 + 40} and {size for _, size in seen} == {0, 1, 2}
    assert len(clocks) > 50


@pytest.mark.parametrize(("env", "lines"), [("1-1", range(20, 41)), ("generated-3", range(1, 3))])
def test_a_real_stages_frames_end_anywhere_on_the_picture_as_in_a_long_game(env, lines):
    config = Config.plain(env=env, varied_starts=True, noops=0)
    games = find_game(env).training_batch(config, 1)
    ends = []
    console = power_on("builtin", rom_path(False))
    for episode in range(60):
        games.reset(0, seed=None if episode else 0)
        games.step(np.array([0]), SLOT)
        console.restore(games.save_state(0).snapshot)
        ends.append(int(console.machine["line"]))
    assert len(set(ends)) in lines and sum(line < 3 for line in ends) >= 20


@pytest.mark.parametrize(("others", "share"), [("1-1,1-2,generated,", 1 / 3), ("", 1)])
def test_many_drawn_stages_are_one_group_in_training_and_its_log(others, share, tmp_path):
    for number in range(100):
        (tmp_path / f"pit-{number}.txt").write_text("M--------F\nXXX---XXXX")
    config = Config.plain(env=f"{others}{tmp_path}", noops=0)
    game = find_game(config.env)
    names = []
    games = game.training_batch(config, 1)
    for episode in range(240):
        games.reset(0, seed=None if episode else 0)
        names.append(games.info(0)["stage"])
    logged = Counter(game.stage_of({"stage": name}) for name in names)
    assert logged.keys() == {"drawn", *others.split(",")} - {""}
    assert logged["drawn"] / 240 == pytest.approx(share, abs=0.08)
    assert len({name for name in names if name.startswith("pit")}) > 40


def test_a_whole_game_lasts_for_its_lives_even_past_the_games_own_three(cli):
    flags = ("--env", "SuperMarioBros-v0", "--lives", 5, "--episodes", 2)
    summary = json.loads(cli("eval", "random", *flags, "--json")[1])
    lost = {"stages_cleared": 0, "deaths": 5, "finished": False, "stage": "1-1", "warped": False}
    assert summary["games"] == [lost, lost] and summary["flag_rate"] == 0


def test_a_cleared_stage_is_counted_and_is_not_a_finished_game_and_the_film_agrees():
    asked = {"env": "SuperMarioBros-v0", "lives": 2, "episodes": 1}
    summary = evaluate("1-1", **asked)
    (played,) = summary["games"]
    assert (played["stages_cleared"], played["stage"], summary["flag_rate"]) == (1, "1-2", 0)
    (filmed,) = record("1-1", "game.mp4", panel=False, speed=16, **asked)
    assert filmed["ending"] == "ran out of lives (stages cleared: 1, deaths: 2)"


def test_the_last_axe_finishes_the_game_and_a_skipped_stage_is_a_warp():
    games = WholeGames(find_game("SuperMarioBros-v0").batch(Config.plain(noops=0), 1), lives=200)
    games.reset(0, seed=0)
    memory = games.ram(0)
    memory[ram.WORLD] = 7
    memory[ram.STAGE] = 3
    memory[ram.AREA] = 3
    play_out(games, lambda: RUN_RIGHT)  # into the first enemy, and the next life is in 8-4
    assert games.episode(0) is None
    games.reset(0)
    memory[ram.MODE] = ram.CASTLE_WON
    memory[ram.MODE_TASK] = 0
    play_out(games, lambda: 0)
    expected = {"finished": True, "deaths": 1, "stages_cleared": 1, "warped": True, "stage": "8-4"}
    assert games.episode(0).items() >= expected.items()

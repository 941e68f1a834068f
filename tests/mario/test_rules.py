"""Mario's rules, on the real game. RAM is written only to get quickly to the place in question."""

import numpy as np
import pilot
import pytest

from mario_a3c import Config, make_env
from mario_a3c.errors import InputError
from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.rules import ram
from mario_a3c.mario.stages.levels import STAGES, Level, parse_level

RIGHT = 0x80
DOWN = 0x20
CLOCK = slice(0x7F8, 0x7FB)


def started(*level):
    env = MarioEnv(Level(False, *level), "builtin")
    env.reset(seed=0)
    return env


def play(env, presses):
    """Return each frame's reward and info, and how the last frame ended."""
    rewards = []
    infos = []
    for buttons in presses:
        _, reward, terminated, truncated, info = env.step(buttons)
        rewards.append(reward)
        infos.append(info)
        if terminated or truncated:
            break
    return np.array(rewards), infos, terminated, truncated


def way(env, arrived):
    """Presses that get there, less those during cutscenes, which the environment passes."""
    presses = pilot.find_way(env.nes, arrived, seed=0, most_frames=600_000)
    start = env.nes.snapshot()
    kept = []
    for buttons in presses:
        if ram.in_control(env.nes.ram):
            kept.append(buttons)
        env.nes.advance(buttons)
    assert arrived(env.nes.ram)
    env.nes.restore(start)
    return kept


@pytest.mark.parametrize(
    ("name", "level"),
    [
        ("1-1", Level(False, 1, 1)),
        ("SuperMarioBros-8-4-v0", Level(False, 8, 4)),
        ("ppaquette/SuperMarioBros-1-2-v0", Level(False, 1, 2)),
        ("SuperMarioBros2-1-v0", Level(False, 2, 1)),
        ("SuperMarioBros2-1-1-v0", Level(True, 1, 1)),
        ("SuperMarioBros-v0", Level()),
        ("SuperMarioBros2-v0", Level(True)),
        ("SuperMarioBros3-v0", None),
        ("CartPole-v1", None),
    ],
)
def test_ids(name, level):
    assert parse_level(name) == level
    assert level is None or parse_level(level.id) == level


@pytest.mark.parametrize(
    "name", ["9-1", "0-0", "1-5", "SuperMarioBros-1-1-v3", "SuperMarioBros2-5-1-v0"]
)
def test_ids_of_no_stage_are_refused(name):
    with pytest.raises(InputError):
        parse_level(name)


def test_every_stage_starts_in_control_and_looks_like_itself():
    for level in STAGES:
        env = started(level.world, level.stage)
        _, infos, terminated, _ = play(env, [0] * 20)
        assert infos[-1]["stage"] == level.short_id and not terminated
        is_castle = env.nes.ram[ram.AREA_TYPE] == 3
        assert is_castle == (level.stage == 4)


def test_a_death_terminates_and_costs():
    rewards, infos, terminated, truncated = play(started(1, 1), [RIGHT] * 600)
    assert terminated and not truncated and infos[-1]["dead"] and not infos[-1]["flag"]
    assert rewards.sum() == pytest.approx(
        (infos[-1]["distance"] - 40) / 40 - len(rewards) / 400 - 1
    )


def test_a_pit_is_a_death():
    _, infos, terminated, _ = play(env := started(1, 3), [RIGHT] * 600)
    assert terminated and infos[-1]["dead"] and ram.player_y(env.nes.ram) > 240


def test_the_clock_running_out_is_a_time_out_and_no_death():
    env = started(1, 1)
    env.nes.ram[CLOCK] = bytes([0, 0, 2])
    rewards, infos, terminated, truncated = play(env, [0] * 200)
    assert truncated and not terminated and not infos[-1]["dead"] and rewards.min() > -0.1


def test_the_flag_ends_a_stage_on_any_skipped_frame():
    env = started(1, 1)
    presses = way(env, ram.at_goal)
    for frames_early in range(1, 4):
        env.reset(seed=0)
        play(env, presses[:-frames_early])
        _, reward, terminated, _, info = env.hold(presses[-1], 8)
        assert terminated and info["flag"] and 2 < reward < 2.5
        assert 3150 < info["distance"] < 3170


def test_the_axe_clears_a_castle():
    env = started(1, 4)
    _, infos, terminated, _ = play(env, way(env, ram.at_goal))
    assert terminated and infos[-1]["flag"] and not infos[-1]["dead"]


def test_pipes_pay_nothing_for_the_jump_in_x():
    env = started(1, 2)
    rewards, infos, terminated, _ = play(env, way(env, ram.at_goal))
    assert np.abs(np.diff([info["x"] for info in infos])).max() > 100
    assert terminated and infos[-1]["flag"] and rewards[:-1].max() < 0.2


def test_a_lap_of_a_maze_pays_nothing():
    env = started(4, 4)
    memory = env.nes.ram

    def about_to_loop(memory):
        return ram.player_x(memory) > 1000 and memory[0x745] != 0

    presses = way(env, about_to_loop)
    play(env, presses)
    furthest = env.referee.distance
    presses = way(env, lambda memory: 300 < ram.player_x(memory) < furthest - 300)
    rewards, infos, _, _ = play(env, presses)
    lap = int(np.argmin(np.diff([info["x"] for info in infos]))) + 1
    assert ram.player_x(memory) > infos[lap]["x"] + 50 and rewards[lap:].max() < 0


def test_the_whole_game_goes_on_through_the_flag_and_takes_the_next_life():
    frames = []
    env = MarioEnv(Level(), "builtin", on_frame=lambda *_: frames.append(None))
    env.reset(seed=0)
    presses = way(env, ram.at_goal)
    rewards, infos, terminated, _ = play(env, presses)
    assert not terminated and infos[-1]["stage"] == "1-2" and infos[-1]["flag"]
    assert (rewards > 1).sum() == 1
    assert len(frames) > len(presses) + 300  # the cutscene reaches a recorder

    rewards, infos, terminated, _ = play(env, [RIGHT] * 2000)
    assert terminated and infos[-1]["distance"] > 3250 and rewards.max() > 0
    for _ in range(2):
        assert env.reset()[1]["stage"] == "1-2"
        rewards, _, terminated, _ = play(env, [RIGHT] * 2000)
        assert terminated and rewards.max() > 0  # progress counts afresh
    assert env.reset()[1]["stage"] == "1-1"


def test_a_warp_to_another_stage_counts_as_a_clear():
    env = started(1, 1)
    env.nes.ram[ram.WORLD] = 3
    env.nes.ram[ram.MODE_TASK] = 0  # what a warp pipe does
    rewards, infos, terminated, _ = play(env, [0])
    assert terminated and infos[-1]["flag"] and rewards[0] > 1.9


def test_falling_from_the_clouds_is_no_death():
    memory = memoryview(bytearray(started(1, 1).nes.ram))
    memory[ram.PLAYER_SCREEN_ROW] = 2
    assert ram.is_dying(memory)
    memory[ram.IN_CLOUDS] = 1
    assert not ram.is_dying(memory)


@pytest.mark.parametrize(("reward", "cut"), [("game", True), ("flag", False), ("none", False)])
def test_only_game_reward_cuts_a_stall_or_pays_for_progress(reward, cut):
    env = make_env(Config.plain(reward=reward, stall_steps=10))
    env.reset(seed=0)
    paid = sum(env.step(1)[1] for _ in range(10))
    assert (paid != 0) == cut
    assert any(env.step(0)[3] for _ in range(30)) == cut


def test_flag_reward_pays_once_at_the_flag():
    env = make_env(Config.plain(reward="flag", noops=0))
    env.reset(seed=0)
    play(env.unwrapped, way(env.unwrapped, ram.at_goal)[:-2])
    assert env.step(1)[1:3] == (1.0, True)


def test_the_agent_cannot_see_the_clock_or_the_score():
    env = make_env("1-1")
    env.reset(seed=0)
    screens, views = zip(*((env.render(), env.step(0)[0]) for _ in range(30)), strict=True)
    assert not np.array_equal(screens[5], screens[-1]) and np.array_equal(views[5], views[-1])


def test_a_game_whose_clock_has_stopped_still_runs_out_of_time():
    env = started(1, 1)
    env.nes.ram[0x776] = 1  # paused
    _, infos, terminated, truncated = play(env, [0] * 30_000)
    assert truncated and not terminated and len(infos) == 20_000 and infos[-1]["time"] > 390

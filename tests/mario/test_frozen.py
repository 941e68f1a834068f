"""Whatever the game does, only that episode ends, in the compiled batch and in `MarioEnv` alike."""

import numpy as np
import pytest

from mario_a3c.games.families import find_game
from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.pictures.panorama import MarioMap
from mario_a3c.mario.rules import ram
from mario_a3c.mario.stages import booting
from mario_a3c.mario.stages.levels import Level, parse_levels
from mario_a3c.settings.groups.mario import MarioSettings

from .test_batch import assert_alike, both, step_alike

WHOLE_GAME = "SuperMarioBros-v0"
SLOT = np.array([0])
RIGHT_BUTTON = 0x80
SCROLL_LOCK = 0x0723
PAUSED = 0x0776
JAM_OPCODE = 0x02
UNUSED_RAM = 0x0160


def jam(mario):
    """Crash the game as a glitch does: it runs into data, and meets an opcode that halts it."""
    mario.nes.ram[UNUSED_RAM] = JAM_OPCODE
    mario.nes.machine["pc"] = UNUSED_RAM


def stall_in_a_cutscene(mario):
    mario.nes.ram[ram.PLAYER_STATE] = 1  # climbing a vine
    mario.nes.ram[PAUSED] = 1


def fly_to_the_flag_at_the_screens_edge(mario):
    """Mario takes the flag with no room on the screen to walk off its block."""
    memory = mario.nes.ram
    pole_x = MarioMap(Level(False, *ram.stage(memory))).goal_x
    while ram.player_x(memory) < pole_x - 20:
        memory[ram.PLAYER_SCREEN_ROW] = 0
        memory[ram.PLAYER_Y] = 0x80
        memory[ram.FALL_SPEED] = 0
        memory[SCROLL_LOCK] = ram.camera_x(memory) >= pole_x - 244
        mario.nes.advance(RIGHT_BUTTON)
    memory[ram.PLAYER_SCREEN_ROW] = 1
    memory[ram.PLAYER_Y] = 0x40


def both_after(env_id, mishap, **settings):
    """Return the compiled batch and the wrapped one, each just after the mishap."""
    fast, slow = both(env_id, MarioSettings(stall_steps=0, **settings), 1)
    slow.reset(0, 0)
    mario = slow.envs[0].unwrapped
    mishap(mario)
    state = mario.save_state()
    for batch in (fast, slow):
        batch.reset(0, 0, {"state": state})
    return fast, slow


def play_out(fast, slow):
    for _ in range(20):
        if step_alike(fast, slow, np.array([1]), SLOT).size:
            return fast.info(0)
    pytest.fail("the episode did not end")


def next_episode(fast, slow):
    for batch in (fast, slow):
        batch.reset(0)
    assert_alike(fast, slow, SLOT)
    assert not step_alike(fast, slow, np.array([1]), SLOT).size
    return fast.info(0)


@pytest.mark.parametrize(
    ("env_id", "mishap", "observation"),
    [
        ("1-1", jam, "pixels"),
        ("1-1", jam, "closeup"),
        (WHOLE_GAME, jam, "tiles"),
        (WHOLE_GAME, stall_in_a_cutscene, "pixels"),
    ],
)
def test_a_freeze_is_neither_a_death_nor_a_clear(env_id, mishap, observation):
    fast, slow = both_after(env_id, mishap, observation=observation)
    end = play_out(fast, slow)
    assert not end["dead"] and not end["flag"]
    assert fast.save_state(0).referee.frozen
    assert next_episode(fast, slow)["stage"] == "1-1"


@pytest.mark.parametrize(
    ("env_id", "next_stage"), [("1-1", "1-1"), ("6-2", "6-2"), (WHOLE_GAME, "1-2")]
)
def test_a_flag_at_the_screens_edge_is_a_clear(env_id, next_stage):
    fast, slow = both_after(env_id, fly_to_the_flag_at_the_screens_edge)
    end = play_out(fast, slow)
    assert end["flag"] and not end["dead"]
    assert fast.save_state(0).referee.frozen == (env_id == WHOLE_GAME)
    assert next_episode(fast, slow)["stage"] == next_stage


def test_a_flag_without_the_slide_is_a_clear(tmp_path):
    stage = tmp_path / "coins.txt"
    stage.write_text("---------oooooooo-\n--M--------------F\nXXXXXXXXXXXXXXXXXX\n")
    games = find_game(str(stage)).batch(MarioSettings(), 1)
    generator = np.random.default_rng(0)
    endings = set()
    for seed in range(60):
        games.reset(0, seed)
        while not any(games.step(generator.integers(1, 5, 1), SLOT)[1:]):
            pass
        assert games.info(0)["flag"]
        endings.add(games.ram(0)[ram.PLAYER_STATE])
    assert endings == {ram.ON_FLAGPOLE, ram.WALKING_TO_CASTLE}


def test_a_game_that_jams_between_two_lives_goes_on_with_one_life_fewer():
    mario = MarioEnv(Level(), "builtin")
    mario.reset(seed=0)
    assert mario.play(RIGHT_BUTTON, 1000)[1] and mario.has_next_life
    jam(mario)
    mario.reset()
    assert mario.nes.ram[ram.SPARE_LIVES] == 1
    assert mario.play(RIGHT_BUTTON, 30)[0] > 0


def test_a_stage_that_jams_while_booting_ends_each_episode_at_once(tmp_path, monkeypatch):
    def boot_and_jam(nes):
        nes.machine["jammed"] = 1

    monkeypatch.setattr(booting, "_wait_for_control", boot_and_jam)
    stage = tmp_path / "jams-while-booting.txt"
    stage.write_text("M----F\nXXXXXX\n")
    fast, slow = both(str(stage), MarioSettings(), 1)
    for seed in range(2):
        for batch in (fast, slow):
            batch.reset(0, seed, {"wait": 5})
        assert step_alike(fast, slow, np.array([1]), SLOT).size
    assert MarioMap(*parse_levels(str(stage))).picture.shape == (208, 256, 3)


def test_a_jam_during_an_ending_ends_its_film():
    game = find_game("1-1")
    mario = MarioEnv(Level(False, 1, 1), "builtin")
    mario.reset(seed=0)
    mario.play(RIGHT_BUTTON, 1000)
    ending = game.tracker(mario).play_ending()
    next(ending)
    jam(mario)
    assert len(list(ending)) <= 1

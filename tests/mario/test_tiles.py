"""Tiles, against what the console draws and what the game does to Mario."""

import hashlib

import gymnasium as gym
import numpy as np
import pytest

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.games.families import find_game
from mario_a3c.mario.rules import ram
from mario_a3c.mario.views import tiles
from mario_a3c.settings.groups.mario import MarioSettings

SETTINGS = MarioSettings(observation="tiles", noops=0, stall_steps=0)
FEET = tiles.ROWS_ABOVE_FEET
BACK = tiles.COLUMNS_BEHIND
NO_COLLISIONS = 0x716
HURT_TIMER = 0x79E
FALL_SPEED = 0x9F


def started(stage):
    env = find_game(stage).make_env(SETTINGS)
    return env, env.reset(seed=0)[0]


def flight(stage):
    """Carry Mario through the stage, high up, unhurt and through walls."""
    env, _ = started(stage)
    memory = env.unwrapped.nes.ram
    ended = False
    while not ended:
        memory[NO_COLLISIONS] = 1
        memory[HURT_TIMER] = 2
        memory[ram.PLAYER_FOOTING] = 1
        memory[ram.PLAYER_Y] = 48
        memory[FALL_SPEED] = 0
        memory[ram.PLAYER_SPEED] = 24
        grid, _, terminated, truncated, _ = env.step(1)
        ended = terminated or truncated
        yield env.unwrapped.nes, grid


def sprite_cells(nes, patterns):
    """Return the cells of the middles of the sprites on the screen that have these patterns."""
    left = ram.player_x(nes.ram) // 8 - BACK
    top = (ram.player_y(nes.ram) + 32) // 8 - FEET
    for y, pattern, _, x in nes.machine["oam"].reshape(64, 4).tolist():
        row = (y + 4) // 8 - top
        column = (ram.camera_x(nes.ram) + x + 4) // 8 - left
        is_inside = 0 < row < tiles.ROWS - 1 and 0 < column < tiles.COLUMNS - 1
        if pattern in patterns and 32 < y < 224 and 8 < x < 240 and is_inside:
            yield row, column


@pytest.mark.parametrize(
    ("stage", "patterns", "plane", "value"),
    [
        pytest.param("1-1", range(0x70, 0x74), tiles.HAZARDS, tiles.STOMPABLE, id="goombas"),
        pytest.param("1-2", range(0xE5, 0xE7), tiles.HAZARDS, tiles.DEADLY, id="plants"),
        pytest.param("5-4", range(0x64, 0x66), tiles.HAZARDS, tiles.DEADLY, id="fire bars"),
        pytest.param("1-4", range(0xBE, 0xCA), tiles.HAZARDS, tiles.DEADLY, id="Bowser"),
        pytest.param("1-4", range(0x51, 0x54), tiles.HAZARDS, tiles.DEADLY, id="flames"),
        pytest.param("2-2", range(0xB2, 0xB8), tiles.HAZARDS, tiles.DEADLY, id="fish"),
        pytest.param("3-1", range(0x80, 0x84), tiles.HAZARDS, tiles.DEADLY, id="hammers"),
        pytest.param("1-3", [0x5B], tiles.TERRAIN, tiles.LIFT, id="lifts"),
        pytest.param("2-4", [0x5B], tiles.TERRAIN, tiles.LIFT, id="small lifts"),
    ],
)
def test_what_the_console_draws_is_in_the_grid(stage, patterns, plane, value):
    # The picture is two frames behind RAM, so a sprite may be in the next cell.
    near = [
        grid[row - 1 : row + 2, column - 1 : column + 2, plane].max()
        for nes, grid in flight(stage)
        for row, column in sprite_cells(nes, patterns)
    ]
    assert len(near) > 40 and np.mean(np.array(near) >= value / 2) > 0.95
    assert np.mean(np.array(near) == value) > 0.3


def test_whatever_kills_mario_was_beside_him():
    settings = MarioSettings(observation="tiles", stall_steps=20)
    batch = find_game("all,lost-levels").batch(settings, 16)
    slots = np.arange(16)
    generator = np.random.default_rng(0)
    deaths = 0
    for slot in range(16):
        batch.reset(slot, slot)
    while deaths < 100:
        _, terminated, truncated = batch.step(generator.integers(1, 5, 16), slots)
        for slot in slots[terminated | truncated]:
            if batch.info(slot)["dead"] and batch.info(slot)["y"] < 200:  # not a pit
                around = batch.observations[slot, FEET - 3 : FEET + 1, BACK - 1 : BACK + 4]
                assert around[..., tiles.HAZARDS].max() > tiles.RESTING_SHELL
                deaths += 1
            batch.reset(slot)


def test_the_start_shows_the_floor_the_screens_edge_and_no_mario():
    _, grid = started("1-1")
    expected = np.zeros(tiles.SHAPE[:2])
    expected[FEET : FEET + 4] = expected[:, 0] = tiles.SOLID
    assert np.array_equal(grid[..., tiles.TERRAIN], expected)
    assert not grid[..., [tiles.HAZARDS, tiles.EARLIER_HAZARDS]].any()


@pytest.mark.parametrize(
    ("stage", "kinds"),
    [
        ("2-1", {tiles.PIPE_MOUTH, tiles.SPRINGBOARD, tiles.GOAL}),
        ("1-4", {tiles.LIFT, tiles.GOAL}),
        ("2-2", {tiles.PIPE_MOUTH}),
    ],
)
def test_the_terrain_tells_apart_what_matters(stage, kinds):
    seen = set()
    for _, grid in flight(stage):
        seen |= set(np.unique(grid[..., tiles.TERRAIN]).tolist())
    assert seen == {tiles.EMPTY, tiles.SOLID, *kinds}


def test_earlier_hazards_keep_their_place_in_the_stage():
    env, before = started("3-2")
    column = 5
    compared = 0
    for _ in range(16):
        grid, *_, info = env.step(3)
        moved = info["x"] // 8 - column
        column = info["x"] // 8
        earlier = grid[:, : tiles.COLUMNS - moved, tiles.EARLIER_HAZARDS]
        assert np.array_equal(earlier, before[:, moved:, tiles.HAZARDS])
        compared = compared + bool(moved and earlier.any())
        before = grid
    assert compared > 3


def test_the_status_follows_a_running_jump_and_a_swim():
    env, grid = started("1-1")
    rows = {"run": 0, "fall": 6, "ground": 12, "swim": 14, "height": 18, "A": 24, "B": 26}

    def status(grid):
        assert (grid[..., tiles.STATUS] == grid[:, :1, tiles.STATUS]).all()
        return {name: int(grid[row, 0, tiles.STATUS]) for name, row in rows.items()}

    assert list(status(grid).values()) == [128, 128, 255, 0, 48, 0, 0]
    jump = [status(env.step(action)[0]) for action in [3] * 14 + [4] * 3][-1]
    assert jump["run"] == 248 and jump["fall"] < 64 and jump["height"] > 80
    assert (jump["ground"], jump["A"], jump["B"]) == (0, 255, 255)
    assert status(started("2-2")[0].step(0)[0])["swim"] == 255


def test_the_layout_that_saved_agents_depend_on_has_not_changed():
    digest = hashlib.sha256()
    for stage in ("2-1", "2-2", "6-4"):
        for _, grid in flight(stage):
            digest.update(grid.tobytes())
    assert digest.hexdigest()[:16] == "d2461c799447fd3a"


def test_tiles_are_planes_under_a_wrapper_too_and_take_no_noise():
    mario = find_game("1-1")
    wrapper = parts.read_part("wrapper", gym.Wrapper)
    plain = mario.spaces(SETTINGS)
    assert plain.planes and plain.shape == tiles.SHAPE and not mario.spaces(MarioSettings()).planes
    assert mario.spaces(MarioSettings(observation="tiles", wrapper=wrapper, frame_size=84)) == plain
    with pytest.raises(InputError, match="--noise needs --observation pixels"):
        mario.check(MarioSettings(observation="tiles", noise=0.4))

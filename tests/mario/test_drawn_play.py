"""Drawn stages in the real game."""

import copy
import json
import random
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from mario_a3c.games import drawings as drawn_stages
from mario_a3c.games.batch import EnvBatch
from mario_a3c.games.drawings import Drawing
from mario_a3c.games.families import find_game
from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.pictures.scenes import MarioTracker
from mario_a3c.mario.rules import ram
from mario_a3c.mario.search import explorer
from mario_a3c.mario.search.replay import wins
from mario_a3c.mario.stages.drawn import blocks, routine
from mario_a3c.mario.stages.drawn.grid import parse_grid
from mario_a3c.mario.stages.drawn.layout import lay_out
from mario_a3c.mario.stages.levels import Level, rom_path
from mario_a3c.nes.blocks import find_blocks
from mario_a3c.nes.cartridge import parse_cartridge
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.storage.route_file import read_route
from tests.conftest import ROOT, needs_nes_py

EXAMPLES = ROOT / "examples/stages"
RIGHT = 0x80
A = 0x01
B = 0x02
GOOMBA = 0x06
SPINY = 0x12
PLANT = 0x0D
BULLET = 0x33


def playing(text, emulator="builtin"):
    mario = MarioEnv(Level(drawing=Drawing("test", text)), emulator)
    mario.reset(seed=0)
    return mario


def enemies(mario):
    """Return each live one's kind, column and row of pixels."""
    memory = mario.nes.ram
    return [
        (memory[0x16 + s], round(memory[0x6E + s] * 16 + memory[0x87 + s] / 16), memory[0xCF + s])
        for s in range(5)
        if memory[0x0F + s] and memory[0x16 + s] != 0x31  # the castle's flag
    ]


def flight(mario, columns):
    """Carry Mario along above the screen, and yield each column as it reaches the middle."""
    memory = mario.nes.ram
    column = 0
    for _ in range(16 * columns + 100):
        memory[ram.PLAYER_SCREEN_ROW] = 0
        memory[ram.PLAYER_Y] = 0x80
        memory[ram.FALL_SPEED] = 0
        mario.nes.advance(RIGHT | B)
        while column < min(columns, ram.camera_x(memory) // 16 + 12):
            yield column
            column += 1
        if column == columns:
            return
    raise AssertionError(f"the screen stopped at column {column}")


def solid_blocks(mario, column):
    first = 0x0500 + column // 16 % 2 * 13 * 16 + column % 16
    return list(mario.nes.ram[first : first + 13 * 16 : 16])


def random_stage(seed, width):
    dice = random.Random(seed)
    kinds = ["".join(dice.choices("-X#%|SCUL?Q12Do*tT", k=11)) + "X" for _ in range(245)]
    columns = ["-" * 11 + "X"] * 3 + (kinds * 2)[: width - 3]
    return "\n".join(map("".join, zip(*columns, strict=True)))


@pytest.mark.parametrize("width", [3, 15, 250, 400])
def test_the_game_collides_with_every_block_that_is_drawn(width):
    text = random_stage(width, width)
    mario = playing(text)
    layout = lay_out(parse_grid(text))
    assert layout.flag_column == width
    for column in flight(mario, width + 2):
        drawn = [
            0 if block in (blocks.SCENERY, 0x4C) else block for block in layout.columns[column]
        ]
        assert solid_blocks(mario, column) == drawn, column


def test_the_routines_are_not_where_the_console_has_translated_code():
    translated = find_blocks(parse_cartridge(rom_path(False).read_bytes(), "the ROM"))
    for start, code in routine.CODE.items():
        assert translated and not translated.keys() & range(start, start + len(code))


@pytest.mark.parametrize("emulator", ["builtin", pytest.param("nes-py", marks=needs_nes_py)])
def test_among_many_coins_the_game_neither_freezes_nor_loses_its_place(emulator):
    mario = playing(("-" * 8 + "o" * 80 + "\n") * 11 + "X" * 90, emulator)
    dice = random.Random(0)
    longest_queue = 0
    for frame in range(1500):
        if frame % 8 == 0:
            buttons = RIGHT | B | A * (dice.random() < 0.7)
        mario.play(buttons, 1)
        longest_queue = max(longest_queue, mario.nes.ram[0x300])
        if not mario.is_running:
            break
    assert mario.info()["flag"] and abs(mario.info()["x"] - 90 * 16) < 16
    assert 40 < longest_queue < 64


@pytest.mark.parametrize(
    ("text", "x", "y"),
    [
        ("XXXXXX", 32, 176),
        ("M\nXXXXXX", 0, 176),
        ("X\nX\nX----X", 0, 144),
        ("-----M\n-----X\n" + "-----X\n" * 7 + "XXXXXX", 80, 48),
        ("-" * 40 + "M\n" + "X" * 50, 112, 176),
        ("---M\n" + "\n" * 14 + "XXXXXX", 48, 176),
    ],
)
def test_mario_starts_where_he_is_drawn_or_else_on_the_first_floor(text, x, y):
    mario = playing(text)
    mario.play(0, 60)
    assert (mario.info()["x"], mario.info()["y"]) == (x, y) and mario.is_running


@pytest.mark.parametrize("column", [6, 15, 16, 31, 45])  # the game's lists dislike a page's last
@pytest.mark.parametrize("height", [1, 5, 9])
def test_the_flag_ends_the_stage_where_it_is_drawn(column, height):
    mario = playing("M".ljust(column) + "F\n" + ("X" * (column + 3) + "\n") * height)
    for step in range(100):
        if any(mario.play(RIGHT | (A if step % 2 else 0), 8)[1:]):
            break
    assert mario.info()["flag"] and ram.at_goal(mario.nes.ram)
    assert abs(mario.info()["x"] - 16 * column) <= 16
    for _ in MarioTracker(mario).play_ending():
        pass
    assert ram.stage(mario.nes.ram) == (1, 2)  # so he has reached the castle


def test_one_who_jumps_over_the_pole_still_has_it_on_the_screen():
    mario = playing("X" * 45)
    with pytest.raises(AssertionError, match="the screen stopped"):
        list(flight(mario, 70))
    assert 37 < ram.camera_x(mario.nes.ram) / 16 < 44


def test_enemies_stand_where_they_are_drawn_even_on_the_first_screen():
    mario = playing("------------r\n-----------SSS\n\n--M-----g-----y--k\n" + "X" * 40)
    mario.play(0, 8)
    expected = [(GOOMBA, 8, 184), (0x03, 12, 136), (SPINY, 14, 184), (0x00, 17, 184)]
    assert enemies(mario) == expected
    mario.play(0, 400)
    assert mario.info()["dead"]


def test_a_spiny_cannot_be_stomped_and_a_goomba_can():
    for symbol, dies in (("y", True), ("g", False)):
        mario = playing(f"---M\n\n\n--X{symbol}X\nXXXXXXXX")
        mario.play(0, 40)
        assert mario.info()["dead"] == dies


def test_every_enemy_and_plant_of_a_long_stage_appears():
    mario = playing(("-" * 20 + "Tt---XgX--") * 13 + "\n" + "X" * 390)
    seen = {(kind, (at + 5) // 30) for _ in flight(mario, 390) for kind, at, _ in enemies(mario)}
    assert {at for kind, at in seen if kind == PLANT} == set(range(13))
    assert {at for kind, at in seen if kind == GOOMBA} == set(range(1, 14))


@pytest.mark.parametrize(
    ("symbols", "kinds"), [("Tt", {PLANT}), ("tt", set()), ("*", {BULLET}), ("B", {BULLET})]
)
def test_plants_grow_and_cannons_fire(symbols, kinds):
    mario = playing("-" * 16 + f"{symbols}\n\n\n-------M\n" + "X" * 40)
    seen = set()
    mario.play(RIGHT, 40)
    for _ in range(150):
        mario.play(0, 8)
        seen |= {kind for kind, *_ in enemies(mario)}
    assert seen == kinds


@pytest.mark.parametrize(
    ("symbol", "coins"), [("Q", 1), ("!", 1), ("2", 1), ("C", 1), ("o", 1), ("S", 0), ("?", 0)]
)
def test_blocks_give_what_they_hold(symbol, coins):
    mario = playing(f"--{symbol}\n\n\n--M\nXXXXXXXX")
    mario.play(A, 40)
    assert mario.info()["coins"] == coins
    assert (mario.nes.ram[0x16 + 5] == 0x2E) == (symbol == "?")  # a power-up


def test_the_examples_can_be_cleared_and_their_routes_need_no_file(cli, monkeypatch):
    status, output, _ = cli("explore", "--env", EXAMPLES, "--json")
    stages = json.loads(output)["stages"]
    assert status == 0 and list(stages) == ["first-steps", "gauntlet", "treetops"]
    for name, found in stages.items():
        monkeypatch.setattr(drawn_stages, "_known", {})
        assert Path(found["route"]).name == f"{name}.route"
        assert str(ROOT) not in Path(found["route"]).read_text()
        assert wins(read_route(Path(found["route"])))


def test_explore_gives_up_on_a_wall_and_says_where_it_is(cli, monkeypatch):
    monkeypatch.setattr(explorer, "_PATIENCE", 20)
    Path("wall.txt").write_text(("-" * 20 + "#\n") * 8 + "X" * 30)
    status, output, error = cli("explore", "--env", "wall.txt")
    assert status == 1 and "no route for wall" in error
    assert "probably cannot be cleared; the search got to about column 19" in output


@needs_nes_py
def test_both_emulators_hold_the_same_ram_and_picture():
    text = (EXAMPLES / "gauntlet.txt").read_text()
    games = [playing(text, name) for name in ("builtin", "nes-py")]
    dice = random.Random(0)
    for _ in zip(*(flight(mario, 80) for mario in games), strict=True):
        assert bytes(games[0].nes.ram) == bytes(games[1].nes.ram)
        if dice.random() < 0.2:
            assert np.array_equal(games[0].render(), games[1].render())


def test_the_compiled_batch_plays_as_the_plain_game_does_and_leaves_real_stages_alone():
    settings = MarioSettings(observation="tiles", noops=0)
    game = find_game(f"1-1,generated-3,{EXAMPLES}")
    dice = np.random.default_rng(0)
    batch = game.batch(settings, 1)
    slot = np.array([0])
    for level in [*game.levels, *game.levels[:2]]:
        alone = EnvBatch([find_game(level.id).make_env(settings)])
        batch.reset(0, 0, {"level": level})
        alone.reset(0, 0)
        batch = copy.deepcopy(batch)
        for action in dice.choice([3, 4], (40, 1)):
            ended = [games.step(action, slot).terminated[0] for games in (batch, alone)]
            assert np.array_equal(batch.observations, alone.observations)
            if any(ended):
                break
        assert batch.info(0) == alone.info(0) and batch.info(0)["stage"] == level.name


def test_a_file_is_a_stage_of_the_gymnasium_environment():
    env = gym.make("mario_a3c:Mario-v0", stage=str(EXAMPLES / "first-steps.txt"))
    assert env.reset(seed=0)[1]["stage"] == "first-steps"
    assert [env.step(3) for _ in range(10)][-1][-1]["x"] > 60

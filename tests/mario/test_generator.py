import collections
import functools
import hashlib
import itertools

import pytest
from generated import ACTIONS, FRAME_SKIP, search
from mario_a3c.wrappers.actions import button_bytes

from mario_a3c.errors import InputError
from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.rules import ram
from mario_a3c.mario.stages.generator import SEEDS, generate
from mario_a3c.mario.stages.generator.codes import Sprite
from mario_a3c.mario.stages.generator.dice import Dice
from mario_a3c.mario.stages.generator.encoding import OBJECTS_AT, SPRITES_AT
from mario_a3c.mario.stages.levels import Level
from tests.conftest import needs_nes_py

THEMES = ["bridges", "castle", "overworld", "treetops", "underground", "water"]
FLAGPOLE = 0x41
AXE = 0x42
EXIT = 14
# The midway pages, and then the pointer tables with all the real stages' data.
LEVEL_DATA = {*range(0x91BD, 0x91CD), *range(0x9CBC, 0xAEDC)}
SPRITE_KINDS = slice(0x16, 0x1B)


@functools.cache
def stages():
    return {seed: generate(seed) for seed in range(100_000, 102_000)}


def easy_seeds(theme, count):
    seeds = (s for s, stage in stages().items() if stage.theme == theme and stage.difficulty < 0.4)
    return list(itertools.islice(seeds, count))


def lists_at(stage, start):
    return [stage.patches[address] for address in (start, start + 256) if address in stage.patches]


def read(data, end, is_page_skip):
    """Yield (column, row, code) as the game's parser would, and demand that it reads every byte."""
    page = 0
    rest = iter(data)
    while (first := next(rest)) != end:
        second = next(rest)
        page += second >> 7
        if is_page_skip(first & 15, second):
            assert second > page
            page = second
        else:
            yield page * 16 + (first >> 4), first & 15, second & 0x7F
    assert not list(rest)


def objects_in(data):
    return list(read(data[2:], 0xFD, lambda row, code: row == 13 and not code & 0x40))


def sprites_in(data):
    start = 3 if data[0] == EXIT else 0
    return list(read(data[start:], 0xFF, lambda row, _: row == 15))


def width_of(row, code):
    kind = code >> 4
    length = (code & 15) + 1
    if row < 12:
        return {1: length, 2: length, 3: length, 4: length, 7: 2}.get(kind, 1)
    if row == 15:
        return {2: 5, 3: length, 4: 4}.get(kind, 1)
    return length if row == 12 else 13 if (row, code) == (13, 0x44) else 1


def test_the_dice_are_splitmix64():
    dice = Dice(0)
    assert [dice.below(2**64) for _ in range(2)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


@pytest.mark.parametrize(
    ("first", "digest"),
    [(0, "220b5789a6fa9968"), (100_000, "1df5141aaef917fb"), (SEEDS - 500, "3eb2e4596c60dafe")],
)
def test_a_seed_gives_the_same_stage_in_every_release(first, digest):
    """Scores are published for these stages. Changed rules need a new name, not new digests."""
    made = (stages().get(seed) or generate(seed) for seed in range(first, first + 500))
    text = repr([(sorted(stage.patches.items()), *stage[1:]) for stage in made])
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == digest


@pytest.mark.parametrize("seed", [-1, SEEDS])
def test_a_seed_out_of_range_is_refused(seed):
    with pytest.raises(InputError, match=f"no generated stage {seed};"):
        generate(seed)


def test_patches_replace_only_level_data_and_never_each_other():
    for stage in stages().values():
        spans = [range(at, at + len(data)) for at, data in stage.patches.items()]
        addresses = list(itertools.chain(*spans))
        assert len(set(addresses)) == len(addresses)
        assert LEVEL_DATA.issuperset(addresses)
        assert max(map(len, spans)) <= 256


def test_objects_are_in_order_and_at_most_three_share_a_column():
    for seed, stage in stages().items():
        for data in lists_at(stage, OBJECTS_AT):
            objects = objects_in(data)
            has_cannons = data[1] >> 6 == 2
            assert objects == sorted(objects, key=lambda entry: entry[0]), seed
            load = collections.Counter()
            for column, row, code in objects:
                is_cannon = has_cannons and row < 12 and code >> 4 == 1
                load.update(range(column, column + (1 if is_cannon else width_of(row, code))))
            assert max(load.values()) <= 3, seed


def test_the_last_area_has_the_only_goal_and_an_exit_leads_there():
    for seed, stage in stages().items():
        *earlier, last = [
            [(x * 16, code) for x, row, code in objects_in(data) if row == 13 and code <= AXE]
            for data in lists_at(stage, OBJECTS_AT)
        ]
        assert last == [(stage.length, AXE if stage.theme == "castle" else FLAGPOLE)], seed
        assert earlier == ([[]] if stage.patches[SPRITES_AT][0] == EXIT else []), seed


def test_sprites_are_in_order_and_balance_lifts_come_in_pairs():
    for seed, stage in stages().items():
        for data in lists_at(stage, SPRITES_AT):
            sprites = sprites_in(data)
            assert sprites == sorted(sprites, key=lambda entry: entry[0]), seed
            assert all(column > 16 and row < EXIT for column, row, _ in sprites), seed
            assert sum(code == Sprite.BALANCE_LIFT for *_, code in sprites) % 2 == 0, seed


def test_the_stages_differ_and_use_every_sprite_world_and_palette():
    made = stages().values()
    assert len({stage.patches[OBJECTS_AT] for stage in made}) == len(made)
    assert sorted({stage.theme for stage in made}) == THEMES
    assert {stage.world for stage in made} == set(range(8))
    assert {stage.patches[OBJECTS_AT][0] & 7 for stage in made} == {0, 1, 3, 4, 5, 6, 7}
    listed = {code for stage in made for *_, code in sprites_in(stage.patches[SPRITES_AT])}
    assert listed == set(Sprite) - {Sprite.PLANT, Sprite.SPRING}  # objects bring these


@functools.cache
def route_of(seed):
    return search(seed, rounds=300)[0]


@functools.cache
def memories(seed, emulator):
    """Return the RAM after each step of the search's route, and the last info."""
    mario = MarioEnv(Level(seed=seed), emulator)
    buttons = button_bytes(ACTIONS)
    rams = []
    mario.reset()
    for action in route_of(seed).actions:
        mario.play(buttons[action], FRAME_SKIP)
        rams.append(bytes(mario.nes.ram))
    return rams, mario.info()


@pytest.mark.parametrize("theme", THEMES)
def test_the_search_reaches_the_goal_where_the_stage_says_it_is(theme):
    for seed in easy_seeds(theme, 2):
        rams, info = memories(seed, "builtin")
        assert info["flag"] and ram.at_goal(rams[-1])
        assert abs(info["distance"] - stages()[seed].length) <= 16


def test_plants_grow_in_the_pipes():
    for seed in easy_seeds("underground", 2):  # each has a pipe at its exit
        assert any(Sprite.PLANT in state[SPRITE_KINDS] for state in memories(seed, "builtin")[0])


@needs_nes_py
@pytest.mark.parametrize("theme", THEMES)
def test_both_emulators_hold_the_same_ram_to_the_goal(theme):
    seed = min(easy_seeds(theme, 2), key=lambda seed: len(route_of(seed).actions))
    assert memories(seed, "nes-py") == memories(seed, "builtin")

"""Reading drawn stages: as people type them, what is refused, and their names."""

import base64
import hashlib
import json
import random
import zlib
from pathlib import Path

import pytest
import rough
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c.errors import InputError
from mario_a3c.games import drawings
from mario_a3c.games.families import find_game
from mario_a3c.mario.stages.drawn import blocks
from mario_a3c.mario.stages.drawn.grid import SYMBOLS, parse_grid
from mario_a3c.mario.stages.drawn.layout import lay_out
from mario_a3c.mario.stages.drawn.patching import patches_for
from mario_a3c.mario.stages.levels import parse_levels

CLEAN = "----?-------\n------------\n-M----g---F-\nXXXX-XXXXXXX\n"
STAGE_DATA = range(0x9D70, 0xAEDC)


def saved(name, text=CLEAN):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def layout_of(text):
    return lay_out(parse_grid(text))


def names(env):
    return [level.name for level in parse_levels(env)]


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("-", " "),
        "---xxx\n--xx?xx-----\n-xx---xx----\nxM----gxxxFx\nXXXX-XXXXXXX\n",
        CLEAN.replace("-", "\N{NO-BREAK SPACE}"),
        CLEAN.replace("\n", " \t\n"),
        "\N{BYTE ORDER MARK}" + CLEAN,
        "\n" + CLEAN + "\n\n  \n",
        "------------\n" * 12 + CLEAN,
        "    ?\n\n M    g   F\nXXXX XXXXXXX",
        "".join(f"    {line}\n" for line in CLEAN.splitlines()),
    ],
)
def test_a_stage_is_the_same_however_it_is_typed(typed):
    [level] = parse_levels(saved("a.txt", typed))
    assert level.drawing == ("a", CLEAN)


def different_columns(count):
    columns = [f"{number:09b}".replace("0", "-").replace("1", "|") + "X" for number in range(count)]
    return "\n".join(map("".join, zip(*columns, strict=True)))


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("\r\n\r\n  --z--\r\nXXXXXXX", "line 3, column 5: 'z' is not a symbol"),
        ("-\t-o\nXXXX", "line 1, column 2: a tab"),
        ("--\N{EM DASH}\nXXXX", "line 1, column 3: '\N{EM DASH}'"),
        ("\n M  M\n XXXX", "line 2, column 5: a stage has only one start"),
        ("--F-F\nXXXXX", "line 1, column 5: a stage has only one flag"),
        ("F---M\nXXXXX", "line 1, column 5: the start, M, must be to the left"),
        ("M\nX\n" + "\n" * 9 + "XXXX", "line 1, column 1: Mario cannot start so near the top"),
        ("ooo", "nowhere to stand"),
        (" \n---\n", "it is empty"),
        ("X" * 401, "401 columns, and 400 is the most"),
        ("X\n" * 17, "17 rows, and 16 is the most"),
        (different_columns(251), "251 different columns, and 250 is the most"),
        ("X" * 10**6, "16 rows of 400 is the most"),
        (CLEAN.encode("utf-16"), "save it as UTF-8"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_bad_stage_is_refused_with_its_file_and_cause(text, says):
    with pytest.raises(InputError, match=f"cannot use the stage bad.txt: .*{says}"):
        parse_levels(saved("bad.txt", text))


@pytest.mark.parametrize(
    ("env", "says"),
    [
        ("zelda.NES,1-1", "is a ROM"),
        ("zelda.NES", "does not exist"),
        ("1-1,gone.txt", "no file or folder gone.txt"),
        ("gone/", "no file or folder gone/"),
        ("./", "holds no stage"),
        ("hills@0123456789", "name its file or folder"),
    ],
)
def test_what_is_no_stage_gets_a_true_message(cli, env, says):
    status, _, error = cli("explore", "--env", env)
    assert status == 2 and says in error


def test_files_and_folders_mix_in_lists_and_ids_hold_no_path(tmp_path):
    for name in ("mine/lvl-10.txt", "mine/lvl-2.TXT", "mine/notes.md", "mine/._lvl-2.txt", "a.txt"):
        saved(name)
    game = find_game(f"{tmp_path / 'mine'}, 1-2,a.txt,generated-3,./a.txt")
    assert list(game.stages) == ["1-2", "generated-3", "a", "lvl-2", "lvl-10"]
    assert game.id.startswith("1-2,generated-3,3-stages@") and parse_levels(game.id) == game.levels
    assert names("mine") == names("mine/") == ["lvl-2", "lvl-10"]
    before = find_game("a.txt").id
    assert find_game(saved("a.txt", CLEAN + "X")).id != before
    assert parse_levels(before)[0].drawing.text == CLEAN


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("README.txt", "Stages\n" + CLEAN),
        ("LICENSE.txt", "\N{COPYRIGHT SIGN} me".encode("latin-1")),
        ("notes.txt", ""),
        ("about.txt", "These are my stages."),
    ],
)
def test_a_folders_prose_is_passed_over_unless_it_is_named(name, text, capsys):
    saved("mine/one.txt")
    saved(f"mine/{name}", text)
    assert names("mine/") == ["one"]
    assert f"{name} is not a stage" in capsys.readouterr().err
    with pytest.raises(InputError, match="cannot use the stage"):
        parse_levels(f"mine/{name}")


def test_a_stage_with_a_mistake_is_not_passed_over():
    saved("mine/one.txt")
    saved("mine/two.txt", CLEAN.replace("g", "z"))
    with pytest.raises(InputError, match=r"two\.txt: line 3, column 7"):
        parse_levels("mine/")


@pytest.mark.parametrize(
    ("rows", "start"),
    [
        pytest.param(["-E------"], (2, 10), id="an enemy that walks away"),
        pytest.param(["--E-----"], (0, 10), id="inside an enemy"),
        pytest.param(["---E----"], (1, 10), id="just before an enemy"),
        pytest.param(["kkk-----"], (3, 10), id="among enemies"),
        pytest.param(["--y-----", "", ""], (0, 10), id="under an enemy"),
        pytest.param(["SSSSS", "----S", "----S"], (2, 7), id="a room"),
        pytest.param(["#####"] * 12 + ["----#"], (5, 10), id="a room under solid rock"),
        pytest.param(["##-##"] * 7, (1, 3), id="a well"),
        pytest.param(["----#"] * 7, (2, 10), id="a wall in the open"),
        pytest.param(["SSSSS", "", ""], (2, 10), id="a roof"),
    ],
)
def test_with_no_m_the_start_is_safe_and_skips_nothing_in_the_open(rows, start):
    [level] = parse_levels(saved("a.txt", "\n".join([*rows, "X" * 24])))
    assert layout_of(level.drawing.text).start == start


def test_a_stored_stage_keeps_the_start_that_its_routes_were_played_from():
    stored = drawings.id_of([drawings.Drawing("old", "---E--\nXXXXXX\n")])
    [level] = parse_levels(stored)
    assert layout_of(level.drawing.text).start == (2, 10)


def test_rough_stages_never_change():
    text = "".join(str(rough.RoughStage(seed)) for seed in range(20))
    assert hashlib.sha256(text.encode()).hexdigest().startswith("17071466f425dff4")


def test_names_are_told_apart():
    assert names(f"{saved('x/a.txt')},{saved('y/a.txt')}") == ["x-a", "y-a"]
    assert names(f"1-1,{saved('1-1.txt')}") == ["1-1", "1-1.txt"]
    assert names(saved("my stage, v2.txt")) == ["my_stage__v2"]
    with pytest.raises(InputError, match="names that differ more"):
        parse_levels(f"{saved('a b.txt')},{saved('a_b.txt')}")


def test_a_folder_does_not_hide_a_game_of_its_name():
    for name in ("all", "1-1", "CartPole-v1"):
        saved(f"{name}/a.txt")
    Path("doom-sparse").mkdir()
    assert len(names("all")) == 32 and names("1-1") == ["1-1"]
    assert names("CartPole-v1") == names("doom-sparse") == []


def test_each_substitute_is_mentioned_once_for_a_whole_folder(capsys):
    for name in "abc":
        saved(f"winged/{name}.txt", "----G--G---Y\nXXXXXXXXXXXX")
    find_game("winged")
    find_game("winged")
    find_game(saved("plain.txt"))
    goomba, spiny = capsys.readouterr().err.splitlines()
    assert "a.txt and 2 more: the game has no winged Goomba" in goomba and "Spiny" in spiny


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("---o\n" + "\n" * 11 + "XXXX", "the top is left out"),
        ("-" * 20 + "M\n" + "X" * 30, "far behind the start"),
        ("----t\nXXXXX", "two columns wide"),
        ("-----gggggg\n" + "X" * 11, "five enemies"),
        ("---g" * 100 + "\n" + "-g--" * 100 + "\n" + "X" * 400, "108 enemies"),
        ("--*" * 120 + "\n" + "X" * 360, "108 plants and cannons"),
        ("----*\nXXXXX", "fires no cannon"),
        ("---*\n\n" * 4 + "XXXX", "three plants and cannons"),
        (("o" * 40 + "\n") * 3 + "X" * 40, "field of coins"),
    ],
    ids=lambda value: value[-24:].strip(),
)
def test_whatever_is_left_out_is_mentioned(text, says):
    assert any(says in note for note in layout_of(text).notes)


def test_coins_outside_the_stage_thin_none_inside_it():
    def drawn(outside):
        coins = outside * 40 + "-" * 7 + "o" * 10 + "---" + outside * 40
        return f"{coins}\n" * 3 + "-" * 47 + "M" + "-" * 10 + "F\n" + "X" * 100

    assert layout_of(drawn("o")) == layout_of(drawn("-"))


def test_both_public_formats_give_the_games_own_heights():
    """The Corpus draws one row of ground, and the Framework two."""
    corpus = "-----Q\n\n--------<>--B\n--------[]--b\n----E---[]--b\n" + "X" * 14
    framework = "-----!\n\n--------tt--*\n--------tt--*\n----g---tt--*\n" + ("X" * 14 + "\n") * 2
    layout = layout_of(corpus)
    assert layout == layout_of(framework) and layout.start == (2, 10)
    assert layout.columns[5][6] == 0xC0 and layout.columns[0][11:] == b"\x54\x54"
    assert (
        layout.columns[8][8:11] == b"\x12\x14\x14" and layout.columns[12][8:11] == b"\x64\x65\x66"
    )


def test_a_pole_may_be_drawn_tall_and_ground_overhead_is_not_breakable():
    layout = layout_of("---X-F\n-----F\n-----F\nXXXXXX")
    assert layout.flag_column == 5 and layout.columns[3][8] == blocks.STONE


@given(st.integers(0, 2**32), st.integers(1, 16), st.integers(1, 250), st.floats(0, 1))
def test_any_grid_fits_in_the_roms_stage_data(seed, height, width, density):
    dice = random.Random(seed)
    symbols = SYMBOLS.replace("M", "").replace("F", "")
    rows = [
        "".join(dice.choice(symbols) if dice.random() < density else "-" for _ in range(width))
        for _ in range(height - 1)
    ]
    patches = patches_for(layout_of("\n".join(f"---{row[3:]}" for row in rows) + "\nXXX"))
    addresses = [at + i for at, data in patches.items() for i in range(len(data))]
    assert len(set(addresses)) == len(addresses) and max(addresses) < 0xC300
    assert all(at + len(data) - 1 in STAGE_DATA for at, data in patches.items() if len(data) > 2)
    assert max(len(patches[0x9FB0]), len(patches[0xA0B0])) <= 256


def test_packed_stages_are_known_to_another_process(monkeypatch):
    game = find_game(f"1-1,{saved('a.txt')},{saved('b.txt', 'XXXX')}")
    packed = drawings.pack(game.id)
    monkeypatch.setattr(drawings, "_known", {})
    with pytest.raises(InputError, match="only a run, agent or route has a copy"):
        find_game(game.id)
    drawings.unpack(packed)
    assert find_game(game.id).levels == game.levels and drawings.pack("1-1") == ""


def packed(content):
    return base64.b64encode(zlib.compress(content)).decode()


@pytest.mark.parametrize(
    "content",
    [
        b"[[7]]",
        b'[[["../out", "XXX"]]]',
        b"[[",
        b'[[["a", 7]]]',
        b"[[]]",
        b'[[["a", "%s"]]]' % (b"X" * 7000),
    ],
    ids=lambda content: ascii(content[:20]),
)
def test_bad_packed_stages_are_refused(content):
    with pytest.raises(InputError, match="cannot be read"):
        drawings.unpack(packed(content))


@pytest.mark.parametrize(
    "content",
    [
        b"[" + b"[]," * 10**6 + b"[]]",
        b'["\\"",' + b"[]," * 10**6 + b'"\\""]',
        json.dumps([[["a", "X"]] * 10_001]).encode(),
    ],
    ids=["lists", "lists between escaped quotes", "stages"],
)
def test_too_many_packed_stages_are_refused_before_they_are_parsed(content, monkeypatch):
    monkeypatch.setattr(drawings, "json", None)
    with pytest.raises(InputError, match="more than 10,000") as refusal:
        drawings.unpack(packed(content))
    assert "too many" in str(refusal.value.__cause__)


def test_the_most_stages_unpack_and_a_list_cannot_multiply_them():
    stages = [drawings.Drawing(f"s{number}", "XXXX\n") for number in range(10_000)]
    drawings.unpack(packed(json.dumps([[stage] for stage in stages]).encode()))
    group = drawings.id_of(stages)
    repeated = ",".join([group] * 10_000)
    assert drawings.pack(repeated) == drawings.pack(group)
    assert len(parse_levels(repeated)) == 10_000
    for env in (f"{group},{saved('a.txt')}", ",".join(["1-1"] * 10_001)):
        with pytest.raises(InputError, match="10,001 stages, and 10,000 is the most"):
            parse_levels(env)

"""Reading ROM files, as they are found in the wild."""

import io
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c.errors import InputError
from mario_a3c.nes import power_on
from mario_a3c.nes.rom_file import parse_rom, read_rom
from tests.nes.roms import BATTERY, KB, TRAINER, console_of, header, rom

GAME = rom("inc 0", mapper=3)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return buffer.getvalue()


def with_header_end(image, ending):
    """Replace the header's last nine bytes."""
    return image[:7] + bytes(ending).ljust(9, b"\0") + image[16:]


def saved(contents):
    path = Path("game.nes")
    path.write_bytes(contents)
    return path


@pytest.mark.parametrize(
    "contents",
    [
        with_header_end(GAME, b"DiskDude!"),
        with_header_end(GAME, b"\0\0\0Ni0330"),
        with_header_end(GAME, b"Hack 2003"),  # its H has NES 2.0's mark
        with_header_end(GAME, [0x08, 0, 0, 0x07, 0, 0, 0, 0, 1]),
        rom("inc 0", mapper=3, flags=BATTERY),
        GAME + b"a title after the end",
        zipped({"folder/Game (U).NES": GAME, "notes.txt": "hello", "__MACOSX/._Game.nes": "x"}),
    ],
    ids=["signed", "junk at the end", "junk like NES 2.0", "NES 2.0", "battery", "long", "zip"],
)
def test_one_game_in_many_wrappings(contents):
    path = saved(contents)
    assert read_rom(path) == parse_rom(GAME, "plain.nes")
    nes = power_on("builtin", path)
    nes.advance(0)
    assert nes.ram[0] == 1


def test_the_digest_follows_the_contents_and_not_the_header():
    images = [GAME, rom("inc 0", mapper=0), rom("inc 1", mapper=3), GAME[:-1] + b"\1"]
    plain, *others = (parse_rom(image, "game.nes").digest for image in images)
    assert [digest == plain for digest in others] == [True, False, False]


def test_nes_2_gives_small_sizes_pattern_ram_and_the_region():
    eight_kb = 13 << 2  # as an exponent
    image = b"NES\x1a" + bytes([eight_kb, 0, 0, 0x08, 0, 0x0F, 0, 0x09, 1, 0, 0, 0])
    image += rom("inc 0", patterns=b"")[-8 * KB :]
    parsed = parse_rom(image, "game.nes")
    assert (len(parsed.program), parsed.pattern_ram_size, parsed.is_pal) == (8 * KB, 32 * KB, True)
    console = console_of(image)
    console.advance(0)
    assert console.ram[0] == 1


def test_a_trainer_is_in_cartridge_ram_and_not_in_a_snapshot():
    image = rom("lda $7001; sta 0", flags=TRAINER)
    console = console_of(image[:16] + b"trainer!" * 64 + image[16:])
    snapshot = console.snapshot()
    console.restore(snapshot)
    console.advance(0)
    assert console.ram[:1] == b"r" and b"trainer!" not in snapshot.tobytes()


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "not an NES ROM"),
        (b"hello", "not an NES ROM"),
        (b"FDS\x1a" + bytes(99), "Famicom disk"),
        (GAME[:9], "cut short"),
        (GAME[:-1], "cut short: it has 40,975 bytes, and its header says 40,976"),
        (rom("", mapper=66), "mapper 66"),
        (with_header_end(GAME, [0x08, 0x01]), "mapper 259"),
        (header(program=0) + bytes(8 * KB), "no program"),
        (rom("", program=bytes(64 * KB)), "64 KB of program"),
        (with_header_end(GAME, [0x08, 0, 0, 0x90]), "32 KB of cartridge RAM"),
        (zipped({"notes.txt": "hello"}), "one NES ROM, and it holds 0"),
        (zipped({"a.nes": GAME, "b.nes": GAME}), "one NES ROM, and it holds 2"),
        (zipped({"a.nes": GAME})[:-30], "zip that cannot be read"),
        (zipped({"a.nes": GAME[:-1]}), "cut short"),
    ],
    ids=range(14),
)
def test_a_file_that_cannot_run_gets_one_line(contents, cause):
    with pytest.raises(InputError, match=f"^game.nes .*{cause}[^\n]*$"):
        read_rom(saved(contents))


def test_a_missing_file_a_folder_and_a_huge_file_are_named(tmp_path):
    with saved(b"").open("wb") as file:
        file.truncate(20_000_000)
    for name, cause in [
        ("absent.nes", "not exist"),
        (".", "not a file"),
        ("game.nes", "too large"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_rom(tmp_path / name)


@given(st.binary(min_size=9, max_size=9))
def test_any_header_is_read_or_refused(ending):
    try:
        console = console_of(with_header_end(GAME, ending))
    except InputError as error:
        assert str(error).startswith("test.nes ")
    else:
        assert console.gray().shape == (240, 256)

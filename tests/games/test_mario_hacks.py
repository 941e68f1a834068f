"""A copy or a hack of Super Mario Bros. gets Mario's rules. Each is made from the installed ROM."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from mario_a3c import Config, evaluate, make_env
from mario_a3c.games import rom_files
from mario_a3c.games.families import find_game
from mario_a3c.mario.stages.levels import rom_path
from mario_a3c.nes.rom_file import HEADER_SIZE, read_rom
from mario_a3c.playing.journey import journey_of
from tests.conftest import needs_nes_py, newest
from tests.games.test_roms import TINY, corridor, forget_roms


@pytest.fixture
def hack():
    """The same game, with every picture upside down."""
    image = rom_path(lost_levels=False).read_bytes()
    original = read_rom(rom_path(lost_levels=False))
    rows = np.frombuffer(original.patterns, np.uint8).reshape(-1, 8)
    path = Path("hacks/upside down.nes")
    path.parent.mkdir()
    path.write_bytes(image[:HEADER_SIZE] + original.program + rows[:, ::-1].tobytes())
    yield path
    forget_roms()


@pytest.mark.parametrize(
    ("lost_levels", "part", "installed"),
    [(False, "", "SuperMarioBros-v0"), (False, "/4-2", "4-2"), (True, "/2-2", "lost-2-2")],
)
def test_a_copy_scores_just_as_the_installed_rom_does(lost_levels, part, installed):
    shutil.copy(rom_path(lost_levels), "copy.nes")
    ours, theirs = (
        evaluate("random", env=env, episodes=2) for env in (f"copy.nes{part}", installed)
    )
    assert ours.pop("env").startswith("copy.nes@") and theirs.pop("env")
    assert ours == theirs


def test_the_shipped_player_tries_a_hack_and_the_choice_is_said(hack, cli):
    status, output, errors = cli("eval", "--env", f"{hack}/1-1", "--episodes", 2, "--json")
    assert status == 0 and json.loads(output)["mean_distance"] > 200
    assert "upside down.nes keeps the memory of Super Mario Bros." in errors

    pictures = [make_env(env).reset(seed=0)[0] for env in (str(hack), "SuperMarioBros-v0")]
    assert not np.array_equal(*pictures)


def test_another_game_gets_no_rules_and_no_stages(cli):
    Path("game.nes").write_bytes(corridor())
    assert (
        "is not Super Mario Bros." in cli("eval", "random", "--env", "game.nes", "--episodes", 1)[2]
    )
    status, _, errors = cli("eval", "random", "--env", "game.nes/1-2")
    assert status == 2 and "starts only at power-on" in errors


@needs_nes_py  # as the package that has these games does
@pytest.mark.parametrize("name", rom_files.INSTALLED.values())
def test_a_sequel_is_not_taken_for_a_hack(name):
    assert find_game(str(rom_files.installed_folder() / name)).is_unknown


def test_a_run_on_a_hack_resumes_has_a_journey_and_opens_without_it(hack, cli):
    flags = ("--preset", "explorer", "--env", hack, *TINY, "--run-dir", "run")
    assert cli("train", *flags, "--steps", 400)[0] == 0
    forget_roms()
    assert cli("train", "--run-dir", "run", "--steps", 800)[0] == 0
    env = newest(Path("run")).config.env
    assert journey_of("run").env == env and Config(env=env).conv_layers == Config().conv_layers

    forget_roms()
    hack.unlink()
    assert cli("info", "run")[0] == 0
    status, _, errors = cli("eval", "run")
    assert status == 2 and "needs the ROM upside down.nes" in errors

"""How far `--preset explorer` gets in Super Mario Bros. 2 (USA) and 3, from power-on.

Training sees only pixels. Afterwards, this reads the game's memory in each state of the archive to
see where it is. A run can be stopped at any time, and resumes. With no game named, it prints the
table.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import harness
import tables
from exploration import EXPERIMENTS, train_until

import mario_a3c
from mario_a3c.games import rom_files
from mario_a3c.games.roms.saved_states import RomStates
from mario_a3c.nes.cartridge import load_cartridge
from mario_a3c.nes.console import Console
from mario_a3c.nes.memory_map import CARTRIDGE_RAM_START
from mario_a3c.settings.fields import parse_number
from mario_a3c.storage.archive_file import read_archive
from mario_a3c.storage.run_directory import RunDirectory

RESULTS = harness.RESULTS / "sequels.json"
RUNS = Path("runs/sequels")

GAMES = {"mario-2": "SuperMarioBros2USA-v0", "mario-3": "SuperMarioBros3-v0"}
PLAYERS = ("explorer", "random-play")

# Super Mario Bros. 2.
_LEVEL = 0x0531  # from 0, with three in a world
_HEALTH = 0x04C2  # 0 until a level has been entered

# Super Mario Bros. 3.
_TILESET = 0x070A
_TILESETS_OF_STAGES = {1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14}  # 0 is the map, 7 Toad's house
_WORLD = 0x0727
_CLOCK = slice(0x05EE, 0x05F1)
# The square of the map that was entered, and for each column, a bit for each row that is cleared.
_ENTERED_Y, _ENTERED_PAGE, _ENTERED_X = 0x7976, 0x7978, 0x797A
_CLEARED_COLUMNS = 0x7D00
_COLUMN_OF_1_1, _ROW_BIT_OF_1_1 = 4, 0x80
_SQUARES_OF_WORLD_1 = {  # by x and y, in sixteens of pixels
    (4, 2): "1-1",
    (8, 2): "1-2",
    (10, 2): "1-3",
    (10, 4): "1-4",
    (6, 6): "1-fortress",
    (4, 10): "1-5",
    (8, 10): "1-6",
}


def _cartridge_byte(nes: Console, address: int) -> int:
    return nes.cartridge_ram[address - CARTRIDGE_RAM_START]


def stage_of_mario_2(nes: Console) -> str | None:
    world, stage = divmod(nes.ram[_LEVEL], 3)
    return f"{world + 1}-{stage + 1}" if nes.ram[_HEALTH] else None


def stage_of_mario_3(nes: Console) -> str | None:
    """Return the stage that is being played. One with no number is named by its map's square."""
    if nes.ram[_TILESET] not in _TILESETS_OF_STAGES or not any(nes.ram[_CLOCK]):
        return None
    x = 16 * _cartridge_byte(nes, _ENTERED_PAGE) + _cartridge_byte(nes, _ENTERED_X) // 16
    y = _cartridge_byte(nes, _ENTERED_Y) // 16
    world = nes.ram[_WORLD] + 1
    by_square = f"{world}-({x},{y})"
    return _SQUARES_OF_WORLD_1.get((x, y), by_square) if world == 1 else by_square


def has_cleared_mario_3s_first_stage(nes: Console) -> bool:
    cleared_rows = _cartridge_byte(nes, _CLEARED_COLUMNS + _COLUMN_OF_1_1)
    return bool(nes.ram[_WORLD] or cleared_rows & _ROW_BIT_OF_1_1)


def archived_consoles(run: RunDirectory) -> Iterator[Console]:
    """Yield one console, in each state of the run's archive in turn."""
    env = run.settings()["env"]
    states = RomStates(env)
    nes = Console(load_cartridge(rom_files.look_up(env)))
    for place in read_archive(run.archive).places:
        nes.restore(states.unpack(place.state).snapshot)
        yield nes


def progress_in(game: str, run: RunDirectory) -> dict[str, Any]:
    """Return the stages that the archive has a state in, and whether 1-1 was cleared."""
    stages = set()
    has_cleared = False
    for nes in archived_consoles(run):
        if game == "mario-2":
            stages.add(stage_of_mario_2(nes))
            has_cleared |= nes.ram[_LEVEL] > 0
        else:
            stages.add(stage_of_mario_3(nes))
            has_cleared |= has_cleared_mario_3s_first_stage(nes)
    return {"stages": sorted(filter(None, stages)), "cleared_1_1": has_cleared}


def measure(game: str, player: str, seed: int, minutes: float, steps: int) -> dict[str, Any]:
    """Run or resume a training with the preset's own schedules, and stop at the first limit."""
    settings: dict[str, Any] = EXPERIMENTS[player] | {"env": GAMES[game]}
    config = mario_a3c.Config(preset="explorer", threads=2, seed=seed, **settings)
    run = RunDirectory(RUNS / f"{game}-{player}-{seed}")
    last = train_until(
        config, run, lambda row: row["seconds"] >= 60 * minutes or row["step"] >= steps
    )
    return {
        "machine": harness.machine(),
        "steps": last["step"],
        "minutes": last["seconds"] / 60,
        "places": last["coverage"],
        "archive_size": last["archive_size"],
        **progress_in(game, run),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", choices=GAMES)
    parser.add_argument("--players", nargs="+", choices=PLAYERS, default=PLAYERS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--steps", default="30M")
    options = parser.parse_args()
    steps = parse_number("steps", options.steps, int, 1, 10**12)
    for seed in options.seeds if options.game else ():
        for player in options.players:
            result = measure(options.game, player, seed, options.minutes, steps)
            name = f"{options.game}, {player}, seed {seed}"
            harness.save(RESULTS, harness.saved_so_far(RESULTS) | {name: result})
    if RESULTS.exists():
        harness.print_tables(tables.sequels())

"""Times the built-in console and nes-py side by side, on one core. Run it on an idle machine.

Both get the same presses from the same moment in a game's first stage, and draw every fourth frame,
as an agent would see it. They take turns, so that a change in the machine's speed affects both.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import harness
import numpy as np

from mario_a3c.mario.stages.levels import rom_path
from mario_a3c.nes import Emulator, power_on
from mario_a3c.nes.buttons import DOWN, LEFT, RIGHT, START, UP, A, B

_FRAME_SKIP = 4
_STEPS = 60  # short of the time that a death takes to reach a blank, and so cheap, screen
_MOVES = (0, A, LEFT, DOWN, RIGHT, RIGHT | A, RIGHT | B, RIGHT | A | B)


class Game(NamedTuple):
    rom: Path
    way_in: list[tuple[int, int]]  # from power-on into the first stage: a press, then a wait


_ROMS = rom_path(lost_levels=False).parent
GAMES = {
    "Super Mario Bros.": Game(rom_path(lost_levels=False), [(0, 60), (START, 240)]),
    "Super Mario Bros. 2": Game(
        _ROMS / "super-mario-bros-2.nes", [(0, 60), (START, 120), (A, 800)]
    ),
    "Super Mario Bros. 3": Game(
        _ROMS / "super-mario-bros-3.nes",
        [(0, 60), (START, 60), (START, 360), (RIGHT, 40), (UP, 40), (A, 150)],
    ),
}


def enter_first_stage(nes: Emulator, game: Game) -> None:
    for buttons, wait in game.way_in:
        for held in [buttons] * 6 + [0] * wait:
            nes.advance(held)


def frames_per_second(
    nes: Emulator, seconds: float, seed: int, clock: Callable[[], float]
) -> float:
    """Play at random from where the game is, again and again. Leave it where it was."""
    snapshot = nes.snapshot()
    generator = np.random.default_rng(seed)
    frames = 0
    start = clock()
    while clock() - start < seconds:
        for buttons in generator.choice(_MOVES, _STEPS).tolist():
            for _ in range(_FRAME_SKIP - 1):
                nes.advance(buttons)
            nes.advance(buttons, gray_next=True)
            nes.gray()
        nes.restore(snapshot)
        frames += _STEPS * _FRAME_SKIP
    return frames / (clock() - start)


def compare(
    game: Game, rounds: int, seconds: float, clock: Callable[[], float]
) -> dict[str, float]:
    """Return each emulator's median frames a second, and the median of the rounds' ratios."""
    emulators = {name: power_on(name, game.rom) for name in ("builtin", "nes-py")}
    speeds: dict[str, list[float]] = {name: [] for name in emulators}
    for nes in emulators.values():
        enter_first_stage(nes, game)
    for seed in range(rounds):
        for name, nes in emulators.items():
            speeds[name].append(frames_per_second(nes, seconds, seed, clock))
    speeds["ratio"] = np.divide(speeds["builtin"], speeds["nes-py"]).tolist()
    return {name: statistics.median(values) for name, values in speeds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=2, help="for each emulator in each round")
    parser.add_argument("--cpu-time", action="store_true", help="time the CPU, on a busy machine")
    parser.add_argument("--output", type=Path, default=harness.RESULTS / "console_speed.json")
    options = parser.parse_args()

    clock = time.thread_time if options.cpu_time else time.perf_counter
    results = {}
    print(f"{'frames a second':22}{'built-in':>10}{'nes-py':>10}{'ratio':>8}")
    for name, game in GAMES.items():
        speeds = results[name] = compare(game, options.rounds, options.seconds, clock)
        print(f"{name:22}{speeds['builtin']:10,.0f}{speeds['nes-py']:10,.0f}{speeds['ratio']:8.1f}")
    harness.save(options.output, {"machine": harness.machine(), "games": results})


if __name__ == "__main__":
    main()

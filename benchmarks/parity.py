"""Gives the built-in console and nes-py the same button presses from power-on, and compares them.

RAM is compared on every frame, and the screen on every fourth, as an agent would see it.
"""

import argparse
import itertools
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import harness
import numpy as np
import pilot
from console_speed import GAMES

from mario_a3c.machine import usable_cores
from mario_a3c.mario.rules import ram
from mario_a3c.mario.rules.screen import STATUS_BAR_HEIGHT
from mario_a3c.mario.stages.booting import start_level
from mario_a3c.mario.stages.levels import LOST_STAGES, STAGES, Level, rom_path
from mario_a3c.nes import Emulator, power_on
from mario_a3c.nes.buttons import START
from mario_a3c.nes.trial import random_presses

SEQUELS = ["Super Mario Bros. 2", "Super Mario Bros. 3"]

_STAGE_FRAMES = 3500
# Long enough for the end of nes-py's step to drift through every line of the picture.
_GAME_FRAMES = 66_000
_FRAME_COUNTER = 0x0009  # the game adds 1 on each frame that it keeps up with
_EVENTS = {2: "pipes", 3: "pipes", ram.ON_FLAGPOLE: "flags", ram.LOSING_LIFE: "deaths"}


class Twins:
    """Both emulators as one, counting where they differ."""

    def __init__(self, rom: Path, console: Emulator | None = None) -> None:
        self.console = console or power_on("builtin", rom)
        self._reference = power_on("nes-py", rom)
        self.ram = self.console.ram
        self.last_ram = np.array(self.ram)
        self.counts: Counter[str] = Counter()

    def advance(self, buttons: int, gray_next: bool = False) -> None:
        # Choosing a stage writes to RAM. Only those bytes are passed on, so a difference stays.
        for address in np.flatnonzero(np.asarray(self.ram) != self.last_ram).tolist():
            self._reference.ram[address] = self.ram[address]
        self.counts["frames"] += 1
        frame = self.counts["frames"]
        self.console.advance(buttons, gray_next=frame % 8 == 0)  # both ways of drawing get a turn
        self._reference.advance(buttons)
        self.counts["frames with different RAM"] += self.ram != self._reference.ram
        self.count_events()
        self.last_ram = np.array(self.ram)
        if frame % 4 == 0:
            self._compare_screens()

    def _compare_screens(self) -> None:
        rows = (self.console.gray() != self._reference.gray()).any(axis=1)
        self.counts["screens"] += 1
        self.counts["screens different in the agent's view"] += int(rows[STATUS_BAR_HEIGHT:].any())
        self.counts["screens different below the top line"] += int(rows[1:].any())
        self.counts["screens different on the top line"] += int(rows[0])

    def count_events(self) -> None:
        """Count what happened in the last frame, in a game whose memory is known."""


class MarioTwins(Twins):
    """It also counts pipes, flags and the like, to show that the comparison has met them."""

    def count_events(self) -> None:
        memory = self.ram
        last = self.last_ram
        state = memory[ram.PLAYER_STATE]
        if state != last[ram.PLAYER_STATE] and state in _EVENTS:
            self.counts[_EVENTS[state]] += 1
        self.counts["axes"] += int(memory[ram.MODE] == ram.CASTLE_WON != last[ram.MODE])
        stood_still = memory[_FRAME_COUNTER] == last[_FRAME_COUNTER] and ram.in_control(memory)
        self.counts["lag frames"] += int(stood_still)


def compare(level: Level, frames: int, seed: int, search_frames: int) -> Counter[str]:
    """Alternate a piloted run at the stage's end with random play, which soon dies."""
    twins: Any = MarioTwins(rom_path(level.lost_levels))
    start_level(twins, level)
    generator = np.random.default_rng(seed)
    memory = twins.ram
    while twins.counts["frames"] < frames:
        if ram.in_control(memory) and not ram.is_dying(memory):
            presses = pilot.find_way(twins.console, ram.at_goal, seed, search_frames)
            presses += pilot.random_presses(generator, 1000)
        elif memory[ram.MODE] == ram.TITLE:
            presses = bytes([START] * 5 + [0] * 5)
        else:
            presses = bytes(10)
        seed += 1
        for buttons in presses[: frames - twins.counts["frames"]]:
            twins.advance(buttons)
    return twins.counts


def compare_sequel(name: str, frames: int, seed: int) -> Counter[str]:
    """Play at random from power-on, through the title, the menus and the map."""
    twins = Twins(GAMES[name].rom)
    for buttons in itertools.islice(random_presses(seed), frames):
        twins.advance(buttons)
    return twins.counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=harness.RESULTS / "parity.json")
    options = parser.parse_args()

    plans = {Level(lost): (_GAME_FRAMES, 150_000) for lost in (False, True)}
    plans |= dict.fromkeys(STAGES + LOST_STAGES, (_STAGE_FRAMES, 20_000))
    by_level = {}
    with ProcessPoolExecutor(usable_cores()) as pool:
        jobs = {
            level.id: pool.submit(compare, level, frames, options.seed, search_frames)
            for level, (frames, search_frames) in plans.items()
        }
        for name in SEQUELS:
            jobs[name] = pool.submit(compare_sequel, name, _GAME_FRAMES, options.seed)
        for name, job in jobs.items():
            by_level[name] = job.result()
            print(name, dict(+by_level[name]), flush=True)
    total: Counter[str] = Counter()
    for counts in by_level.values():
        total.update(counts)
    for name, count in total.items():
        print(f"{name:42}{count:10,}")
    results = {"seed": options.seed, "total": total, "levels": {k: +v for k, v in by_level.items()}}
    harness.save(options.output, {"machine": harness.machine(), **results})
    if total["frames with different RAM"] or total["screens different in the agent's view"]:
        raise SystemExit("the emulators differ")


if __name__ == "__main__":
    main()

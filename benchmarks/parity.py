"""Gives the built-in console and nes-py the same button presses from power-on, and compares them.

RAM is compared on every frame, and the screen on every fourth, as an agent would see it.
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import harness
import numpy as np
import pilot

from mario_a3c.machine import usable_cores
from mario_a3c.mario.env import STATUS_BAR_HEIGHT, start_level
from mario_a3c.mario.rules import ram
from mario_a3c.mario.stages.levels import STAGES, Level, rom_path
from mario_a3c.nes import power_on

LOST_STAGES = [Level(True, world, stage) for world in range(1, 5) for stage in range(1, 5)]

_STAGE_FRAMES = 3500
# Long enough for the end of nes-py's step to drift through every line of the picture.
_GAME_FRAMES = 66_000
_START_BUTTON = 8
_FRAME_COUNTER = 0x0009  # the game adds 1 on each frame that it keeps up with
_EVENTS = {2: "pipes", 3: "pipes", ram.ON_FLAGPOLE: "flags", ram.LOSING_LIFE: "deaths"}


class Twins:
    """Both emulators as one, counting where they differ and what happened in the game."""

    def __init__(self, lost_levels: bool) -> None:
        self.console = power_on("builtin", rom_path(lost_levels))
        self._reference = power_on("nes-py", rom_path(lost_levels))
        self.ram = self.console.ram
        self._last_ram = np.array(self.ram)
        self.counts: Counter[str] = Counter()

    def advance(self, buttons: int, gray_next: bool = False) -> None:
        # Choosing a stage writes to RAM. Only those bytes are passed on, so a difference stays.
        for address in np.flatnonzero(np.asarray(self.ram) != self._last_ram).tolist():
            self._reference.ram[address] = self.ram[address]
        frame = self.counts["frames"] = self.counts["frames"] + 1
        self.console.advance(buttons, gray_next=frame % 8 == 0)  # both ways of drawing get a turn
        self._reference.advance(buttons)
        self.counts["frames with different RAM"] += self.ram != self._reference.ram
        self._count_events()
        self._last_ram = np.array(self.ram)
        if frame % 4 == 0:
            rows = (self.console.gray() != self._reference.gray()).any(axis=1)
            self.counts["screens"] += 1
            self.counts["screens different in the agent's view"] += int(
                rows[STATUS_BAR_HEIGHT:].any()
            )
            self.counts["screens different below the top line"] += int(rows[1:].any())
            self.counts["screens different on the top line"] += int(rows[0])

    def _count_events(self) -> None:
        memory, last = self.ram, self._last_ram
        if (
            memory[ram.PLAYER_STATE] != last[ram.PLAYER_STATE]
            and memory[ram.PLAYER_STATE] in _EVENTS
        ):
            self.counts[_EVENTS[memory[ram.PLAYER_STATE]]] += 1
        self.counts["axes"] += int(memory[ram.MODE] == ram.CASTLE_WON != last[ram.MODE])
        stood_still = memory[_FRAME_COUNTER] == last[_FRAME_COUNTER] and ram.in_control(memory)
        self.counts["lag frames"] += int(stood_still)


def compare(level: Level, frames: int, seed: int, search_frames: int) -> Counter[str]:
    """Alternate a piloted run at the stage's end with random play, which soon dies."""
    twins: Any = Twins(level.lost_levels)
    start_level(twins, level)
    generator, memory = np.random.default_rng(seed), twins.ram
    while twins.counts["frames"] < frames:
        if ram.in_control(memory) and not ram.is_dying(memory):
            presses = pilot.find_way(twins.console, ram.at_goal, seed, search_frames)
            presses += pilot.random_presses(generator, 1000)
        else:
            presses = bytes([_START_BUTTON * (memory[ram.MODE] == ram.TITLE)] * 5 + [0] * 5)
        seed += 1
        for buttons in presses[: frames - twins.counts["frames"]]:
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

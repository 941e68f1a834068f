"""Finds button presses that get somewhere, so that checks reach pipes, flags and later stages."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mario_a3c.mario.rules import ram
from mario_a3c.nes import Emulator

# Mostly rightwards: right with B, with A and B, and with A; then right, left, A, down and nothing.
BUTTONS = (0x82, 0x82, 0x82, 0x83, 0x83, 0x83, 0x81, 0x80, 0x40, 0x01, 0x20, 0x00)


@dataclass
class _Place:
    snapshot: Any
    presses: bytes  # from the start to here
    visits: int = 0


def random_presses(generator: np.random.Generator, frames: int) -> bytes:
    """Return one byte of buttons for each frame, each held for a while."""
    held = generator.choice(BUTTONS, frames).astype(np.uint8)
    return np.repeat(held, generator.integers(4, 25, frames))[:frames].tobytes()


def find_way(
    nes: Emulator, arrived: Callable[[memoryview], bool], seed: int, most_frames: int
) -> bytes:
    """Return presses that make `arrived` true, or else reach the newest place that was found.

    It returns to the least visited places and plays at random from there. The console is left
    as it was found.
    """
    generator = np.random.default_rng(seed)
    memory = nes.ram
    start = _Place(nes.snapshot(), b"")
    places: dict[tuple[int, ...], _Place] = {(): start}
    try:
        while most_frames > 0:
            known = list(places.values())
            # Favour places that were found late, which lie further on, and those seldom visited.
            recency = np.arange(1, len(known) + 1) ** 4.0
            weights = recency / [(1 + each.visits) ** 2 for each in known]
            place = known[generator.choice(len(known), p=weights / weights.sum())]
            place.visits += 1
            nes.restore(place.snapshot)
            path = bytearray(place.presses)
            presses = list(random_presses(generator, 120))
            while most_frames > 0 and (presses or not ram.in_control(memory)):
                buttons = presses.pop() if ram.in_control(memory) else 0
                path.append(buttons)
                nes.advance(buttons)
                most_frames -= 1
                if arrived(memory):
                    return bytes(path)
                if ram.is_dying(memory):
                    break
                cell = (ram.area(memory), ram.player_x(memory) // 32, ram.player_y(memory) // 48)
                if cell not in places:
                    places[cell] = _Place(nes.snapshot(), bytes(path))
        return list(places.values())[-1].presses
    finally:
        nes.restore(start.snapshot)

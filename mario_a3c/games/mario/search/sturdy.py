"""Routes for a policy to copy, which has to win however long Mario idles before he starts.

That wait shifts everything that moves. Budgets are in rounds of search and not in seconds, so the
routes are the same on every machine.
"""

import contextlib
from collections.abc import Sequence

import numpy as np

from mario_a3c.games.mario import ram as game
from mario_a3c.games.mario.env import MarioEnv
from mario_a3c.games.mario.search.explorer import Explorer
from mario_a3c.games.mario.search.routes import Route
from mario_a3c.games.mario.stages import Level
from mario_a3c.games.settings import GameSettings
from mario_a3c.wrappers.actions import button_bytes

_FIRST_ROUNDS, _MENDING_ROUNDS = 6000, 900
_TOLERATED_SHARE = 0.1  # of the waits, after which a mended route may still lose


def play_route(route: Route, wait: int, emulator: str = "builtin") -> tuple[bool, int]:
    """Return whether the route wins after this wait, and the last step that gained ground."""
    buttons, last_gain = button_bytes(route.action_set), 0
    with contextlib.closing(MarioEnv(route.level, emulator)) as mario:
        mario.start_after(wait)
        for step, action in enumerate(route.actions):
            if any(mario.play(buttons[action], route.frame_skip)[1:]):
                break
            if mario.referee.frames_without_progress < route.frame_skip:
                last_gain = step
        return game.at_goal(mario.nes.ram), last_gain


def tested(route: Route, waits: Sequence[int]) -> Route:
    return route._replace(waits=tuple(wait for wait in waits if play_route(route, wait)[0]))


def unwon(settings: GameSettings, routes: Sequence[Route]) -> list[int]:
    return [w for w in range(settings.noops + 1) if not any(w in route.waits for route in routes)]


def sturdy_route(
    settings: GameSettings, level: Level, seed: int, opening: bytes = b""
) -> Route | None:
    """Find a route, and mend it for one losing wait after another. Return the sturdiest."""
    generator = np.random.default_rng(seeds := [seed, 0])

    def search(waits: list[int], earlier: bytes, rounds: int) -> tuple[Route | None, int]:
        explorer = Explorer(level, settings.actions, settings.frame_skip, seeds, waits, opening)
        explorer.follow(earlier[len(opening) :])
        route = explorer.search(explorer.for_rounds(rounds / len(waits)))
        return route, explorer.rounds * len(waits)

    # The game checks for collisions on every other frame, so an odd wait nearly always matters.
    waits = [0, 1] if settings.noops else [0]
    route, _ = search(waits, b"", _FIRST_ROUNDS)
    if not route and len(waits) > 1:
        route, _ = search(waits := [0], b"", _FIRST_ROUNDS)
    tried, budget = [], _MENDING_ROUNDS
    while route:
        tried.append(tested(route, range(settings.noops + 1)))
        losing = unwon(settings, tried[-1:])
        if len(losing) <= _TOLERATED_SHARE * settings.noops:
            break
        waits.append(int(generator.choice(losing)))
        route, spent = search(waits, route.actions, budget)
        budget -= spent
    return max(tried, key=lambda route: len(route.waits), default=None)

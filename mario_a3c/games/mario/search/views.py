"""What a policy sees along routes. It cannot learn two actions for one view."""

import dataclasses
import functools
import hashlib
import itertools
from collections.abc import Sequence

from mario_a3c.games.mario.search.replay import replay
from mario_a3c.games.mario.search.routes import Route
from mario_a3c.games.mario.stages import Level
from mario_a3c.games.settings import GameSettings

_STEPS_TO_ESCAPE = 20  # an opening must end this long before it would kill Mario


@functools.lru_cache(maxsize=512)
def _views(settings: GameSettings, level: Level, actions: bytes, wait: int) -> list[bytes]:
    """Return a digest of each step's newest frames and last action."""
    route = Route(level, settings.actions, settings.frame_skip, actions)
    frames = replay(dataclasses.replace(settings, emulator="builtin"), route, wait).frames
    depth = 1 if settings.observation == "tiles" else settings.frame_stack
    return [
        hashlib.sha256(
            frames[max(0, step + 1 - depth) : step + 1].tobytes() + actions[max(0, step - 1) : step]
        ).digest()
        for step in range(len(frames))
    ]


def _choices(settings: GameSettings, route: Route, wait: int) -> dict[bytes, int]:
    return dict(
        zip(_views(settings, route.level, route.actions, wait), route.actions, strict=False)
    )


def contradicts(settings: GameSettings, route: Route, wait: int, others: Sequence[Route]) -> bool:
    """Return whether the route ever sees just what another sees, and acts otherwise."""
    own = _choices(settings, route, wait)
    theirs = (_choices(settings, other, w) for other in others for w in other.waits)
    return any(own[view] != their[view] for their in theirs for view in own.keys() & their.keys())


def start_alike(settings: GameSettings, one: Level, other: Level) -> bool:
    return _views(settings, one, b"\0", 0) == _views(settings, other, b"\0", 0)


def shared_opening(settings: GameSettings, level: Level, others: Sequence[Route]) -> bytes:
    """Return the presses of another stage's route, for as long as this stage looks the same."""

    def steps_alike(route: Route, wait: int) -> int:
        theirs = _choices(settings, route, wait)
        own = _views(settings, level, route.actions, wait)
        return len(list(itertools.takewhile(theirs.__contains__, own)))

    firsts = {route.level: route for route in reversed(others)}.values()
    opening = max(
        (r.actions[: steps_alike(r, wait)] for r in firsts for wait in r.waits[:4]), key=len
    )
    longer = opening + bytes(1)  # played only if Mario lives through the opening
    lived = min(len(_views(settings, level, longer, wait)) for wait in range(settings.noops + 1))
    return opening if lived == len(longer) else opening[: max(0, lived - _STEPS_TO_ESCAPE)]

"""What a policy sees along routes. It cannot learn two actions for one view."""

import dataclasses
import functools
import hashlib
import itertools
from collections.abc import Sequence

from mario_a3c.config import Config
from mario_a3c.games.mario.search.replay import replay
from mario_a3c.games.mario.stages import Level
from mario_a3c.storage.route_file import Route

_STEPS_TO_ESCAPE = 20  # an opening must end this long before it would kill Mario


@functools.lru_cache(maxsize=512)
def _views(config: Config, level: Level, actions: bytes, wait: int) -> list[bytes]:
    """Return a digest of each step's newest frames and last action."""
    route = Route(level, config.actions, config.frame_skip, actions)
    frames = replay(dataclasses.replace(config, emulator="builtin"), route, wait).frames
    return [
        hashlib.sha256(
            frames[max(0, step + 1 - config.frame_stack) : step + 1].tobytes()
            + actions[max(0, step - 1) : step]
        ).digest()
        for step in range(len(frames))
    ]


def _choices(config: Config, route: Route, wait: int) -> dict[bytes, int]:
    return dict(zip(_views(config, route.level, route.actions, wait), route.actions, strict=False))


def contradicts(config: Config, route: Route, wait: int, others: Sequence[Route]) -> bool:
    """Return whether the route ever sees just what another sees, and acts otherwise."""
    own = _choices(config, route, wait)
    theirs = (_choices(config, other, w) for other in others for w in other.waits)
    return any(own[view] != their[view] for their in theirs for view in own.keys() & their.keys())


def start_alike(config: Config, one: Level, other: Level) -> bool:
    return _views(config, one, b"\0", 0) == _views(config, other, b"\0", 0)


def shared_opening(config: Config, level: Level, others: Sequence[Route]) -> bytes:
    """Return the presses of another stage's route, for as long as this stage looks the same."""

    def steps_alike(route: Route, wait: int) -> int:
        theirs = _choices(config, route, wait)
        own = _views(config, level, route.actions, wait)
        return len(list(itertools.takewhile(theirs.__contains__, own)))

    firsts = {route.level: route for route in reversed(others)}.values()
    opening = max(
        (r.actions[: steps_alike(r, wait)] for r in firsts for wait in r.waits[:4]), key=len
    )
    longer = opening + bytes(1)  # played only if Mario lives through the opening
    lived = min(len(_views(config, level, longer, wait)) for wait in range(config.noops + 1))
    return opening if lived == len(longer) else opening[: max(0, lived - _STEPS_TO_ESCAPE)]

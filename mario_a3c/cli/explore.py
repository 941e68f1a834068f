"""Search for a route, to see if a stage can be cleared. It reads RAM, so it is not an agent."""

import argparse
import json
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mario_a3c.errors import InputError, RunError
from mario_a3c.settings.config import parse_setting
from mario_a3c.settings.fields import parse_path

if TYPE_CHECKING:
    from mario_a3c.games.routes import Route
    from mario_a3c.mario.stages.levels import Level

_ACTIONS = "complex"  # pipes need `down`
_FRAME_SKIP = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--env", default="1-1", help="a stage, a .txt file or folder, or a list (default: 1-1)"
    )
    parser.add_argument(
        "-o", "--output", default="routes", metavar="DIR", help="for the routes (default: routes)"
    )
    parser.add_argument(
        "--minutes", default=10, metavar="M", help="give up on a stage after this (default: 10)"
    )
    parser.add_argument("--seed", metavar="N", default=0, help="(default: 0)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(options: argparse.Namespace) -> None:
    from mario_a3c.games.families import find_game
    from mario_a3c.mario.stages.levels import ANY_GENERATED, parse_levels
    from mario_a3c.mario.stages.pool import StagePool
    from mario_a3c.storage.route_file import ROUTE_SUFFIX

    if find_game(options.env).is_unknown:
        raise InputError(
            f"explore reads Super Mario Bros.'s memory, and {options.env} is another game; "
            "train on it, and then `record RUN --journey` shows what was found"
        )
    levels = parse_levels(options.env)
    if not levels or levels[0].whole_game or ANY_GENERATED in levels:
        raise InputError(
            f"explore needs stages, such as 4-4, all, generated-17 or my-stage.txt; "
            f"not {options.env}"
        )
    seconds = 60 * parse_setting("minutes", options.minutes)
    seed = parse_setting("seed", options.seed)
    folder = parse_path("the routes", options.output)
    names = (level.name if level.drawing or level.own_rom else level.short_id for level in levels)
    paths = [folder / f"{name}{ROUTE_SUFFIX}" for name in names]
    for level, path in zip(levels, paths, strict=True):
        _check_route_file(path, level)

    pool = StagePool.of(levels)
    stages = {}
    for level, path in zip(levels, paths, strict=True):
        found = _explore(level, seed, seconds, path)
        stages[pool.key(level)] = found
        line = f"{pool.key(level)}: {_outcome(found)} ({found['seconds']:.1f} s)"
        print(line, file=sys.stderr if options.json else sys.stdout, flush=True)
    if options.json:
        print(json.dumps({"env": find_game(options.env).id, "stages": stages}))
    missed = [name for name, found in stages.items() if not found["cleared"]]
    if missed:
        has_more = any(not stages[name]["exhausted"] for name in missed)
        advice = "try more --minutes or a --seed" if has_more else "nowhere new was left to go"
        raise RunError(f"found no route for {', '.join(missed)}; {advice}")


def _outcome(found: dict[str, Any]) -> str:
    from mario_a3c.mario.rules.screen import BLOCK_PIXELS

    if found["cleared"]:
        cleared = f"can be cleared, in {found['steps']} steps"
        if found["saved"]:
            return f"{cleared}; the route is {found['route']}"
        return f"{cleared}; {found['route']} already has a route that is as quick, and is kept"
    cause = "probably cannot be cleared" if found["exhausted"] else "time ran out"
    column = found["distance"] // BLOCK_PIXELS + 1
    return f"no route, {cause}; the search got to about column {column}"


def _explore(level: "Level", seed: int, seconds: float, path: Path) -> dict[str, Any]:
    """Search one stage, save the route if it is the best so far, and return the facts to print."""
    from rich.console import Console

    from mario_a3c.mario.search.explorer import Explorer

    explorer = Explorer(level, _ACTIONS, _FRAME_SKIP, [seed])
    archive = explorer.archive
    start = time.monotonic()
    with Console(stderr=True).status(level.name) as status:

        def is_exhausted() -> bool:
            # A real stage may be a maze, where a new place can take very long to find.
            return explorer.is_exhausted and not level.is_original

        def go_on() -> bool:
            status.update(f"{level.name}: {len(archive.places):,} places, up to {archive.distance}")
            return time.monotonic() - start < seconds and not is_exhausted()

        route = explorer.search(go_on)
    found: dict[str, Any] = {"cleared": route is not None, "seconds": time.monotonic() - start}
    if route is None:
        return found | {"distance": archive.distance, "exhausted": is_exhausted()}
    saved = _save_if_best(route, path, level)
    return found | {"steps": len(route.actions), "route": str(path), "saved": saved}


def _check_route_file(path: Path, level: "Level") -> "Route | None":
    """Refuse a file that must not be replaced. Return the route through this stage, if it has one.

    A search's route through an earlier version of a drawn stage may go. One that was played there
    could not be made again, so it stays.
    """
    from mario_a3c.games.families import find_game
    from mario_a3c.storage.outputs import check_output
    from mario_a3c.storage.route_file import read_route

    check_output(path)
    if not path.is_file() or not path.stat().st_size:
        return None
    old = read_route(path)
    if old.env == level.id:
        return old
    if (old.action_set, old.frame_skip) != (_ACTIONS, _FRAME_SKIP):
        raise InputError(
            f"{path} holds a route that was played through {find_game(old.env).short_id}; "
            "move it, or choose another folder with -o"
        )
    return None


def _save_if_best(route: "Route", path: Path, level: "Level") -> bool:
    """Return whether the file now holds this route."""
    from mario_a3c.playing.route_recorder import standing_of
    from mario_a3c.storage.route_file import write_route

    old = _check_route_file(path, level)  # again, as someone may have played during the search
    if old is not None and old != route and standing_of(route) <= standing_of(old):
        return False
    write_route(path, route)
    return True

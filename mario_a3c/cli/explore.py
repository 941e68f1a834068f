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
    from mario_a3c.mario.stages.levels import Level

_ACTIONS, _FRAME_SKIP = "complex", 4  # pipes need `down`
_COLUMN_PIXELS = 16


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
    from mario_a3c.storage.outputs import check_output
    from mario_a3c.storage.route_file import ROUTE_SUFFIX

    levels = parse_levels(options.env)
    if not levels or levels[0].whole_game or ANY_GENERATED in levels:
        raise InputError(
            f"explore needs stages, such as 4-4, all, generated-17 or my-stage.txt; "
            f" not {options.env}"
        )
    seconds = 60 * parse_setting("minutes", options.minutes)
    seed = parse_setting("seed", options.seed)
    folder = parse_path("the routes", options.output)
    names = (level.name if level.drawing else level.short_id for level in levels)
    paths = [folder / f"{name}{ROUTE_SUFFIX}" for name in names]
    for path in paths:
        check_output(path)
    stages, key = {}, StagePool.of(levels).key
    for level, path in zip(levels, paths, strict=True):
        stages[key(level)] = found = _explore(level, seed, seconds, path)
        line = f"{key(level)}: {_outcome(found)} ({found['seconds']:.1f} s)"
        print(line, file=sys.stderr if options.json else sys.stdout, flush=True)
    if options.json:
        print(json.dumps({"env": find_game(options.env).id, "stages": stages}))
    if missed := [name for name, found in stages.items() if not found["cleared"]]:
        has_more = any(not stages[name]["exhausted"] for name in missed)
        advice = "try more --minutes or a --seed" if has_more else "nowhere new was left to go"
        raise RunError(f"found no route for {', '.join(missed)}; {advice}")


def _outcome(found: dict[str, Any]) -> str:
    if found["cleared"]:
        return f"can be cleared, in {found['steps']} steps; the route is {found['route']}"
    cause = "probably cannot be cleared" if found["exhausted"] else "time ran out"
    column = found["distance"] // _COLUMN_PIXELS + 1
    return f"no route, {cause}; the search got to about column {column}"


def _explore(level: "Level", seed: int, seconds: float, path: Path) -> dict[str, Any]:
    from rich.console import Console

    from mario_a3c.mario.search.explorer import Explorer
    from mario_a3c.storage.route_file import write_route

    explorer, start = Explorer(level, _ACTIONS, _FRAME_SKIP, [seed]), time.monotonic()
    archive = explorer.archive
    with Console(stderr=True).status(level.name) as status:

        def is_exhausted() -> bool:
            return explorer.is_exhausted and not level.is_original  # which may be a maze

        def go_on() -> bool:
            status.update(f"{level.name}: {len(archive.places):,} places, up to {archive.distance}")
            return time.monotonic() - start < seconds and not is_exhausted()

        route = explorer.search(go_on)
    found: dict[str, Any] = {"cleared": route is not None, "seconds": time.monotonic() - start}
    if route:
        write_route(path, route)
        found |= {"steps": len(route.actions), "route": str(path)}
    else:
        found |= {"distance": archive.distance, "exhausted": is_exhausted()}
    return found

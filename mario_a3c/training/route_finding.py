"""The routes that a run trains along. They are searched for once, and kept with the run."""

import math
from collections.abc import Callable

from mario_a3c.config import Config
from mario_a3c.errors import InputError
from mario_a3c.games.game import Game
from mario_a3c.games.mario import tiles
from mario_a3c.games.mario.game import MarioGame
from mario_a3c.games.mario.search.rescue import rescue
from mario_a3c.games.mario.search.routes import Route
from mario_a3c.games.mario.search.sturdy import sturdy_route
from mario_a3c.games.mario.search.views import contradicts, shared_opening, start_alike
from mario_a3c.games.mario.stages import ANY_GENERATED, Level, parse_levels
from mario_a3c.storage.route_file import ROUTE_SUFFIX, read_route, write_route
from mario_a3c.storage.run_directory import RunDirectory

_LONGEST_ROUTE_FRAMES = 3000  # roughly; the water stages take the most
_MOST_EXAMPLE_BYTES = 2**33


def check_routes(config: Config, game: Game) -> None:
    if not config.routes:
        return
    if not isinstance(game, MarioGame) or game.is_whole_game or ANY_GENERATED in game.levels:
        raise InputError(f"routes need Mario's stages, each by name, not {config.env}")
    if config.wrapper:
        raise InputError("routes are searched for in the plain game, so they cannot have a wrapper")
    levels = game.levels
    steps = len(levels) * (config.noops + 1) * _LONGEST_ROUTE_FRAMES / config.frame_skip
    step_bytes = math.prod(tiles.SHAPE) if config.observation == "tiles" else config.frame_size**2
    if config.imitation_updates and steps * step_bytes > _MOST_EXAMPLE_BYTES:
        raise InputError(
            "the frames to imitate could exceed 8 GB; lower frame_size or noops, "
            "or train on fewer stages"
        )


def find_routes(config: Config, run: RunDirectory, say: Callable[[str], None]) -> list[Route]:
    if not config.routes:
        return []
    run.routes.mkdir(exist_ok=True)
    routes: list[Route] = []
    for level in parse_levels(config.env):
        alike = [route for route in routes if start_alike(config, level, route.level)]
        routes += _find(config, level, alike, run, say)
    return routes


def _first_route(config: Config, level: Level, alike: list[Route]) -> Route | None:
    """Several stages open on the same picture, where one network has to press the same buttons."""
    route = sturdy_route(config, level, config.seed)
    if route and contradicts(config, route, route.waits[0], alike):
        return (
            sturdy_route(config, level, config.seed, shared_opening(config, level, alike)) or route
        )
    return route


def _find(
    config: Config, level: Level, alike: list[Route], run: RunDirectory, say: Callable[[str], None]
) -> list[Route]:
    routes: list[Route] = []
    name = MarioGame(config.env).pool.key(level)
    for number in range(config.routes):
        path = run.routes / f"{name}-{number}{ROUTE_SUFFIX}"
        if not path.exists():
            if not routes:
                say(f"Searching for a route through {level.name}...")
            route = (
                rescue(config, routes, config.seed, alike)
                if routes
                else _first_route(config, level, alike)
            )
            if not route:
                break
            write_route(path, route)
            won = len({wait for found in (*routes, route) for wait in found.waits})
            say(f"{level.name}, route {number + 1}: {won} of {config.noops + 1} starts are won.")
        routes.append(read_route(path))
        if routes[-1][:3] != (level, config.actions, config.frame_skip):
            raise InputError(f"{path} is for another stage, action set or frame skip")
    if not routes:
        say(f"Found none, so {level.name} is trained without. Pipes need --actions complex.")
    return routes

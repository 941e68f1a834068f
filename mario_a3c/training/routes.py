"""The routes that a run trains along. They are searched for once, and kept with the run."""

from collections.abc import Callable

from mario_a3c.config import Config, usable_cores
from mario_a3c.envs.ids import parse_levels
from mario_a3c.errors import InputError
from mario_a3c.search.explorer import Explorer
from mario_a3c.storage.route_file import ROUTE_SUFFIX, Route, read_route, write_route
from mario_a3c.storage.run_directory import RunDirectory

_SEARCH_SECONDS = 300


def check_head_starts(config: Config) -> None:
    levels = parse_levels(config.env)
    if (config.routes or config.rewind_starts) and (not levels or levels[0].whole_game):
        raise InputError(f"routes and rewind_starts need Mario's stages, not {config.env}")


def find_routes(config: Config, run: RunDirectory, say: Callable[[str], None]) -> list[Route]:
    routes = []
    for level in parse_levels(config.env) if config.routes else ():
        run.routes.mkdir(exist_ok=True)
        for number in range(config.routes):
            path = run.routes / f"{level.name}-{number}{ROUTE_SUFFIX}"
            if not path.exists():
                say(f"Searching {level.name} for route {number + 1} of {config.routes}...")
                wait = number % (1 + config.noops // config.frame_skip)
                seed = [config.seed, number]
                explorer = Explorer(level, config.actions, config.frame_skip, seed, wait)
                if not (route := explorer.search(usable_cores(), _SEARCH_SECONDS)):
                    say(f"Found none. If {level.name} has pipes, it needs --actions complex.")
                    break
                write_route(path, route)
            routes.append(read_route(path))
            if routes[-1][:3] != (level, config.actions, config.frame_skip):
                raise InputError(f"{path} is for another stage, action set or frame skip")
    return routes

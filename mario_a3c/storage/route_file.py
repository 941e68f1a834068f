"""The route file: the buttons that play one episode of an NES game, as JSON."""

import itertools
import json
import re
from pathlib import Path
from typing import Any

from mario_a3c.errors import InputError
from mario_a3c.games import drawings as drawn_stages
from mario_a3c.games import rom_files
from mario_a3c.games.families import find_game
from mario_a3c.games.routes import Route
from mario_a3c.settings.config import parse_setting
from mario_a3c.settings.fields import parse_number
from mario_a3c.storage.outputs import MayReplace, write_output
from mario_a3c.wrappers import ACTION_SETS
from mario_a3c.wrappers.actions import has_button

FORMAT_VERSION = 1
ROUTE_SUFFIX = ".route"

_FORMAT = "mario-a3c route"
_MOST_BYTES = 2**23
_MOST_STEPS = 1_000_000


def write_route(path: Path, route: Route, may_replace: MayReplace = None) -> None:
    """Save a route, with its stage if that is a drawn one. See `check_output` for `may_replace`."""
    names = ACTION_SETS[route.action_set]
    presses = itertools.groupby(route.actions)
    fields = {
        "format": _FORMAT,
        "format_version": FORMAT_VERSION,
        "env": route.env,
        "actions": route.action_set,
        "frame_skip": route.frame_skip,
        "waits": route.waits,
        "presses": [[names[action], len(list(steps))] for action, steps in presses],
    }
    if route.is_journey:
        fields["journey"] = True
    if stages := drawn_stages.pack(route.env):
        fields["stages"] = stages
    write_output(path, (json.dumps(fields) + "\n").encode(), may_replace)


def read_route(path: Path) -> Route:
    """Read a route, and make its drawn stage known. Any other file raises `InputError`."""
    try:
        fields = json.loads(_read_start(path))
        if fields["format"] != _FORMAT:
            raise ValueError("it is other JSON")
        return _parse(fields)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except InputError as error:
        raise InputError(f"cannot use the route {path}: {error}") from error
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a mario-a3c route") from error


def looks_like_route(path: Path) -> bool:
    """Return whether the file calls itself a route, whatever its name is."""
    start = _read_start(path)
    return start.lstrip().startswith(b"{") and f'"{_FORMAT}"'.encode() in start


def _read_start(path: Path) -> bytes:
    """Return as much of the file as a route may have."""
    with path.open("rb") as file:
        return file.read(_MOST_BYTES)


def _parse(fields: dict[str, Any]) -> Route:
    version = parse_number("format_version", fields["format_version"], int, 1, 10**9)
    if version > FORMAT_VERSION:
        raise InputError(f"it has the newer format {version}; upgrade mario-a3c")
    drawn_stages.unpack(fields.get("stages", ""))
    env = _game_id(fields["env"])
    action_set = parse_setting("actions", fields["actions"])
    if find_game(env).is_unknown and not has_button(action_set, "start"):
        raise InputError(f"a ROM's route needs actions with Start, not {action_set}")
    actions = bytearray()
    for name, length in fields["presses"]:
        steps = parse_number("a press's length", length, int, 1, _MOST_STEPS - len(actions))
        action = ACTION_SETS[action_set].index(name)
        actions.extend([action] * steps)
    waits = tuple(parse_setting("noops", wait) for wait in fields["waits"])
    if not (actions and waits):
        raise InputError("it needs at least one press and one wait")
    frame_skip = parse_setting("frame_skip", fields["frame_skip"])
    return Route(env, action_set, frame_skip, bytes(actions), waits, fields.get("journey") is True)


def _game_id(env: str) -> str:
    """Return the id of the route's game. A path is refused: a route must open no other file."""
    if drawn_stages.is_id(env) or rom_files.id_in(env) or re.fullmatch(r"[\w-]+", env):
        game = find_game(env)
        if game.map is not None or game.is_unknown:
            return game.id
    raise InputError("it does not name one stage, or a whole game")

"""A run's journey: the presses that lead from power-on to the furthest place in its archive."""

import os

import numpy as np

from mario_a3c.curiosity.archive.archive import Contents
from mario_a3c.curiosity.archive.places import Place
from mario_a3c.errors import InputError
from mario_a3c.games.families import find_game
from mario_a3c.games.routes import Route
from mario_a3c.settings.config import Config
from mario_a3c.settings.fields import parse_path
from mario_a3c.storage.archive_file import read_archive
from mario_a3c.storage.run_directory import RunDirectory


def journey_of(source: str | os.PathLike[str] | None) -> Route:
    """Return the journey of the run in this directory, pieced together from many episodes."""
    if not isinstance(source, str | os.PathLike):
        raise InputError("a journey is filmed from a run, so name its directory")
    run = RunDirectory(parse_path("the run", source))
    if not (run.is_run and run.archive.exists()):
        raise InputError(
            f"{run.path} is not a run with an archive, so it has no journey; "
            "train with --preset explorer or --go-back"
        )
    config = Config(**run.settings())
    game = find_game(config.env)
    if not game.has_buttons:
        raise InputError(f"a journey is made of an NES's buttons, and {game.id} has none")
    if config.varied_starts:
        raise InputError("varied_starts change the game's memory, so no journey would replay")
    states = game.saved_states(Config.plain(env=config.env))
    assert states

    contents = read_archive(run.archive)
    places = _latest_new_sight(contents) if game.is_unknown else contents.places
    candidates = []
    for place in [contents.victory] if contents.victory else places:
        state = states.unpack(place.state)
        if env := states.route_env(state):
            candidates.append((states.progress(state), place.age, env, place))
    if not candidates:
        raise InputError(f"{run.path} has not reached a place from power-on yet; train it longer")
    *_, env, furthest = max(candidates, key=lambda candidate: candidate[:2])
    return Route.of_presses(env, contents.presses_to(furthest))._replace(is_journey=True)


def _latest_new_sight(contents: Contents) -> list[Place]:
    """Return the oldest place that shows something and looks like no younger one; or else all.

    In an unknown game, only age says how far a place is. But waiting on a pause screen makes it
    older too, and so does a second try after a game over.
    """
    if not contents.places:
        return []
    places = sorted(contents.places, key=lambda place: place.age)
    keys = np.array([place.key for place in places])
    squared_radius = contents.radius_share**2 * keys.var(0).sum()
    for index, key in reversed(list(enumerate(keys))):
        is_blank = not np.ptp(key)
        if not is_blank and (np.square(keys[:index] - key).sum(1) > squared_radius).all():
            return [places[index]]
    return places

"""A run's journey: the presses that lead from power-on to the furthest place in its archive."""

import os

from mario_a3c.curiosity.archive.staleness import depth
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
    candidates = []
    for place in [contents.victory] if contents.victory else contents.places:
        state = states.unpack(place.state)
        if env := states.route_env(state):
            how_far = states.progress(state), depth(place.age, place.staleness)
            candidates.append((how_far, env, place))
    if not candidates:
        raise InputError(f"{run.path} has not reached a place from power-on yet; train it longer")
    _, env, furthest = max(candidates, key=lambda candidate: candidate[0])
    return Route.of_presses(env, contents.presses_to(furthest))._replace(is_journey=True)

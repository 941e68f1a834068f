"""`record`: checks all that is asked for, and then writes the film."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.games.episodes import Episode
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.playing.journey import journey_of
from mario_a3c.playing.match import Match, input_files, parse_episodes
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.playing.player import Player, RoutePlayer
from mario_a3c.settings.fields import parse_choice, parse_number, parse_path
from mario_a3c.storage.outputs import check_output
from mario_a3c.storage.route_file import ROUTE_SUFFIX, write_route
from mario_a3c.viewing import films
from mario_a3c.viewing.crowd.film import CrowdFilm, check_crowd
from mario_a3c.viewing.films import PICTURE_SUFFIX
from mario_a3c.viewing.lineup import Entrant, Lineup, as_list, at_ages, line_up, run_of
from mario_a3c.viewing.overlays import OVERLAYS
from mario_a3c.viewing.race import on_the_start_line, refuse_a_wait
from mario_a3c.viewing.screen_film import ScreenFilm
from mario_a3c.viewing.style import Style, parse_size, parse_title

_SUFFIXES = (".mp4", ".gif", PICTURE_SUFFIX)
_LATEST_MOMENT = 10**6  # seconds
_MOST_TRIES = 10_000  # for the best of them
_LARGEST_CROWD = 1000
_MOST_RIVALS = 8
# The ages of a learning film, as shares of the run's steps.
_AGES_SIDE_BY_SIDE = (0, 0.25, 0.5, 1)
_AGES_OF_A_CROWD = (0, 0.25, 0.5, 0.75, 1)


def record(
    agent: Any,
    path: str | os.PathLike[str],
    *,
    episodes: int = 1,
    panel: bool | None = None,
    size: int | str | None = None,
    title: str | None = None,
    mute: bool = False,
    at: float | None = None,
    best_of: int | None = None,
    speed: float = 1.0,
    saliency: str | None = None,
    tour: bool = False,
    learning: bool = False,
    versus: Any = None,
    race: Any = None,
    crowd: int | None = None,
    journey: bool = False,
    **options: Any,
) -> list[Episode]:
    """Film a player as an .mp4, a .gif or a .png, and return the record of each filmed episode.

    `agent` is a shipped agent's name, a path to an agent, a run or a route, "random", or an object
    with `reset` and `act`. `versus` and `race` take one more of these, or a list of them. The other
    keywords are the flags of `mario-a3c record`, and `options` are those of `evaluate`.
    With `journey`, `agent` is a run, and `path` may be a .route, in which case nothing is filmed.
    """
    output = parse_path("the video", path)
    if journey:
        agent = journey_of(agent)
    opponents = as_list(versus)
    ghosts = as_list(race)
    if len(opponents) + len(ghosts) > _MOST_RIVALS:
        raise InputError(f"a film has room for at most {_MOST_RIVALS} of --versus and --race")
    is_alone = not opponents and not learning and crowd is None
    episodes = parse_episodes(episodes)
    style = Style(
        episodes=episodes,
        panel=is_alone if panel is None else panel,
        best_of=0 if best_of is None else _parse_count("best_of", best_of, episodes, _MOST_TRIES),
        speed=_parse_with_unit("speed", speed, "x", 0.1, 16),
        saliency=None if saliency is None else parse_choice("saliency", saliency, tuple(OVERLAYS)),
        size=None if size is None else parse_size(size),
        title=parse_title(title or ""),
        mute=mute,
        at=None if at is None else _parse_with_unit("at", at, "s", 0, _LATEST_MOMENT),
        crowd=0 if crowd is None else _parse_count("crowd", crowd, 1, _LARGEST_CROWD),
    )
    if journey and output.suffix.lower() == ROUTE_SUFFIX:
        asks_for_a_film = style != Style(panel=True) or tour or learning or opponents or ghosts
        if asks_for_a_film or any(options.values()):
            raise InputError(f"{output} is a route, so it takes none of a film's options")
        write_route(output, agent)
        return []
    _check_format(output, style)
    if ghosts:
        refuse_a_wait(options.get("noops"))

    lineup = line_up(agent, opponents, ghosts, options)
    run = run_of(agent) if learning else None
    if run:
        shares = _AGES_OF_A_CROWD if style.crowd else _AGES_SIDE_BY_SIDE
        lineup.players[:1] = at_ages(lineup.players[0], run, shares)
    _check_lineup(lineup, style, tour)
    check_output(output, inputs=input_files([agent, *opponents, *ghosts], options.get("env")))

    played: list[Episode] = []
    is_gif = output.suffix.lower() == ".gif"
    kind = CrowdFilm(style, played, run, is_gif) if style.crowd else ScreenFilm(style, played)
    with seeded_globals(lineup.players[0].match.seed):
        moments = kind.moments(lineup.by_stage() if tour else [lineup])
        films.write(output, moments, style, lambda: False)
    return played


def film(matches: list[Match], path: Path, cancelled: Callable[[], bool]) -> None:
    """Film one episode of each match in the plain style, until `cancelled` says to stop."""
    lineups = [Lineup([Entrant("", match)], ghosts=[]) for match in matches]
    films.write(path, ScreenFilm(Style(), []).moments(lineups), Style(), cancelled)


def _parse_count(name: str, value: Any, least: int, most: int) -> int:
    return parse_number(name, value, int, least, most)


def _parse_with_unit(name: str, value: Any, unit: str, least: float, most: float) -> float:
    return parse_number(name, str(value).strip().lower().removesuffix(unit), float, least, most)


def _check_format(path: Path, style: Style) -> None:
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES:
        raise InputError(f"cannot write {path}: the name must end in .mp4, .gif or .png")
    if suffix != PICTURE_SUFFIX and style.at is not None:
        raise InputError(f"--at picks the moment for a .png, and {path} is a video")
    if suffix == PICTURE_SUFFIX and style.speed != 1:
        raise InputError(f"--speed is for a video, and {path} is a picture")


def _check_lineup(lineup: Lineup, style: Style, tour: bool) -> None:
    """Refuse whatever would have no effect on any of the players."""
    game = lineup.players[0].match.game
    if style.crowd:
        check_crowd(lineup, style)
    for ghost in lineup.ghosts:
        on_the_start_line(ghost.match)
    if tour and not game.stages:
        raise InputError(f"a tour needs several stages, such as --env 1-1,1-2; not {game.id}")
    everyone = [entrant.match.player for entrant in lineup.players + lineup.ghosts]
    if style.best_of and all(isinstance(player, RoutePlayer) for player in everyone):
        raise InputError("a route plays alike each time, so it has no best episode")
    if style.saliency:
        reasons = [_why_no_saliency(one.match.player, style.saliency) for one in lineup.players]
        if all(reasons):
            raise InputError(reasons[0])


def _why_no_saliency(player: Player, overlay: str) -> str:
    """Return nothing if the player has this overlay."""
    if not isinstance(player, NetworkPlayer) or player.spaces.vector_size:
        return "saliency needs a network that sees pixels or tiles"
    if overlay == "action" or (player.meter and player.meter.has_errors):
        return ""
    bonus = player.checkpoint.config.curiosity
    if parts.is_users(bonus) and not isinstance(bonus, parts.Part):
        return f"this agent's bonus is {bonus!r}; if you trust that code, name it with --curiosity"
    lack = "bonus predicts nothing" if player.meter else "curiosity is off"
    return f"this agent's {lack}, so nothing surprises it; use --saliency action"

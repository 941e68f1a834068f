"""`record`: checks what is asked for, and picks the kind of film."""

import os
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mario_a3c.errors import InputError
from mario_a3c.games.episodes import Episode
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.playing.evaluation import by_stage
from mario_a3c.playing.match import Match, parse_episodes, prepare
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.playing.player import RoutePlayer
from mario_a3c.settings.fields import parse_choice, parse_number, parse_path
from mario_a3c.storage.library import RANDOM
from mario_a3c.storage.outputs import check_output
from mario_a3c.storage.route_file import ROUTE_SUFFIX
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.terminal import flag, printable
from mario_a3c.viewing import films
from mario_a3c.viewing.canvas import missing_characters
from mario_a3c.viewing.composer import OVERLAYS
from mario_a3c.viewing.films import PICTURE_SUFFIX, Style
from mario_a3c.viewing.race import Race

_SUFFIXES = (".mp4", ".gif", PICTURE_SUFFIX)
_SMALLEST, _LARGEST, _LONGEST_TITLE = 240, 1080, 80
_LATEST_MOMENT = 10**6  # seconds
_AGES = (0, 0.25, 0.5, 1)  # as shares of the run's steps
_DOES_NOT_GO_WITH = {
    "learning": ("versus", "race", "tour", "best_of", "saliency", "episodes"),
    "versus": ("race", "best_of", "saliency"),
    "race": ("tour", "best_of"),
}


def record(
    agent: Any,
    path: str | os.PathLike[str],
    *,
    episodes: int = 1,
    panel: bool = True,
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
    **options: Any,
) -> list[Episode]:
    """Write an .mp4, a .gif or a .png, and return the record of each episode that ended.

    The keywords are the flags of `mario-a3c record`. The other options are `evaluate`'s.
    """
    output, episodes = parse_path("the video", path), parse_episodes(episodes)
    style = Style(
        episodes,
        panel,
        0 if best_of is None else parse_number("best_of", best_of, int, episodes, 10_000),
        parse_number("speed", str(speed).lower().removesuffix("x"), float, 0.1, 16),
        None if saliency is None else parse_choice("saliency", saliency, tuple(OVERLAYS)),
        None if size is None else _parse_size(size),
        _parse_title(title or ""),
        mute,
        None if at is None else _parse_moment(at),
    )
    _check_format(output, style)
    _check_together(
        learning=learning,
        versus=versus is not None,
        race=race is not None,
        tour=tour,
        best_of=style.best_of,
        saliency=style.saliency,
        episodes=episodes > 1,
    )
    other, played = race if versus is None else versus, list[Episode]()
    if other is None:
        match, rival = prepare(agent, **options), None
    else:
        match, rival = _pair(agent, other, options)
    _check_match(match, style, tour)
    stages = by_stage if tour else lambda match: [match]
    check_output(output, inputs=[agent, other])
    with seeded_globals(match.seed):
        if learning:
            moments = films.learning(_ages(agent, match), style, played)
        elif rival and versus is not None:
            pairs = zip(stages(match), stages(rival), strict=True)
            moments = films.versus([name_of(agent), name_of(versus)], pairs, style, played)
        elif rival:
            ghost = Race(rival, name_of(agent), name_of(race))
            moments = films.alone([ghost.enter(match)], style, played, ghost)
        else:
            moments = films.alone(stages(match), style, played)
        films.write(output, moments, style, lambda: False)
    return played


def film(matches: list[Match], path: Path, cancelled: Callable[[], bool]) -> None:
    """Film one episode of each, in the plain style, until `cancelled` says so."""
    films.write(path, films.alone(matches, Style(), []), Style(), cancelled)


def name_of(source: Any) -> str:
    """A video is for showing to others, so it has no more of a path than its last part."""
    if isinstance(source, str | os.PathLike):
        return printable(Path(os.path.abspath(source)).name.removesuffix(".safetensors"))
    return "the shipped agent" if source is None else type(source).__name__


def _parse_size(size: Any) -> int:
    rows = str(size).strip().lower().removesuffix("p")
    if not rows.isdecimal() or len(rows) > 4 or int(rows) not in range(_SMALLEST, _LARGEST + 1, 2):
        raise InputError(
            f"size must be an even height from {_SMALLEST}p to {_LARGEST}p, such as 720p; "
            f"not {size!r}"
        )
    return int(rows)


def _parse_title(title: Any) -> str:
    text = unicodedata.normalize("NFC", " ".join(str(title).split()))
    if len(text) > _LONGEST_TITLE:
        raise InputError(f"a title has at most {_LONGEST_TITLE} characters, not {len(text):,}")
    if missing := missing_characters(text):
        raise InputError(f"the title's font, DejaVu Sans, cannot draw {missing!r}")
    return text


def _parse_moment(at: Any) -> float:
    return parse_number("at", str(at).strip().lower().removesuffix("s"), float, 0, _LATEST_MOMENT)


def _check_format(path: Path, style: Style) -> None:
    if (suffix := path.suffix.lower()) not in _SUFFIXES:
        raise InputError(f"cannot write {path}: the name must end in .mp4, .gif or .png")
    if suffix != PICTURE_SUFFIX and style.at is not None:
        raise InputError(f"--at picks the moment for a .png, and {path} is a video")
    if suffix == PICTURE_SUFFIX and style.speed != 1:
        raise InputError(f"--speed is for a video, and {path} is a picture")


def _check_together(**asked: Any) -> None:
    for name, others in _DOES_NOT_GO_WITH.items():
        for other in others:
            if asked[name] and asked[other]:
                raise InputError(f"{flag(name)} does not go with {flag(other)}")


def _check_match(match: Match, style: Style, tour: bool) -> None:
    player = match.player
    if tour and not match.game.stages:
        raise InputError(f"a tour needs several stages, such as --env 1-1,1-2; not {match.game.id}")
    if style.best_of and isinstance(player, RoutePlayer):
        raise InputError("a route plays alike each time, so it has no best episode")
    if style.saliency:
        if not isinstance(player, NetworkPlayer) or player.spaces.vector_size:
            raise InputError("saliency needs a network that sees pixels or tiles")
        if style.saliency == "curiosity" and not (player.meter and player.meter.has_errors):
            lack = "bonus predicts nothing" if player.meter else "curiosity is off"
            raise InputError(f"this agent's {lack}, so nothing surprises it; use --saliency action")


def _pair(first: Any, second: Any, options: dict[str, Any]) -> tuple[Match, Match]:
    """With no env named, both play the first's, unless it has none or the second is a route."""

    def match_for(source: Any, env: str | None) -> Match:
        own: dict[str, Any] = options | {"env": env}
        if source == RANDOM:  # these are meant for the other
            own |= {"greedy": False, "curiosity": None, "encoder": None}
        return prepare(source, **own)

    if first is None or first == RANDOM or str(second).lower().endswith(ROUTE_SUFFIX):
        rival = match_for(second, options.get("env"))
        return match_for(first, rival.game.id), rival
    match = match_for(first, options.get("env"))
    return match, match_for(second, match.game.id)


def _ages(source: Any, match: Match) -> dict[int, Match]:
    is_path = isinstance(source, str | os.PathLike)
    if not is_path or not (run := RunDirectory(parse_path("the run", source))).is_run:
        raise InputError("a learning film needs a run directory")
    if len(ages := run.at_ages(_AGES)) < 2:
        raise InputError(f"{run.path} has saved only one age so far")
    greedy = match.player.greedy
    return {age.step: match._replace(player=NetworkPlayer(age, greedy)) for age in ages}

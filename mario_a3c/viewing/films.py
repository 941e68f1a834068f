"""The kinds of film. Each is a stream of moments, which `write` makes a video or a picture of."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from mario_a3c.errors import InputError
from mario_a3c.games.episodes import Episode, merit
from mario_a3c.playing.evaluation import play_episodes
from mario_a3c.playing.match import Match
from mario_a3c.playing.watching import Episodes, Frame, WatchedGame
from mario_a3c.storage.outputs import output_file
from mario_a3c.viewing.composer import Composer
from mario_a3c.viewing.race import Race
from mario_a3c.viewing.side_by_side import Entrant, SideBySide, in_step
from mario_a3c.viewing.video import write_video

PICTURE_SUFFIX = ".png"

_RESULT_SECONDS = 2  # for which a contest's last picture stays up
_FAST_FORWARD = 8
_FINEST_RATE = 100  # as a denominator
_LEAST_SECONDS = 20  # of a learning film, which ends with its oldest agent's episode


class Style(NamedTuple):
    episodes: int = 1  # of each match
    panel: bool = True
    best_of: int = 0
    speed: float = 1.0
    saliency: str | None = None
    size: int | None = None
    title: str = ""
    mute: bool = False
    at: float | None = None  # the second that a picture shows; None is the last


class Moment(NamedTuple):
    draw: Callable[[], np.ndarray]  # called only if it is shown
    sound: np.ndarray | None
    seconds: Fraction


Moments = Generator[Moment, None, None]  # each film adds its episodes to `played` as they end


def alone(
    matches: Iterable[Match], style: Style, played: list[Episode], race: Race | None = None
) -> Moments:
    labels = [f"Best of {style.best_of:,} episodes"] if style.best_of else []
    composer = Composer(
        style.panel,
        title=style.title,
        labels=labels + _speed_labels(style.speed),
        overlay=style.saliency,
        race=race,
        size=style.size,
    )
    for match in matches:
        with contextlib.closing(WatchedGame(match)) as game:
            for frame in game.frames(_picked(match, style)):
                if frame.result and frame.clock == frame.result["frames"]:
                    verdict = {"verdict": race.verdict(frame.result)} if race else {}
                    played.append(_for_users(frame.result) | verdict)
                draw = functools.partial(composer.compose, game, frame)
                yield Moment(draw, frame.sound, _period(frame))
    if race:
        yield Moment(draw, None, Fraction(_RESULT_SECONDS))


def versus(
    names: Sequence[str], pairs: Iterable[Sequence[Match]], style: Style, played: list[Episode]
) -> Moments:
    """Once one has cleared the stage and seen its ending, the other's play is sped up."""
    layout = SideBySide(style.title, style.size)
    for pair, episode in itertools.product(pairs, range(style.episodes)):
        with _entered(names, pair) as entrants:
            for frames, are_new in in_step([entrant.game for entrant in entrants], episode):
                live = list(itertools.compress(frames, are_new))
                has_winner = any(frame.result and frame.result.get("flag") for frame in frames)
                is_decided = has_winner and not any(frame.result for frame in live)
                haste = _FAST_FORWARD if is_decided else 1
                labels = _speed_labels(style.speed * haste)
                draw = functools.partial(layout.compose, entrants, frames, labels)
                yield Moment(draw, live[0].sound, _period(live[0]) / haste)
            played += [_outcome(game) | {"agent": name} for name, game in entrants]
        yield Moment(draw, None, Fraction(_RESULT_SECONDS))


def learning(ages: dict[int, Match], style: Style, played: list[Episode]) -> Moments:
    """`ages` has a match for each number of steps, youngest first. A young agent may idle long."""
    layout, labels = SideBySide(style.title, style.size), _speed_labels(style.speed)
    with _entered([f"{age:,} steps" for age in ages], list(ages.values())) as entrants:
        games = [entrant.game for entrant in entrants]
        for number, (frames, are_new) in enumerate(in_step(games, 0)):
            if not are_new[-1] and number >= _LEAST_SECONDS * frames[-1].rate:
                break
            oldest = list(itertools.compress(frames, are_new))[-1]
            draw = functools.partial(layout.compose, entrants, frames, labels)
            yield Moment(draw, oldest.sound, _period(oldest))
        played += [_outcome(game) | {"age": age} for age, game in zip(ages, games, strict=True)]


def write(path: Path, moments: Moments, style: Style, cancelled: Callable[[], bool]) -> None:
    with contextlib.closing(moments):
        if path.suffix.lower() == PICTURE_SUFFIX:
            picture = _picture_at(moments, style.at)
            with output_file(path) as partial:
                Image.fromarray(picture).save(partial, "PNG")
            return
        first = next(moments)
        rest = itertools.takewhile(lambda _: not cancelled(), moments)
        frames = _at_speed(itertools.chain([first], rest), first.seconds, style)
        write_video(path, frames, 1 / first.seconds)


def _at_speed(
    moments: Iterable[Moment], period: Fraction, style: Style
) -> Iterator[tuple[np.ndarray, np.ndarray | None]]:
    """Drop or repeat moments, each with its sound, so that the video has one frame rate."""
    ahead, stride = Fraction(), period * Fraction(str(style.speed))
    for moment in moments:
        ahead += moment.seconds
        if ahead > 0:
            frame = moment.draw(), None if style.mute else moment.sound
            while ahead > 0:
                ahead -= stride
                yield frame


def _picture_at(moments: Iterable[Moment], at: float | None) -> np.ndarray:
    elapsed = Fraction()
    for moment in moments:
        elapsed += moment.seconds
        if at is not None and elapsed > Fraction(str(at)):
            return moment.draw()
    if at is not None:
        raise InputError(f"there is no moment at {at:g} s: the film lasts {float(elapsed):.2f} s")
    return moment.draw()


@contextlib.contextmanager
def _entered(names: Sequence[str], matches: Sequence[Match]) -> Iterator[list[Entrant]]:
    with contextlib.ExitStack() as stack:
        yield [
            Entrant(name, stack.enter_context(contextlib.closing(WatchedGame(match))))
            for name, match in zip(names, matches, strict=True)
        ]


def _picked(match: Match, style: Style) -> Episodes:
    if not style.best_of:
        return style.episodes
    scored = sorted(play_episodes(match, style.best_of), key=merit, reverse=True)
    return [episode["episode"] for episode in scored[: style.episodes]]


def _period(frame: Frame) -> Fraction:
    return 1 / Fraction(frame.rate).limit_denominator(_FINEST_RATE)


def _speed_labels(speed: float) -> list[str]:
    return [] if speed == 1 else [f"{speed:g}x speed"]


def _outcome(game: WatchedGame) -> Episode:
    return _for_users(game.episodes[0]) if game.episodes else game.episode_so_far()


def _for_users(episode: Episode) -> Episode:
    return {key: value for key, value in episode.items() if key not in ("episode", "places")}

"""The film of a crowd. Several players, or the ages of a run, have their crowds in turn."""

import contextlib
import dataclasses
import functools
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.games.episodes import Episode
from mario_a3c.games.maps import Sprites, StageMap
from mario_a3c.playing.endings import CLEARED, DIED
from mario_a3c.playing.match import Match
from mario_a3c.playing.player import RandomPlayer, RoutePlayer
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.viewing.crowd.curve import Curve
from mario_a3c.viewing.crowd.direction import Camera, figures_at, speeds_of
from mario_a3c.viewing.crowd.picture import OUT_OF_TIME, PLAYING, CrowdPicture, Words
from mario_a3c.viewing.crowd.tracks import Tracks
from mario_a3c.viewing.crowd.world import World
from mario_a3c.viewing.films import RESULT_SECONDS, Moment, Moments, period_of
from mario_a3c.viewing.labels import SEPARATOR, protocol_labels
from mario_a3c.viewing.lineup import Entrant, Lineup
from mario_a3c.viewing.style import Style

_SECONDS_FOR_AN_AGE = 9  # so that five ages, each with its result, take under a minute
_SECONDS_TO_GROW = 1.5  # the curve, from one age to the next
_BANNER_SECONDS = 2
_SECONDS_STUCK = 30  # with no ground gained, after which a player is stopped


class _Instant(NamedTuple):
    """The crowd on one frame of the film."""

    time: float  # in the game's steps
    figures: np.ndarray
    camera_x: float
    speed: float


def check_crowd(lineup: Lineup, style: Style) -> None:
    game = lineup.players[0].match.game
    if not game.has_positions or game.is_whole_game:
        raise InputError(f"a crowd runs on one of Mario's stages, such as --env 1-1; not {game.id}")
    for_one_episode = {
        "--panel": style.panel,
        "--saliency": style.saliency,
        "--race": lineup.ghosts,
        "--best-of": style.best_of,
        "--episodes": style.episodes > 1,
    }
    for flag, is_asked in for_one_episode.items():
        if is_asked:
            raise InputError(f"a crowd shows all its episodes at once on a map; leave out {flag}")


class CrowdFilm:
    """Adds each crowd's episodes to `played`. `run` is that of the players that have an age."""

    def __init__(
        self, style: Style, played: list[Episode], run: RunDirectory | None, is_gif: bool
    ) -> None:
        self._is_gif = is_gif
        self._style = style
        self._played = played
        self._run = run

    def moments(self, lineups: Iterable[Lineup]) -> Moments:
        """Film each lineup in turn. They have the same players, each time on another stage."""
        for lineup in lineups:
            last_age = max(player.age or 0 for player in lineup.players)
            curve = Curve(self._run, last_age) if self._run else None
            self._picture = CrowdPicture(self._style.size, curve)
            self._curve_reaches = 0
            self._awaits_first_clear = self._run is not None

            stage = _stage_of(lineup.players[0].match)
            sprites = stage.sprites()
            if not sprites:
                raise InputError(f"{stage.env} has no sprites to draw a crowd with")
            music = sprites.music()
            for player in lineup.players:
                match = _without_long_waits(player.match, sprites)
                tracks = Tracks(match, stage, sprites, self._style.crowd)
                with contextlib.closing(tracks):
                    tracks.play()
                    self._played += [
                        lineup.for_users(player, fate.episode) for fate in tracks.fates
                    ]
                    heading = player.heading if len(lineup.players) > 1 else ""
                    yield from self._crowd(player, heading, tracks, stage, sprites, music)

    def _crowd(
        self,
        player: Entrant,
        heading: str,
        tracks: Tracks,
        stage: StageMap,
        sprites: Sprites,
        music: Iterator[np.ndarray | None],
    ) -> Moments:
        rate = sprites.frames_per_second
        if self._is_gif:  # it stores each frame of a scrolling map whole, and has no sound
            rate /= 2
        world = World(stage, sprites, tracks)
        fixed_words = self._fixed_words(player, heading, tracks, sprites)
        clears = [fate.step for fate in tracks.fates if fate.episode["flag"]]
        first_clear = min(clears, default=np.inf) if self._awaits_first_clear else np.inf
        banner_frames = 0
        curve_start = self._curve_reaches
        curve_end = self._curve_reaches = max(curve_start, player.age or 0)

        def draw(instant: _Instant, banner: str, age: int) -> np.ndarray:
            speed = round(instant.speed * self._style.speed, 1)
            words = fixed_words._replace(
                counts=_counts(tracks, instant.time),
                speed="" if speed == 1 else f"{speed:g}x speed",
                banner=banner,
            )
            picture = world.draw(instant.time, instant.figures)
            return self._picture.draw(picture, instant.camera_x, words, age)

        longest = _SECONDS_FOR_AN_AGE if self._run else np.inf
        for frame, instant in enumerate(_instants(tracks, rate, longest)):
            banner = ""
            if instant.time >= first_clear and banner_frames < _BANNER_SECONDS * rate:
                banner = "First clear!"
                banner_frames += 1
                self._awaits_first_clear = False
            elif instant.time >= tracks.steps:
                banner = _describe_best(tracks)
            age = round(np.interp(frame / rate, (0, _SECONDS_TO_GROW), (curve_start, curve_end)))
            lazily = functools.partial(draw, instant, banner, age)
            yield Moment(lazily, next(music), period_of(rate))

    def _fixed_words(
        self, player: Entrant, heading: str, tracks: Tracks, sprites: Sprites
    ) -> Words:
        stage = tracks.fates[0].episode["stage"]
        who = sprites.name if tracks.size == 1 else f"{tracks.size:,} {sprites.name}s"
        crowd = f"{who} on {stage}"
        facts = [player.caption, *protocol_labels(player.match)]
        if OUT_OF_TIME in _counts(tracks, 0) and not isinstance(player.match.player, RoutePlayer):
            facts.append(f"stopped when stuck for {_SECONDS_STUCK} s")
        if self._style.title:
            facts.insert(0, crowd)
        return Words(self._style.title or crowd, SEPARATOR.join(facts), {}, heading, "", "")


def _without_long_waits(match: Match, sprites: Sprites) -> Match:
    """Standing at a wall until the game's clock runs out takes long to play, and shows nothing."""
    if isinstance(match.player, RoutePlayer):
        return match
    steps = round(_SECONDS_STUCK * sprites.frames_per_second / match.settings.frame_skip)
    return match._replace(settings=dataclasses.replace(match.settings, stall_steps=steps))


def _instants(tracks: Tracks, rate: float, longest_seconds: float) -> Iterator[_Instant]:
    """Yield the crowd on each frame: its play, sped up to fit the time, and then its result."""
    speeds = speeds_of(tracks)
    seconds = (1 / speeds).sum() / tracks.steps_per_second
    speeds *= max(1, np.ceil(2 * seconds / longest_seconds) / 2)  # by halves, for a round label
    camera = Camera()
    time = 0.0
    while time < tracks.steps:
        speed = speeds[int(time)]
        figures = figures_at(tracks, time)
        camera.follow(figures, speed / rate)
        yield _Instant(time, figures, camera.x, speed)
        time += speed * tracks.steps_per_second / rate

    # The camera goes to where the best of them got.
    furthest = max((fate.sprite.x for fate in tracks.fates if fate.sprite), default=camera.x)
    nobody = figures[:0]
    for _ in range(round(RESULT_SECONDS * rate)):
        camera.move_towards(furthest, 2 / rate)
        yield _Instant(tracks.steps, nobody, camera.x, 1)


def _counts(tracks: Tracks, time: float) -> dict[str, int]:
    """Count the players by how they stand. "Out of time" is there only if it comes to that."""
    counts = Counter({PLAYING: 0, CLEARED: 0, DIED: 0})
    for fate in tracks.fates:
        ending = fate.episode["ending"]
        if ending not in (CLEARED, DIED):
            ending = OUT_OF_TIME
        has_ended = fate.step <= time
        counts[ending] += has_ended
        counts[PLAYING] += not has_ended
    return dict(counts)


def _describe_best(tracks: Tracks) -> str:
    episodes = [fate.episode for fate in tracks.fates]
    clears = [episode["length"] for episode in episodes if episode["flag"]]
    if clears:
        return f"Fastest clear: {min(clears) / tracks.steps_per_second:.1f} s"
    return f"Best distance: {max(episode['distance'] for episode in episodes):,}"


def _stage_of(match: Match) -> StageMap:
    """In a game of several stages, or of generated ones, it is that of the first episode."""
    if match.game.map:
        return match.game.map
    anyone = RandomPlayer(match.player.spaces)  # the stage depends on the seed alone
    with contextlib.closing(WatchedGame(match._replace(player=anyone))) as game:
        position = next(game.frames(1)).position
    assert position
    return position.map

"""The film of one or several players' own screens, played in step."""

import contextlib
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from mario_a3c.games.episodes import Episode, merit
from mario_a3c.playing.evaluation import play_episodes
from mario_a3c.playing.frames import Frame
from mario_a3c.playing.match import Match
from mario_a3c.playing.player import RoutePlayer
from mario_a3c.playing.watching import Episodes, WatchedGame
from mario_a3c.viewing.composer import Composer, Showing
from mario_a3c.viewing.films import RESULT_SECONDS, Moment, Moments, period_of
from mario_a3c.viewing.labels import speed_labels
from mario_a3c.viewing.lineup import Entrant, Lineup
from mario_a3c.viewing.race import Race
from mario_a3c.viewing.style import Style

_FAST_FORWARD = 8
_SECONDS_FOR_THE_YOUNG = 20  # that a run's young ages may play, even if all others are done


class ScreenFilm:
    """Adds each episode that it films to `played`, in the order of the players."""

    def __init__(self, style: Style, played: list[Episode]) -> None:
        self._style = style
        self._played = played
        self._composer = Composer(
            style.panel, title=style.title, overlay=style.saliency, size=style.size
        )

    def moments(self, lineups: Iterable[Lineup]) -> Moments:
        """Film each lineup in turn. They have the same players, each time on another stage."""
        for lineup in lineups:
            matches = self._start_race(lineup)
            picks = [self._pick_episodes(match) for match in matches]
            if len(matches) == 1:
                # One game plays all the episodes, so a whole game goes on with its next life.
                episodes = picks[0] if self._style.best_of else self._style.episodes
                yield from self._round(lineup, matches, [episodes])
                continue
            for numbers in zip(*picks, strict=True):
                yield from self._round(lineup, matches, [[number] for number in numbers])

    def _start_race(self, lineup: Lineup) -> list[Match]:
        """Play the ghosts, if there are any. Return the players' matches."""
        matches = [player.match for player in lineup.players]
        if not lineup.ghosts:
            return matches
        race = Race(lineup.players[0].name if len(matches) == 1 else "This player")
        for ghost in lineup.ghosts:
            best = self._pick_episodes(race.enter(ghost.match))[0]
            race.add_ghost(ghost.match, ghost.name, best)
        self._composer.race = race
        return [race.enter(match) for match in matches]

    def _pick_episodes(self, match: Match) -> Sequence[int]:
        """Return the numbers of the episodes to film."""
        style = self._style
        if not style.best_of or isinstance(match.player, RoutePlayer):
            return range(style.episodes)
        scored = sorted(play_episodes(match, style.best_of), key=merit, reverse=True)
        return [episode["episode"] for episode in scored[: style.episodes]]

    def _round(self, lineup: Lineup, matches: list[Match], episodes: list[Episodes]) -> Moments:
        """Film each player's episodes, all from the same start."""
        with contextlib.ExitStack() as stack:
            games = [stack.enter_context(contextlib.closing(WatchedGame(m))) for m in matches]
            is_finished = False
            try:
                yield from self._play(lineup, games, episodes)
                is_finished = True
            finally:  # a picture of an early moment stops the film in mid-play
                for player, game in zip(lineup.players, games, strict=True):
                    own = game.episodes
                    if is_finished and not own:
                        own = [game.episode_so_far()]
                    self._played += [lineup.for_users(player, self._judged(one)) for one in own]

    def _play(self, lineup: Lineup, games: list[WatchedGame], episodes: list[Episodes]) -> Moments:
        players = lineup.players
        streams = [game.frames(own) for game, own in zip(games, episodes, strict=True)]
        for frames, playing in _in_step(streams):
            awaited = [place for place in playing if not players[place].is_young]
            heard = frames[awaited[0] if awaited else playing[-1]]
            if not awaited and heard.clock > _SECONDS_FOR_THE_YOUNG * heard.rate:
                break
            haste = _FAST_FORWARD if _is_decided(frames, playing) else 1
            draw = functools.partial(self._draw, players, games, frames, haste)
            yield Moment(draw, heard.sound, period_of(heard.rate) / haste)
        if len(players) > 1 or lineup.ghosts:
            still = functools.partial(self._draw, players, games, frames, 1)
            yield Moment(still, None, Fraction(RESULT_SECONDS))

    def _draw(
        self, players: list[Entrant], games: list[WatchedGame], frames: list[Frame], haste: int
    ) -> np.ndarray:
        style = self._style
        labels = [f"Best of {style.best_of:,} episodes"] if style.best_of else []
        self._composer.labels = labels + speed_labels(style.speed * haste)
        return self._composer.compose(
            [
                Showing(game, frame, player.heading, player.caption)
                for player, game, frame in zip(players, games, frames, strict=True)
            ]
        )

    def _judged(self, episode: Episode) -> Episode:
        race = self._composer.race
        return episode | {"verdict": race.verdict(episode)} if race else episode


def _in_step(streams: Sequence[Iterator[Frame]]) -> Iterator[tuple[list[Frame], list[int]]]:
    """Yield a frame of each game, and which games still play. One that is over keeps its last."""
    shown: list[Frame] = []
    for frames in itertools.zip_longest(*streams):
        shown = [frame or shown[place] for place, frame in enumerate(frames)]
        yield shown, [place for place, frame in enumerate(frames) if frame]


def _is_decided(frames: Sequence[Frame], playing: Sequence[int]) -> bool:
    """Whether someone has cleared the stage, and nobody is in the scene that ends an episode."""
    has_winner = any(frame.result and frame.result.get("flag") for frame in frames)
    return has_winner and not any(frames[place].result for place in playing)

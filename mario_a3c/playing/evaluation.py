"""Scores an agent by the evaluation protocol."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from mario_a3c.errors import InputError
from mario_a3c.games.coverage import Coverage
from mario_a3c.games.episodes import Episode, episode_means
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.maths.statistics import mean_interval, wilson_interval
from mario_a3c.playing.episodes import EVALUATION, play
from mario_a3c.playing.match import Match, parse_episodes, prepare
from mario_a3c.playing.player import RoutePlayer
from mario_a3c.wrappers.base import Options

Scored = Iterator[tuple[int, Episode]]  # each with its stage's place in the list

_OF_A_GAME = ("stages_cleared", "deaths", "finished", "stage", "warped")


def play_episodes(
    match: Match,
    episodes: int,
    stream: int = EVALUATION,
    cancelled: Callable[[], bool] = lambda: False,
    stages: Sequence[Options] = (None,),
) -> Iterator[Episode]:
    size = int(min(match.game.games_at_once(match.settings), episodes, match.player.most_games))
    with contextlib.closing(match.counting_lives(match.game.batch(match.settings, size))) as games:
        for turn in play(match.player, games, range(episodes), match.seed, stream, stages=stages):
            yield from turn.finished
            if cancelled():
                return


def play_stages(match: Match, episodes: int) -> Scored:
    """Each stage gets the episodes that it would get alone. The stages share a batch."""
    stages = [game.entry for game in match.game.stages.values()] or [None]
    for episode in play_episodes(match, episodes * len(stages), stages=stages):
        episode["episode"], stage = divmod(episode["episode"], len(stages))
        yield stage, episode


def summarize(env: str, episodes: list[Episode]) -> dict[str, Any]:
    episodes = sorted(episodes, key=lambda episode: episode["episode"])
    means = episode_means(episodes)
    summary: dict[str, Any] = {"env": env, "episodes": len(episodes)}
    for key in ("return", "distance"):
        if (name := f"mean_{key}") in means:
            summary[name] = means[name]
            summary[f"{name}_ci95"] = list(mean_interval([episode[key] for episode in episodes]))
    for key in ("flag", "solved"):
        if (name := f"{key}_rate") in means:
            wins = sum(episode[key] for episode in episodes)
            summary[name] = means[name]
            summary[f"{name}_ci95"] = list(wilson_interval(wins, len(episodes)))
    summary |= Coverage.of(episodes).as_metric()
    if "deaths" in episodes[0]:
        summary["games"] = [{key: episode[key] for key in _OF_A_GAME} for episode in episodes]
    return summary


def by_stage(match: Match) -> list[Match]:
    return [match._replace(game=game) for game in match.game.stages.values()] or [match]


def score(
    match: Match, episodes: int, play_all: Callable[[Match, int], Scored] = play_stages
) -> dict[str, Any]:
    if isinstance(match.player, RoutePlayer):
        raise InputError("a route is not an agent, and has no score; `play` or `record` it")
    played: list[list[Episode]] = [[] for _ in by_stage(match)]
    with seeded_globals(match.seed):
        for stage, episode in play_all(match, episodes):
            played[stage].append(episode)
    protocol: dict[str, Any] = {"sticky_frames": match.settings.sticky_frames}
    summary = summarize(match.game.id, [episode for own in played for episode in own]) | protocol
    for (name, game), own in zip(match.game.stages.items(), played, strict=False):
        summary.setdefault("stages", {})[name] = summarize(game.id, own) | protocol
    return summary


def evaluate(
    agent: Any = None,
    *,
    env: str | None = None,
    episodes: int = 100,
    seed: int = 0,
    greedy: bool = False,
    sticky: float = 0.0,
    emulator: str | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Return what `mario-a3c eval --json` prints. The keywords are its flags."""
    episodes = parse_episodes(episodes)
    return score(
        prepare(
            agent, env=env, seed=seed, greedy=greedy, sticky=sticky, emulator=emulator, **options
        ),
        episodes,
    )

"""Scores an agent by the evaluation protocol."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any

from mario_a3c.errors import InputError
from mario_a3c.games.coverage import Coverage
from mario_a3c.games.episodes import Episode, episode_means
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.maths.intervals import mean_interval, rate_interval
from mario_a3c.playing.episodes import EVALUATION, play
from mario_a3c.playing.match import Match, parse_episodes, prepare
from mario_a3c.playing.player import RandomPlayer, RoutePlayer
from mario_a3c.wrappers.base import Options

Scored = Iterator[tuple[int, Episode]]  # each episode, after the index of its stage in the list

# Each figure of a score: the fact of an episode that it averages, and how its interval is found.
_FIGURES: dict[str, tuple[str, Callable[[Sequence[float]], tuple[float, float] | None]]] = {
    "mean_return": ("return", mean_interval),
    "mean_distance": ("distance", lambda distances: mean_interval(distances, floor=0)),
    "mean_places": ("place_count", lambda counts: mean_interval(counts, floor=0)),
    "flag_rate": ("flag", rate_interval),
    "solved_rate": ("solved", rate_interval),
}
_WHOLE_GAME_FACTS = ("stages_cleared", "deaths", "finished", "stage", "warped")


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
    """Score an agent, and return what `mario-a3c eval --json` prints. The keywords are its flags.

    `agent` is a file, a run directory, a shipped agent's name, "random", or any object with
    `reset` and `act`. In a list of stages, each stage gets `episodes`.
    """
    episodes = parse_episodes(episodes)
    match = prepare(
        agent, env=env, seed=seed, greedy=greedy, sticky=sticky, emulator=emulator, **options
    )
    return score(match, episodes)


def play_episodes(
    match: Match,
    episodes: int,
    stream: int = EVALUATION,
    cancelled: Callable[[], bool] = lambda: False,
    stages: Sequence[Options] = (None,),
) -> Iterator[Episode]:
    """Play several at once, and yield each as it ends. `play` explains `stream` and `stages`."""
    at_once = int(min(match.game.games_at_once(match.settings), episodes, match.player.most_games))
    batch = match.game.batch(match.settings, at_once)
    with contextlib.closing(match.counting_lives(batch)) as games:
        for turn in play(match.player, games, range(episodes), match.seed, stream, stages=stages):
            yield from turn.finished
            if cancelled():
                return


def play_stages(match: Match, episodes: int) -> Scored:
    """Play all the stages of a list in one batch. Each gets the episodes that it would alone."""
    stages = [game.entry for game in match.game.stages.values()] or [None]
    for episode in play_episodes(match, episodes * len(stages), stages=stages):
        number, stage = divmod(episode["episode"], len(stages))
        episode["episode"] = number
        yield stage, episode


def by_stage(match: Match) -> list[Match]:
    """Return a match for each stage of a list, or else just this one."""
    return [match._replace(game=game) for game in match.game.stages.values()] or [match]


def _has_baseline(match: Match) -> bool:
    """Return whether `score` also plays at random. A count of places says little by itself."""
    return match.game.is_unknown and not isinstance(match.player, RandomPlayer)


def score(
    match: Match,
    episodes: int,
    play_all: Callable[[Match, int], Scored] = play_stages,
    with_baseline: bool = True,
) -> dict[str, Any]:
    """Play `episodes` on each stage with `play_all`, and return what `evaluate` does."""
    if isinstance(match.player, RoutePlayer):
        raise InputError("a route is not an agent, and has no score; `play` or `record` it")
    played: list[list[Episode]] = [[] for _ in by_stage(match)]
    with seeded_globals(match.seed):
        for stage, episode in play_all(match, episodes):
            played[stage].append(episode)
    protocol: dict[str, Any] = {"sticky_frames": match.settings.sticky_frames}
    summary = summarize(match.game.id, played) | protocol
    if match.game.is_unknown:  # it pays nothing
        del summary["mean_return"], summary["mean_return_ci95"]
    if with_baseline and _has_baseline(match):
        chance = score(match._replace(player=RandomPlayer(match.player.spaces)), episodes)
        summary["random_mean_places"] = chance["mean_places"]
        summary["random_coverage"] = chance["coverage"]
    if match.game.stages:
        summary["stages"] = {
            name: summarize(game.id, [own]) | protocol
            for (name, game), own in zip(match.game.stages.items(), played, strict=True)
        }
    return summary


def summarize(env: str, stages: Sequence[Sequence[Episode]]) -> dict[str, Any]:
    """Return the means of these episodes, a list for each stage, with their 95% intervals."""
    episodes = sorted((each for own in stages for each in own), key=_number)
    means = episode_means(episodes)
    # Episodes of one stage are alike, so over several stages it is the stages that are the sample.
    units = stages if len(stages) > 1 else [[episode] for episode in episodes]
    summary: dict[str, Any] = {"env": env, "episodes": len(episodes)}
    for name, (fact, find_interval) in _FIGURES.items():
        if name in means:
            interval = find_interval([fmean(each[fact] for each in unit) for unit in units])
            summary[name] = means[name]
            summary[f"{name}_ci95"] = list(interval) if interval else None
    summary |= Coverage.of(episodes).as_metric()
    if "deaths" in episodes[0]:
        summary["games"] = [{fact: game[fact] for fact in _WHOLE_GAME_FACTS} for game in episodes]
    return summary


def _number(episode: Episode) -> int:
    return episode["episode"]

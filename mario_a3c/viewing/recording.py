"""Records an agent's play."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.games.episodes import Episode, merit
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.playing.evaluation import by_stage, play_episodes
from mario_a3c.playing.match import Match, parse_episodes, prepare
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.playing.player import RoutePlayer
from mario_a3c.playing.stage_agents import StageAgents
from mario_a3c.playing.watching import Episodes, WatchedGame
from mario_a3c.settings import parse_choice, parse_number, parse_path
from mario_a3c.storage.atomic import prepare_output
from mario_a3c.viewing.composer import OVERLAYS, Composer
from mario_a3c.viewing.learning_film import film_learning
from mario_a3c.viewing.video import at_speed, check_suffix, write_video


class Style(NamedTuple):
    episodes: int = 1  # of each match
    panel: bool = True
    best_of: int = 0
    speed: float = 1.0
    saliency: str | None = None


def record(
    agent: Any,
    path: str | os.PathLike[str],
    *,
    env: str | None = None,
    episodes: int = 1,
    seed: int = 0,
    greedy: bool = False,
    sticky: float = 0.0,
    emulator: str | None = None,
    panel: bool = True,
    best_of: int | None = None,
    speed: float = 1.0,
    saliency: str | None = None,
    tour: bool = False,
    learning: bool = False,
    **options: Any,
) -> list[Episode]:
    """Write an .mp4 or a .gif, and return each episode's record. The options are `evaluate`'s."""
    check_suffix(output := parse_path("the video", path))
    episodes = parse_episodes(episodes)
    style = Style(
        episodes,
        panel,
        0 if best_of is None else parse_number("best_of", best_of, int, episodes, 10_000),
        parse_number("speed", str(speed).lower().removesuffix("x"), float, 0.1, 16),
        None if saliency is None else parse_choice("saliency", saliency, tuple(OVERLAYS)),
    )
    options |= {"env": env, "seed": seed, "greedy": greedy, "sticky": sticky, "emulator": emulator}
    if learning:
        if tour or style.best_of or style.saliency or episodes > 1:
            raise InputError("a learning film is one episode at each age, with nothing added")
        return film_learning(agent, output, style.speed, options)
    match = prepare(agent, **options)
    _check(match, style, tour)
    prepare_output(output)
    with seeded_globals(match.seed):
        return film(by_stage(match) if tour else [match], output, style)


def _check(match: Match, style: Style, tour: bool) -> None:
    player = match.player
    if tour and not match.game.stages:
        raise InputError(f"a tour needs several stages, such as --env 1-1,1-2; not {match.game.id}")
    if style.best_of and isinstance(player, RoutePlayer):
        raise InputError("a route plays alike each time, so it has no best episode")
    if style.saliency:
        if not isinstance(player, NetworkPlayer | StageAgents) or player.spaces.vector_size:
            raise InputError("saliency needs a network that sees pixels or tiles")
        if style.saliency == "curiosity" and not player.meter:
            raise InputError("this agent has no curiosity; use --saliency action")


def _picked(match: Match, style: Style) -> Episodes:
    if not style.best_of:
        return style.episodes
    played = sorted(play_episodes(match, style.best_of), key=merit, reverse=True)
    return [episode["episode"] for episode in played[: style.episodes]]


def film(
    matches: list[Match],
    path: Path,
    style: Style = Style(),  # noqa: B008
    cancelled: Callable[[], bool] = lambda: False,
) -> list[Episode]:
    composer, episodes = Composer(style.panel), list[Episode]()
    composer.overlay = style.saliency
    composer.labels += [f"Best of {style.best_of:,} episodes"] * bool(style.best_of)
    composer.labels += [f"{style.speed:g}x speed"] * (style.speed != 1)

    def pictures(playthrough: WatchedGame) -> Iterator[np.ndarray]:
        for match in matches:
            if match is not playthrough.match:
                playthrough = stack.enter_context(contextlib.closing(WatchedGame(match)))
            for frame in at_speed(playthrough.frames(_picked(match, style)), style.speed):
                yield composer.compose(playthrough, *frame)
                if cancelled():
                    return
            episodes.extend(playthrough.episodes)

    with contextlib.ExitStack() as stack:
        first = stack.enter_context(contextlib.closing(WatchedGame(matches[0])))
        write_video(path, pictures(first), first.frames_per_second)
    return [{k: v for k, v in played.items() if k != "episode"} for played in episodes]

"""Records an agent's play."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mario_a3c.games.episodes import Episode
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.playing.match import Match, parse_episodes, prepare
from mario_a3c.playing.watching import Playthrough
from mario_a3c.settings import parse_path
from mario_a3c.storage.atomic import prepare_output
from mario_a3c.viewing.panel import Composer
from mario_a3c.viewing.video import check_suffix, write_video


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
    **options: Any,
) -> list[Episode]:
    """Write an .mp4 or a .gif, and return each episode's record. The options are `evaluate`'s."""
    output = parse_path("the video", path)
    check_suffix(output)
    episodes = parse_episodes(episodes)
    match = prepare(
        agent, env=env, seed=seed, greedy=greedy, sticky=sticky, emulator=emulator, **options
    )
    prepare_output(output)
    with seeded_globals(match.seed):
        return film(match, output, episodes, panel)


def film(
    match: Match,
    path: Path,
    episodes: int = 1,
    panel: bool = True,
    cancelled: Callable[[], bool] = lambda: False,
) -> list[Episode]:
    def pictures() -> Iterator[np.ndarray]:
        composer = Composer(playthrough, panel)
        for frame in playthrough.frames(episodes):
            yield composer.compose(*frame)
            if cancelled():
                return

    with contextlib.closing(Playthrough(match)) as playthrough:
        write_video(path, pictures(), playthrough.frames_per_second)
    return [{k: v for k, v in played.items() if k != "episode"} for played in playthrough.episodes]

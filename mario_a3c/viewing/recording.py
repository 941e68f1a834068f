"""Records an agent's play."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from mario_a3c.config import Config, parse_setting
from mario_a3c.games.episodes import Episode
from mario_a3c.playing.agent import AgentSource, prepare
from mario_a3c.playing.evaluation import parse_episodes
from mario_a3c.playing.network_player import Brain
from mario_a3c.playing.watching import Performance
from mario_a3c.storage.atomic import prepare_output
from mario_a3c.viewing.panel import Composer
from mario_a3c.viewing.video import check_suffix, write_video


def record(
    agent: AgentSource,
    path: str | os.PathLike[str],
    *,
    env: str | None = None,
    episodes: int = 1,
    seed: int = 0,
    greedy: bool = False,
    sticky: float = 0.0,
    emulator: str | None = None,
    panel: bool = True,
) -> list[Episode]:
    """Write an .mp4 or a .gif, and return each episode's record, as in episodes.jsonl."""
    output = Path(os.path.expanduser(path))
    check_suffix(output)
    episodes, seed = parse_episodes(episodes), parse_setting("seed", seed)
    brain, config = prepare(agent, env, emulator, sticky)
    prepare_output(output)
    return film(brain, config, output, episodes, seed, greedy, panel)


def film(
    brain: Brain,
    config: Config,
    path: Path,
    episodes: int = 1,
    seed: int = 0,
    greedy: bool = False,
    panel: bool = True,
    cancelled: Callable[[], bool] = lambda: False,
) -> list[Episode]:
    composer, caption = Composer(panel), brain.caption

    def pictures() -> Iterator[np.ndarray]:
        for screen, thought in performance.frames(episodes):
            yield composer.compose(screen, thought, caption)
            if cancelled():
                return

    with contextlib.closing(Performance(brain, config, seed, greedy)) as performance:
        write_video(path, pictures(), performance.frames_per_second)
    return performance.episodes

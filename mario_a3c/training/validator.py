"""Scores checkpoints in the background, while the workers go on."""

import contextlib
import dataclasses
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from mario_a3c.config import Config
from mario_a3c.envs.episodes import episode_means
from mario_a3c.playback.agent import PROTOCOL_NOOPS, Brain
from mario_a3c.playback.evaluation import VALIDATION, Arena
from mario_a3c.playback.recording import film
from mario_a3c.storage.agent_file import Checkpoint

Verdict = tuple[Checkpoint, dict[str, float]]


class Validator:
    def __init__(self, start: Checkpoint, videos: Path | None) -> None:
        # Training's cut-offs stay on: an agent that stands still would cost more than the training.
        self._config: Config = dataclasses.replace(start.config, sticky=0, noops=PROTOCOL_NOOPS)
        self._brain, self._videos = Brain(start), videos
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="validator")
        self._cancelled = threading.Event()
        self._job: Future[Verdict | None] | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None

    def start(self, checkpoint: Checkpoint) -> None:
        self._job = self._thread.submit(self._validate, checkpoint)

    def take_verdict(self) -> Verdict | None:
        """Return the scored checkpoint and its episodes' means, once they are ready."""
        if self._job is None or not self._job.done():
            return None
        job, self._job = self._job, None
        return job.result()

    def close(self) -> None:
        self._cancelled.set()
        self._thread.shutdown()

    def _validate(self, checkpoint: Checkpoint) -> Verdict | None:
        config, cancelled = self._config, self._cancelled.is_set
        self._brain.update(checkpoint)
        with contextlib.closing(Arena(config, config.validate_episodes)) as arena:
            episodes = list(arena.play(self._brain, config.seed, VALIDATION, cancelled=cancelled))
        if cancelled():
            return None
        if self._videos:
            path = self._videos / f"step-{checkpoint.step:012}.mp4"
            film(self._brain, config, path, seed=config.seed, cancelled=cancelled)
        means = episode_means(episodes)
        ranking = ("flag_rate", "mean_distance") if "flag_rate" in means else ("mean_return",)
        return dataclasses.replace(checkpoint, score=[means[name] for name in ranking]), means

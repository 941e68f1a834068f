"""Scores checkpoints in the background, while the workers go on."""

import dataclasses
import threading
from collections.abc import Callable
from pathlib import Path

from mario_a3c.errors import describe_error, users_traceback
from mario_a3c.games.episodes import episode_means
from mario_a3c.games.families import find_game
from mario_a3c.playing.episodes import VALIDATION
from mario_a3c.playing.evaluation import play_episodes
from mario_a3c.playing.match import Match
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.settings.config import Config
from mario_a3c.settings.groups.mario import COACHING_SETTINGS, MarioSettings
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.atomic import WriteError
from mario_a3c.training.clock import AwakeClock
from mario_a3c.viewing.recording import film

Verdict = tuple[Checkpoint, dict[str, float]]

_START_SECONDS = 30  # more for the first step, which waits for its environments and its graph
_JOIN_SECONDS = 2.0
# What makes one checkpoint better than another. A game uses the first of these that it has.
_RANKINGS = (("flag_rate", "mean_distance"), ("mean_places",), ("mean_return",))


def _settings_for(config: Config) -> MarioSettings:
    """Return the settings that a validation plays with: training's, without its help.

    Episodes are still cut short, or an agent that stands still would take longer to score than
    to train. The buttons still slip, or an agent that knows the stage by heart would win.
    """
    no_help = {name: getattr(MarioSettings, name) for name in COACHING_SETTINGS}
    noops = find_game(config.env).protocol["noops"]
    return dataclasses.replace(config.game_settings, noops=noops, **no_help)


def scores_compare(earlier: Config, now: Config) -> bool:
    """Return whether a score from validation under `earlier` can be beaten fairly, and ever."""
    then = dataclasses.replace(_settings_for(earlier), emulator=now.emulator)
    has_as_many = earlier.validate_episodes == now.validate_episodes
    return bool(now.validate_every) and has_as_many and then == _settings_for(now)


class _Validation(threading.Thread):
    """Scores one checkpoint, and films it if there is a folder for `videos`."""

    def __init__(self, checkpoint: Checkpoint, player: NetworkPlayer, videos: Path | None) -> None:
        super().__init__(name="validator", daemon=True)  # a daemon, because it may hang
        self.checkpoint = checkpoint
        self._player = player
        self._videos = videos
        self._clock = AwakeClock(longest_gap=1.0)
        self._heard_at = self._clock.read() + _START_SECONDS
        self.is_cancelled = False
        self.means: dict[str, float] = {}
        self.error: BaseException | None = None

    @property
    def silence(self) -> float:
        return self._clock.read() - self._heard_at

    def run(self) -> None:
        try:
            self._validate()
        except BaseException as error:
            self.error = error

    def _check_in(self) -> bool:
        """Note that it has not hung, and return whether it should stop."""
        self._heard_at = self._clock.read()
        return self.is_cancelled

    def _validate(self) -> None:
        config = self.checkpoint.config
        game = find_game(config.env).for_validation()
        settings = _settings_for(config)
        match = Match(self._player, game, settings, config.seed)
        self._player.update(self.checkpoint)
        played = play_episodes(match, config.validate_episodes, VALIDATION, self._check_in)
        self.means = episode_means(list(played))
        if self._videos and not self.is_cancelled:
            self._heard_at += _START_SECONDS
            path = self._videos / f"step-{self.checkpoint.step:012}.mp4"
            film([match], path, cancelled=self._check_in)


class Validator:
    """A validation that fails or hangs is reported and skipped, and training goes on."""

    def __init__(self, start: Checkpoint, videos: Path | None, warn: Callable[[str], None]) -> None:
        self._player = NetworkPlayer(start)
        self._videos = videos
        self._warn = warn
        self._hang_seconds = start.config.hang_seconds
        self._job: _Validation | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None

    def start(self, checkpoint: Checkpoint) -> None:
        self._job = _Validation(checkpoint, self._player, self._videos)
        self._job.start()

    def take_verdict(self) -> Verdict | None:
        """Return the scored checkpoint and its episodes' means, once ready. Call this often."""
        job = self._job
        if job is None or (job.is_alive() and job.silence < self._hang_seconds):
            return None
        self._job = None
        job.is_cancelled = True
        if isinstance(job.error, WriteError):
            raise job.error
        if job.is_alive() or job.error:
            trouble = f"failed: {describe_error(job.error)}" if job.error else "hung"
            trouble += f"; skipping it\n{users_traceback(job.error)}".rstrip()
            self._warn(f"the validation of step {job.checkpoint.step:,} {trouble}")
            return None
        ranking = next(names for names in _RANKINGS if names[0] in job.means)
        score = [job.means[name] for name in ranking]
        return dataclasses.replace(job.checkpoint, score=score), job.means

    def close(self) -> None:
        if self._job:
            self._job.is_cancelled = True
            self._job.join(_JOIN_SECONDS)

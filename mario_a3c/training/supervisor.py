"""Starts the workers, and keeps the logs, the checkpoints and the window while they train."""

import contextlib
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from mario_a3c.curiosity.archive.archive import Archive
from mario_a3c.games.families import find_game
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.archive_file import write_archive
from mario_a3c.storage.jsonl import Row
from mario_a3c.storage.logs import RunLogs
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.training.alarms import Alarms
from mario_a3c.training.best import BestAgent
from mario_a3c.training.parameter_server import ParameterServer
from mario_a3c.training.progress import Progress, describe_play
from mario_a3c.training.tally import Tally
from mario_a3c.training.validator import Validator
from mario_a3c.training.worker import Job
from mario_a3c.training.worker_pool import Backend, WorkerPool

if TYPE_CHECKING:
    from mario_a3c.training.live_view import LiveView

_SECONDS_BETWEEN_REPORTS = 2.0
_LEAST_REPORTS = 40  # so that even a short run has a curve
_NAP_SECONDS = 0.05
_AGES = 4  # slim copies of the agent that a run keeps, evenly spaced


def _free_kernels() -> None:
    """TensorFlow keeps the compiled form of each graph that has run, long after the graph."""
    from tensorflow.python.eager import context  # only now that `runtime` has set it up

    context.context().clear_kernel_cache()


class Supervisor:
    """Runs on the main thread. It alone writes files, draws, and hears of signals."""

    def __init__(
        self,
        start: Checkpoint,
        job: Job,
        archive: Archive | None,
        run: RunDirectory,
        progress: Progress,
        backend: Backend,
        videos: bool,
        callback: Callable[[Row], Any] | None,
    ) -> None:
        self._config = start.config
        self._run = run
        self._progress = progress
        self._callback = callback
        self._server = ParameterServer(start)
        self._archive = archive
        self._workers = WorkerPool(
            job._replace(archive=archive), self._server, backend, progress.warn
        )
        self._validator = Validator(start, run.videos if videos else None, progress.warn)
        self._best = BestAgent(run, progress.warn)
        self._tally = Tally(start.step, start.seconds, find_game(start.config.env), run.places)
        self._logs = RunLogs(run, start.step)
        self._alarms = Alarms(start.config.curiosity_weight, start.spaces.continuous)
        self._view: LiveView | None = None
        self._has_told_victory = archive is not None and archive.victory is not None
        self._is_called_off = False  # by the callback
        self._for_next_row: dict[str, float] = {"resumed_at": start.step} if start.step else {}

        # When each chore was last done.
        self._saved_at = time.monotonic()
        self._reported_at = time.monotonic()
        self._reported_share = self._server.share_done()
        self._validated_step = start.step
        self._age = int(_AGES * self._server.share_done())

    def open_window(self) -> None:
        from mario_a3c.training.live_view import LiveView

        self._view = LiveView(self._server, self._run, self._progress, self._archive)

    def run(self, interrupted: Callable[[], bool]) -> None:
        """Train until the budget is spent. However it ends, the newest weights are saved."""
        with contextlib.ExitStack() as stack:
            stack.callback(_free_kernels)
            stack.callback(self._progress.close)
            stack.callback(self._validator.close)
            stack.callback(self._report)
            stack.callback(self._best.save, is_last_chance=True)
            try:
                self._workers.start(self._view.atlas if self._view else None)
                self._watch(interrupted)
            finally:
                if self._view:
                    self._view.close()
                self._workers.stop()
                self._server.stop_clock()
                self._save()
            if self._config.validate_every:
                self._validate_last(interrupted)

    def _watch(self, interrupted: Callable[[], bool]) -> None:
        while self._server.share_done() < 1 and not interrupted() and not self._is_called_off:
            if self._view and self._view.is_open:
                self._take_reports()
                self._view.tick()
                if not self._view.is_open:
                    self._progress.say("The window is closed; training goes on.")
            else:
                time.sleep(_NAP_SECONDS)
            if not interrupted():  # Ctrl+C also ends a game's own processes, which is no failure
                self._do_chores()

    def _do_chores(self) -> None:
        """Do whatever is due: a line of the log, a checkpoint, or a validation."""
        now = time.monotonic()
        self._take_verdict()
        share_done = self._server.share_done()
        if share_done >= 1:
            return  # the last report waits for the last validation
        self._workers.inspect()
        is_further = share_done - self._reported_share >= 1 / _LEAST_REPORTS
        if is_further or now - self._reported_at >= _SECONDS_BETWEEN_REPORTS:
            self._report()
        if now - self._saved_at >= self._config.checkpoint_seconds:
            self._saved_at = now
            self._save()
            self._best.save()
        age = int(_AGES * share_done)
        if age > self._age:
            self._age = age
            self._run.keep_age(self._server.checkpoint())
        every = self._config.validate_every
        is_due = every and self._server.step // every > self._validated_step // every
        if is_due and not self._validator.busy:
            self._start_validation()

    def _save(self) -> None:
        self._run.save(self._server.checkpoint())
        if self._archive is not None:
            write_archive(self._run.archive, self._archive.contents())

    def _take_reports(self) -> None:
        reports = self._workers.take_reports()
        self._tally.add(reports)
        if self._view and self._view.is_open:
            self._view.follow(reports)

    def _report(self) -> None:
        """Sum up the rollouts since the last report as one row of metrics, and show it."""
        self._reported_at = time.monotonic()
        self._reported_share = self._server.share_done()
        self._take_reports()
        if not self._tally.has_news:
            return
        row, by_worker, episodes = self._tally.close_interval(self._server.seconds)
        row |= self._for_next_row | self._server.dropped
        row |= {
            "learning_rate": self._config.learning_rate * self._server.rate_share,
            "replaced_workers": self._workers.replaced,
        }
        if self._archive is not None:
            row["archive_size"] = len(self._archive)
        self._for_next_row = {}
        for stage, step in self._tally.take_new_stages().items():
            self._progress.say(f"Found {stage} at step {step:,}.")
        if self._archive is not None and self._archive.victory:
            row["victory_length"] = self._archive.victory.age
            if not self._has_told_victory:
                self._has_told_victory = True
                self._progress.say(f"Found the game's end by step {row['step']:,}.")
        self._logs.write(row, by_worker, episodes)
        self._progress.show(row, self._server.share_done())
        if self._view and self._view.is_open:
            self._view.report(row, episodes)
        for warning in self._alarms.warnings(row):
            self._progress.warn(warning)
        answer = self._callback(dict(row)) if self._callback else None
        if isinstance(answer, bool | np.bool_) and not answer:
            self._is_called_off = True

    def _start_validation(self) -> None:
        checkpoint = self._server.checkpoint()
        self._validated_step = checkpoint.step
        self._validator.start(checkpoint)

    def _take_verdict(self) -> None:
        verdict = self._validator.take_verdict()
        if verdict is None:
            return
        checkpoint, means = verdict
        self._for_next_row |= {f"validation_{name}": value for name, value in means.items()}
        self._for_next_row["validation_step"] = checkpoint.step
        is_best = self._best.offer(checkpoint)
        note = "  (best so far)" if is_best else ""
        self._progress.say(f"Validation at step {checkpoint.step:,}: {describe_play(means)}{note}")

    def _validate_last(self, interrupted: Callable[[], bool]) -> None:
        while not interrupted():
            self._take_verdict()
            if not self._validator.busy:
                if self._validated_step == self._server.step:
                    return
                self._progress.say("Scoring the final weights...")
                self._start_validation()
            time.sleep(_NAP_SECONDS)

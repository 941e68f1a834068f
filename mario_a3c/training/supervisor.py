"""Starts the workers, and keeps the logs, the checkpoints and the window while they train."""

import contextlib
import time
from collections.abc import Callable

from mario_a3c.storage.agent_file import Checkpoint, write_checkpoint
from mario_a3c.storage.logs import RunLogs
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.training.progress import Progress, describe_play
from mario_a3c.training.shared_model import SharedModel
from mario_a3c.training.tally import Tally
from mario_a3c.training.threads import WorkerThreads
from mario_a3c.training.validator import Validator

_SECONDS_BETWEEN_REPORTS = 2.0
_NAP_SECONDS = 0.05


class Supervisor:
    def __init__(
        self, start: Checkpoint, run: RunDirectory, progress: Progress, videos: bool
    ) -> None:
        self._config, self._run, self._progress = start.config, run, progress
        self._model = SharedModel(start)
        self._tally = Tally(start.step, start.seconds)
        self._validator = Validator(start, run.videos if videos else None)
        self._validated_step = start.step
        self._validation: dict[str, float] = {}
        self._best_score = run.best_score()
        self._saved_at = self._reported_at = time.monotonic()
        self._logs = RunLogs(run, start.step)
        self._workers = WorkerThreads(start.config, self._model)

    def run(self, interrupted: Callable[[], bool], render: bool) -> None:
        """Train until the budget is spent. However it ends, the newest weights are saved."""
        with contextlib.ExitStack() as stack:
            for part in (self._logs, self._progress, self._validator):
                stack.callback(part.close)
            stack.callback(self._report)
            try:
                self._watch(interrupted, render)
            finally:
                self._workers.stop()
                self._model.stop_clock()
                self._run.save(self._model.checkpoint())
            if self._workers.failure:
                raise self._workers.failure
            if self._config.validate_every:
                self._validate_last(interrupted)

    def _watch(self, interrupted: Callable[[], bool], render: bool) -> None:
        with contextlib.ExitStack() as stack:
            view = None
            if render:
                from mario_a3c.training.live_view import LiveView

                view = stack.enter_context(contextlib.closing(LiveView(self._model)))
            while self._workers.running and not interrupted():
                if view and view.is_open:
                    view.tick()
                    if not view.is_open:
                        self._progress.say("The window is closed; training goes on.")
                else:
                    time.sleep(_NAP_SECONDS)
                self._do_chores()

    def _do_chores(self) -> None:
        now, every = time.monotonic(), self._config.validate_every
        self._take_verdict()
        if self._model.progress >= 1:
            return  # the last report waits for the last validation
        if now - self._reported_at >= _SECONDS_BETWEEN_REPORTS:
            self._report()
        if now - self._saved_at >= self._config.checkpoint_seconds:
            self._saved_at = now
            self._run.save(self._model.checkpoint())
        due = every and self._model.step // every > self._validated_step // every
        if due and not self._validator.busy:
            self._start_validation()

    def _report(self) -> None:
        self._reported_at = time.monotonic()
        self._tally.add(self._workers.take_reports())
        if not self._tally.has_news:
            return
        row, by_worker, episodes = self._tally.close_interval(self._model.seconds)
        row |= self._validation | {
            "learning_rate": self._config.learning_rate * self._model.rate_share,
            "rejected_updates": self._model.rejected_updates,
        }
        self._validation = {}
        self._logs.write(row, by_worker, episodes)
        self._progress.show(row, self._model.progress)

    def _start_validation(self) -> None:
        checkpoint = self._model.checkpoint()
        self._validated_step = checkpoint.step
        self._validator.start(checkpoint)

    def _take_verdict(self) -> None:
        if not (verdict := self._validator.take_verdict()):
            return
        checkpoint, means = verdict
        self._validation = {f"validation_{name}": value for name, value in means.items()}
        self._validation["validation_step"] = checkpoint.step
        is_best = checkpoint.score >= self._best_score
        if is_best:
            self._best_score = checkpoint.score
            write_checkpoint(self._run.best, checkpoint)
        note = "  (best so far)" if is_best else ""
        self._progress.say(f"Validation at step {checkpoint.step:,}: {describe_play(means)}{note}")

    def _validate_last(self, interrupted: Callable[[], bool]) -> None:
        while not interrupted():
            self._take_verdict()
            if not self._validator.busy:
                if self._validated_step == self._model.step:
                    return
                self._progress.say("Scoring the final weights...")
                self._start_validation()
            time.sleep(_NAP_SECONDS)

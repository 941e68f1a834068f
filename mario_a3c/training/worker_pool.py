"""Keeps the workers going: a thread drives each, and one that raises or hangs is replaced."""

import contextlib
import queue
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Generator

from mario_a3c.config import Config
from mario_a3c.errors import RunError, describe_error
from mario_a3c.training.clock import AwakeClock
from mario_a3c.training.link import DismissedError, Link, NotFiniteError
from mario_a3c.training.shared_model import SharedModel
from mario_a3c.training.worker import Report

# Takes the settings, the worker's index, its link and its first step. Yields once a rollout.
Backend = Callable[[Config, int, Link, int], Generator[Report, None, None]]

# For each worker, within an hour: a long run on machines that come and go must not use them up.
_MOST_REPLACEMENTS, _FORGIVEN_SECONDS = 3, 3600
# A first rollout may have to compile the console, and workers take turns to trace their graphs.
_START_SECONDS, _START_SECONDS_PER_WORKER = 30, 5
_PATIENCE_FOR_A_CORE = 15
_FINISH_SECONDS, _LEAVE_SECONDS = 3.5, 0.5


class _Shift(threading.Thread):
    """One worker, from its start to its end or its failure."""

    def __init__(self, index: int, link: Link, work: Callable[["_Shift"], None]) -> None:
        # A daemon, so that an environment that hangs cannot keep the program from ending.
        super().__init__(target=work, args=(self,), name=f"worker-{index}", daemon=True)
        self.index, self.link = index, link
        self.has_reported = False
        self.was_announced_waiting = False
        self.heard_at = 0.0
        self.error: BaseException | None = None


class Crew:
    def __init__(
        self, config: Config, model: SharedModel, backend: Backend, warn: Callable[[str], None]
    ) -> None:
        self._config, self._model, self._backend, self._warn = config, model, backend, warn
        self._reports: queue.SimpleQueue[Report] = queue.SimpleQueue()
        self._stopping = threading.Event()
        self._clock = AwakeClock(longest_gap=1.0)
        self._failed_at: dict[int, list[float]] = defaultdict(list)
        self._shifts: list[_Shift] = []
        self.replaced = 0

    def start(self) -> None:
        self._shifts = [self._begin(index) for index in range(self._config.threads)]

    def take_reports(self) -> list[Report]:
        return [self._reports.get() for _ in range(self._reports.qsize())]

    def inspect(self) -> None:
        """Replace the workers that have failed, or raise RunError. Call this often."""
        now = self._clock.read()
        for shift in list(self._shifts):
            if isinstance(shift.error, NotFiniteError):
                raise shift.error
            if shift.error:
                self._replace(shift, f"failed: {describe_error(shift.error)}", now)
            elif shift.link.awaits_a_core and not all(s.link.awaits_a_core for s in self._shifts):
                self._excuse(shift, now)
            elif (silence := now - shift.heard_at) > self._patience(shift):
                self._replace(shift, _describe_silence(shift, silence), now)

    def stop(self) -> None:
        """Give the rollouts under way a moment to finish. After this, the model stays as it is."""
        self._stopping.set()
        _join([shift for shift in self._shifts if shift.has_reported], _FINISH_SECONDS)
        for shift in self._shifts:
            shift.link.is_cut = True
        _join(self._shifts, _LEAVE_SECONDS)

    def _begin(self, index: int) -> _Shift:
        shift = _Shift(index, Link(self._config, self._model), self._work)
        shift.heard_at = self._clock.read()
        shift.start()
        return shift

    def _work(self, shift: _Shift) -> None:
        rollouts = self._backend(self._config, shift.index, shift.link, self._model.step)
        try:
            with contextlib.suppress(DismissedError), contextlib.closing(rollouts):
                for report in rollouts:
                    report.metrics.update(shift.link.take_metrics())
                    shift.has_reported, shift.heard_at = True, self._clock.read()
                    self._reports.put(report)
                    if self._stopping.is_set() or self._model.progress >= 1:
                        return
        except BaseException as error:  # an environment that calls sys.exit is a failure too
            shift.error = error

    def _patience(self, shift: _Shift) -> float:
        starting = _START_SECONDS + _START_SECONDS_PER_WORKER * self._config.threads
        return self._config.hang_seconds + (0 if shift.has_reported else starting)

    def _excuse(self, shift: _Shift, now: float) -> None:
        """A worker may wait for room for as long as another is training."""
        if now - shift.heard_at < _PATIENCE_FOR_A_CORE:
            return
        shift.heard_at = now
        if not shift.was_announced_waiting:
            shift.was_announced_waiting = True
            self._warn(f"worker {shift.index} is waiting for a free core; the others train on")

    def _replace(self, shift: _Shift, trouble: str, now: float) -> None:
        shift.link.is_cut = True
        recent = [at for at in self._failed_at[shift.index] if now - at < _FORGIVEN_SECONDS]
        if len(recent) >= _MOST_REPLACEMENTS:
            raise RunError(
                f"worker {shift.index} {trouble}; it had been replaced {len(recent)} times, "
                "so training has stopped after a save"
            ) from shift.error
        self._failed_at[shift.index] = [*recent, now]
        self.replaced += 1
        self._warn(f"worker {shift.index} {trouble}; replacing it")
        self._shifts[shift.index] = self._begin(shift.index)


def _join(shifts: list[_Shift], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for shift in shifts:
        shift.join(max(0.0, deadline - time.monotonic()))


def _describe_silence(shift: _Shift, seconds: float) -> str:
    if shift.link.awaits_a_core:
        return f"found no free core in {seconds:.0f} s"
    return f"hung for {seconds:.0f} s (raise --hang-seconds if a rollout does take so long)"

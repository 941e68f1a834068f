"""Keeps the workers going: a thread drives each, and one that raises or hangs is replaced."""

import contextlib
import queue
import threading
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Generator

from mario_a3c import machine
from mario_a3c.errors import InputError, NotFiniteError, RunError, describe_error, users_traceback
from mario_a3c.games.maps import Atlas
from mario_a3c.training.clock import AwakeClock
from mario_a3c.training.local_client import DismissedError, LocalClient
from mario_a3c.training.parameter_server import ParameterServer
from mario_a3c.training.worker import Job, Report

Backend = Callable[[Job, LocalClient], Generator[Report, None, None]]  # it yields once a rollout

_MOST_REPLACEMENTS = 3  # of each worker
_FORGIVEN_SECONDS = 3600  # then a failure no longer counts, so a long run can lose many machines
_START_SECONDS = 30  # more for a first rollout: a worker on Ray may have to compile the console
_START_SECONDS_PER_WORKER = 5  # and workers take turns to trace their graphs
_SECONDS_TO_FIND_A_CORE = 15  # before the user is told that a worker waits
_FINISH_SECONDS = 3.5  # for the rollouts under way, when the run stops
_LEAVE_SECONDS = 0.5  # for the workers to close their games after that


class _WorkerThread(threading.Thread):
    """One worker, from its start to its end or its failure."""

    def __init__(
        self, index: int, client: LocalClient, work: Callable[["_WorkerThread"], None]
    ) -> None:
        # A daemon, so that an environment that hangs cannot keep the program from ending.
        super().__init__(target=work, args=(self,), name=f"worker-{index}", daemon=True)
        self.index = index
        self.client = client
        self.has_reported = False
        self.was_announced_waiting = False
        self.heard_at = 0.0
        self.error: BaseException | None = None


class WorkerPool:
    """The supervisor's workers. Only the supervisor's thread may call it."""

    def __init__(
        self, job: Job, server: ParameterServer, backend: Backend, warn: Callable[[str], None]
    ) -> None:
        self._job = job
        self._config = job.config
        self._server = server
        self._backend = backend
        self._warn = warn
        self._reports: queue.SimpleQueue[Report] = queue.SimpleQueue()
        self._stopping = threading.Event()
        self._clock = AwakeClock(longest_gap=1.0)
        self._failed_at: dict[int, list[float]] = defaultdict(list)
        self._workers: list[_WorkerThread] = []
        self._shown: set[str] = set()
        self.replaced = 0

    def start(self, atlas: Atlas | None = None) -> None:
        """With an atlas, each report also says where the worker's players were."""
        self._job = self._job._replace(atlas=atlas)
        self._workers = [self._begin(index) for index in range(self._config.threads)]

    def take_reports(self) -> list[Report]:
        """Return one for each rollout that has ended since the last call."""
        return [self._reports.get() for _ in range(self._reports.qsize())]

    def inspect(self) -> None:
        """Replace the workers that have failed, or raise RunError. Call this often."""
        now = self._clock.read()
        is_any_placed = any(not worker.client.awaits_a_core for worker in self._workers)
        for worker in list(self._workers):
            silence = now - worker.heard_at
            if isinstance(worker.error, NotFiniteError | InputError):
                raise worker.error
            if worker.error:
                self._replace(worker, f"failed: {describe_error(worker.error)}", now)
            elif machine.compilations:  # which may take minutes
                worker.heard_at = now
            elif worker.client.awaits_a_core and is_any_placed:
                self._excuse(worker, now)
            elif silence > self._patience(worker):
                self._replace(worker, _describe_silence(worker, silence), now)

    def stop(self) -> None:
        """Give the rollouts under way a moment to finish. After this, no weight changes."""
        self._stopping.set()
        _join([worker for worker in self._workers if worker.has_reported], _FINISH_SECONDS)
        for worker in self._workers:
            worker.client.is_dismissed = True
        _join(self._workers, _LEAVE_SECONDS)

    def _begin(self, index: int) -> _WorkerThread:
        worker = _WorkerThread(index, LocalClient(self._config, self._server), self._work)
        worker.heard_at = self._clock.read()
        worker.start()
        return worker

    def _work(self, worker: _WorkerThread) -> None:
        rollouts = self._backend(
            self._job._replace(worker=worker.index, first_step=self._server.step), worker.client
        )
        try:
            with contextlib.suppress(DismissedError), contextlib.closing(rollouts):
                for report in rollouts:
                    report.metrics.update(worker.client.take_metrics())
                    worker.has_reported = True
                    worker.heard_at = self._clock.read()
                    self._reports.put(report)
                    if self._stopping.is_set() or self._server.share_done() >= 1:
                        return
        except BaseException as error:  # an environment that calls sys.exit is a failure too
            worker.error = error

    def _patience(self, worker: _WorkerThread) -> float:
        """Return the seconds of silence after which it counts as hung."""
        starting = _START_SECONDS + _START_SECONDS_PER_WORKER * self._config.threads
        return self._config.hang_seconds + (0 if worker.has_reported else starting)

    def _excuse(self, worker: _WorkerThread, now: float) -> None:
        """A worker may wait for room for as long as another is training."""
        if now - worker.heard_at < _SECONDS_TO_FIND_A_CORE:
            return
        worker.heard_at = now
        if not worker.was_announced_waiting:
            worker.was_announced_waiting = True
            self._warn(f"worker {worker.index} is waiting for a free core; the others train on")

    def _replace(self, worker: _WorkerThread, trouble: str, now: float) -> None:
        worker.client.is_dismissed = True
        recent = [at for at in self._failed_at[worker.index] if now - at < _FORGIVEN_SECONDS]
        if len(recent) >= _MOST_REPLACEMENTS:
            raise RunError(
                f"worker {worker.index} {trouble}; it had been replaced {len(recent)} times, "
                "so training has stopped after a save"
            ) from worker.error
        self._failed_at[worker.index] = [*recent, now]
        self.replaced += 1
        self._warn(f"worker {worker.index} {trouble}; replacing it{self._details(worker.error)}")
        self._workers[worker.index] = self._begin(worker.index)

    def _details(self, error: BaseException | None) -> str:
        """Return the traceback, the first time that it is seen."""
        if error is None:
            return ""
        text = "".join(traceback.format_exception(error))
        if isinstance(error, RunError):  # a Ray actor's comes as a note
            text = "".join(getattr(error, "__notes__", ())) or users_traceback(error)
        is_new = text not in self._shown
        self._shown.add(text)
        return f"\n{text}".rstrip() if is_new else ""


def _join(workers: list[_WorkerThread], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for worker in workers:
        worker.join(max(0.0, deadline - time.monotonic()))


def _describe_silence(worker: _WorkerThread, seconds: float) -> str:
    if worker.client.awaits_a_core:
        return f"found no free core in {seconds:.0f} s"
    return f"hung for {seconds:.0f} s (raise --hang-seconds if a rollout does take so long)"

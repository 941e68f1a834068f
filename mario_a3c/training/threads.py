"""Runs workers as threads of this process."""

import contextlib
import queue
import threading
import time

from mario_a3c.config import Config
from mario_a3c.envs.factory import build_env
from mario_a3c.errors import RunError
from mario_a3c.training.shared_model import SharedModel
from mario_a3c.training.worker import Report, Worker

_JOIN_SECONDS = 6.0


class WorkerThreads:
    def __init__(self, config: Config, model: SharedModel) -> None:
        self._config, self._model, self._first_step = config, model, model.step
        self._reports: queue.SimpleQueue[Report] = queue.SimpleQueue()
        self._stop = threading.Event()
        self.failure: RunError | None = None
        # Daemons, so that an environment that hangs cannot keep the program from ending.
        self._threads = [
            threading.Thread(target=self._work, args=(index,), name=f"worker-{index}", daemon=True)
            for index in range(config.threads)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def running(self) -> bool:
        return self.failure is None and any(thread.is_alive() for thread in self._threads)

    def take_reports(self) -> list[Report]:
        return [self._reports.get() for _ in range(self._reports.qsize())]

    def stop(self) -> None:
        self._stop.set()
        deadline = time.monotonic() + _JOIN_SECONDS
        for thread in self._threads:
            thread.join(max(0.0, deadline - time.monotonic()))

    def _work(self, index: int) -> None:
        config = self._config
        try:
            with contextlib.ExitStack() as stack:
                envs = []
                for _ in range(config.envs_per_thread):
                    if self._stop.is_set():
                        return
                    envs.append(stack.enter_context(build_env(config)))
                worker = Worker(config, index, envs, self._model, self._first_step)
                while not self._stop.is_set() and self._model.progress < 1:
                    self._reports.put(worker.train_on_rollout())
        except Exception as error:
            self.failure = RunError(f"worker {index} failed: {type(error).__name__}: {error}")
            self.failure.__cause__ = error

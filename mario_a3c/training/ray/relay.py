"""The Ray actor, which runs the ordinary worker.

The shared model stays in the trainer, which an actor cannot call. So the trainer calls the actor:
each call hands over the answer to the worker's last request, and comes back with its next one.
"""

import queue
import threading
from typing import Any

import cv2
import gymnasium as gym
import numpy as np

from mario_a3c.config import Config
from mario_a3c.errors import describe_error
from mario_a3c.games.atari import is_atari
from mario_a3c.storage.route_file import Route

Request = tuple[str, tuple[Any, ...]]  # a method of the link, "report" or "fail", and arguments


class Relay:
    """To the worker, on its own thread, this is the shared model."""

    def __init__(self) -> None:
        self._requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def begin(
        self, config: Config, index: int, first_step: int, routes: list[Route], spec: Any
    ) -> None:
        cv2.setNumThreads(1)  # the actor has one core
        if spec and not is_atari(spec):  # the trainer may have registered the environment itself
            gym.registry.setdefault(spec.id, spec)
        arguments = (config, index, first_step, routes)
        threading.Thread(target=self._work, args=arguments, daemon=True).start()

    def first_request(self) -> Request:
        return self._requests.get()

    def exchange(self, answer: Any) -> Request:
        self._answers.put(answer)
        return self._requests.get()

    def _work(self, config: Config, index: int, first_step: int, routes: list[Route]) -> None:
        try:
            # Imported late, so that a slow start is not taken for a wait for a free core.
            from mario_a3c.training.worker import rollouts

            for report in rollouts(config, index, self, first_step, routes):
                self._ask("report", report)
        except BaseException as error:
            self._ask("fail", describe_error(error))

    def _ask(self, method: str, *arguments: Any) -> Any:
        self._requests.put((method, arguments))
        return self._answers.get()

    def pull(self, name: str) -> Any:
        return self._ask("pull", name)

    def push(self, name: str, gradient: Any) -> float:
        return self._ask("push", name, np.asarray(gradient))

    def reject(self, what: str) -> None:
        self._ask("reject", what)

    def merge(self, name: str, news: Any) -> Any:
        return self._ask("merge", name, news)

    def count(self, steps: int) -> int:
        return self._ask("count", steps)

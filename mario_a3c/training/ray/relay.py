"""The Ray actor, which runs the ordinary worker.

An actor cannot call the trainer, which holds the parameter server. So the trainer calls the actor:
each call hands over the answer to the worker's last request, and comes back with its next one.
"""

import queue
import threading
import traceback
from collections.abc import Callable
from typing import Any

import cv2
import gymnasium as gym
import numpy as np

from mario_a3c.curiosity.archive.places import Drawn, Place, Sightings, Verdict
from mario_a3c.errors import InputError, describe_error
from mario_a3c.games import drawings as drawn_stages
from mario_a3c.games import rom_files
from mario_a3c.games.global_draws import seeded_globals

Request = tuple[str, tuple[Any, ...]]  # what is asked for, such as "pull", and its arguments
Ask = Callable[..., Any]  # takes those, and waits for the trainer's answer


class Relay:
    """The trainer calls the public methods, while the worker runs on a thread of its own."""

    def __init__(self) -> None:
        self._requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def is_placed(self) -> None:
        """Return as soon as Ray has found a core. `first_request` also has TensorFlow to import."""

    def load_rom(self, rom: Any, settings: Any) -> None:
        """Take the trainer's copy of the game's ROM, which stays in memory, and compile for it."""
        from mario_a3c.games.families import find_game

        if rom:
            rom_files.make_known(rom)
        find_game(settings.env).batch(settings, 1).close()

    def first_request(self, job: Any, spec: Any, stages: str, has_archive: bool) -> Request:
        """Start the worker. It needs its game's Gymnasium `spec` and any drawn `stages`."""
        cv2.setNumThreads(1)  # the actor has one core
        if spec:  # the trainer's own program may have registered it
            gym.registry.setdefault(spec.id, spec)
        drawn_stages.unpack(stages)
        if has_archive:
            job = job._replace(archive=RemoteArchive(self._ask))
        threading.Thread(target=self._work, args=[job], daemon=True).start()
        return self._requests.get()

    def exchange(self, answer: Any) -> Request:
        """Answer the worker's last request, and return its next."""
        self._answers.put(answer)
        return self._requests.get()

    def _work(self, job: Any) -> None:
        try:
            from mario_a3c.training.worker import rollouts

            with seeded_globals(job.config.seed, job.first_step, job.worker):
                for report in rollouts(job, RemoteClient(self._ask)):
                    self._ask("report", report)
        except BaseException as error:
            is_refusal = isinstance(error, InputError)
            self._ask("fail", describe_error(error), traceback.format_exc(), is_refusal)

    def _ask(self, method: str, *arguments: Any) -> Any:
        self._requests.put((method, arguments))
        return self._answers.get()


class RemoteClient:
    """A `ParameterClient` that passes each call on to the worker's `LocalClient` in the trainer."""

    def __init__(self, ask: Ask) -> None:
        self._ask = ask

    def pull(self, name: str) -> Any:
        return self._ask("pull", name)

    def push(self, name: str, gradient: Any) -> float:
        return self._ask("push", name, np.asarray(gradient))

    def reject(self, what: str) -> None:
        self._ask("reject", what)

    def merge(self, name: str, sample: Any) -> Any:
        return self._ask("merge", name, sample)

    def count(self, steps: int) -> int:
        return self._ask("count", steps)

    def share_done(self) -> float:
        return self._ask("share_done")


class RemoteArchive:
    """A `SharedArchive` that passes each call on to the trainer's."""

    def __init__(self, ask: Ask) -> None:
        self._ask = ask

    def visit(self, sightings: Sightings) -> Verdict:
        return self._ask("archive", "visit", sightings)

    def add(self, places: list[Place]) -> None:
        self._ask("archive", "add", places)

    def first_ages(self, sceneries: np.ndarray) -> np.ndarray:
        return self._ask("archive", "first_ages", sceneries)

    def keep_victory(self, place: Place) -> None:
        self._ask("archive", "keep_victory", place)

    def draw(self, count: int, frontier_share: float, seed: int) -> list[Drawn]:
        return self._ask("archive", "draw", count, frontier_share, seed)

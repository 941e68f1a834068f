"""The trainer's side of a worker on Ray: it starts the actor, and answers its requests."""

import dataclasses
from collections.abc import Generator
from typing import Any

import gymnasium as gym
import numpy as np
import ray

from mario_a3c.errors import InputError, RunError
from mario_a3c.games.atari import AtariGame
from mario_a3c.games.families import find_game
from mario_a3c.games.mario.drawn import library as drawn_stages
from mario_a3c.training.link import Link
from mario_a3c.training.ray.relay import Relay
from mario_a3c.training.worker import Job, Report

_POLL_SECONDS = 0.25

_RelayActor: Any = ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(Relay)


def remote_rollouts(job: Job, link: Link) -> Generator[Report, None, None]:
    link.awaits_a_core = True
    actor, config = _RelayActor.remote(), job.config
    try:
        _result(actor.is_placed.remote(), link)
        link.awaits_a_core = False
        on_cpu = job._replace(config=dataclasses.replace(config, device="cpu"))
        is_atari = isinstance(find_game(config.env), AtariGame)  # its package registers it
        spec = None if is_atari else gym.registry.get(config.env.rpartition(":")[2])
        stages = drawn_stages.pack(config.env)
        method, arguments = _result(actor.first_request.remote(on_cpu, spec, stages), link)
        while method != "fail":
            answer = None
            if method == "report":
                yield arguments[0]
            else:
                answer = getattr(link, method)(*arguments)
            answer = np.asarray(answer) if method == "pull" else answer
            method, arguments = _result(actor.exchange.remote(answer), link)
        message, remote_traceback, is_refusal = arguments
        error = (InputError if is_refusal else RunError)(message)
        error.add_note(remote_traceback)
        raise error
    finally:
        if ray.is_initialized():
            ray.kill(actor)


def _result(reference: Any, link: Link) -> Any:
    while True:
        link.check()
        try:
            return ray.get(reference, timeout=_POLL_SECONDS)
        except ray.exceptions.GetTimeoutError:
            continue
        except (ray.exceptions.RayActorError, ray.exceptions.ObjectLostError) as error:
            raise RunError(f"its process or its node is gone ({type(error).__name__})") from error

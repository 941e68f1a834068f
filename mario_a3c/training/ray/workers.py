"""The trainer's side of a worker on Ray: it starts the actor, and answers its requests."""

import dataclasses
from collections.abc import Generator
from typing import Any

import gymnasium as gym
import numpy as np
import ray

from mario_a3c.errors import InputError, RunError
from mario_a3c.games import drawings as drawn_stages
from mario_a3c.games.families import find_game
from mario_a3c.training.local_client import LocalClient
from mario_a3c.training.ray.relay import Relay
from mario_a3c.training.worker import Job, Report

_POLL_SECONDS = 0.25

_RelayActor: Any = ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(Relay)


def remote_rollouts(job: Job, client: LocalClient) -> Generator[Report, None, None]:
    client.awaits_a_core = True
    actor, config = _RelayActor.remote(), job.config
    try:
        _result(actor.is_placed.remote(), client)
        client.awaits_a_core = False
        on_cpu = job._replace(config=dataclasses.replace(config, device="cpu"))
        is_known = find_game(config.env).is_self_registering
        spec = None if is_known else gym.registry.get(config.env.rpartition(":")[2])
        stages = drawn_stages.pack(config.env)
        method, arguments = _result(actor.first_request.remote(on_cpu, spec, stages), client)
        while method != "fail":
            answer = None
            if method == "report":
                yield arguments[0]
            else:
                answer = getattr(client, method)(*arguments)
            answer = np.asarray(answer) if method == "pull" else answer
            method, arguments = _result(actor.exchange.remote(answer), client)
        message, remote_traceback, is_refusal = arguments
        error = (InputError if is_refusal else RunError)(message)
        error.add_note(remote_traceback)
        raise error
    finally:
        if ray.is_initialized():
            ray.kill(actor)


def _result(reference: Any, client: LocalClient) -> Any:
    while True:
        client.check()
        try:
            return ray.get(reference, timeout=_POLL_SECONDS)
        except ray.exceptions.GetTimeoutError:
            continue
        except (ray.exceptions.RayActorError, ray.exceptions.ObjectLostError) as error:
            raise RunError(f"its process or its node is gone ({type(error).__name__})") from error

"""The trainer's side of a worker on Ray: it starts the actor, and answers its requests."""

import dataclasses
from collections.abc import Generator
from typing import Any

import gymnasium as gym
import numpy as np
import ray

from mario_a3c.errors import InputError, RunError
from mario_a3c.games import drawings as drawn_stages
from mario_a3c.games import rom_files
from mario_a3c.games.families import find_game
from mario_a3c.machine import compiling
from mario_a3c.training.local_client import LocalClient
from mario_a3c.training.ray.relay import Relay
from mario_a3c.training.worker import Job, Report

_POLL_SECONDS = 0.25

_RelayActor: Any = ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(Relay)


def remote_rollouts(job: Job, client: LocalClient) -> Generator[Report, None, None]:
    """Do what `worker.rollouts` does, in a Ray actor."""
    client.awaits_a_core = True
    actor = _RelayActor.remote()
    try:
        _result(actor.is_placed.remote(), client)
        client.awaits_a_core = False
        _load_rom(actor, job, client)
        method, arguments = _result(_start(actor, job), client)
        while method != "fail":
            answer = None
            if method == "report":
                yield arguments[0]
            elif method == "archive":
                answer = getattr(job.archive, arguments[0])(*arguments[1:])
            elif method == "pull":
                answer = np.asarray(client.pull(*arguments))
            else:
                answer = getattr(client, method)(*arguments)
            method, arguments = _result(actor.exchange.remote(answer), client)
        message, remote_traceback, is_refusal = arguments
        error = (InputError if is_refusal else RunError)(message)
        error.add_note(remote_traceback)
        raise error
    finally:
        if ray.is_initialized():
            ray.kill(actor)


def _load_rom(actor: Any, job: Job, client: LocalClient) -> None:
    """A node may lack a user's ROM, and may take minutes to translate one. That is no hang."""
    env = job.config.env
    rom_id = rom_files.id_in(env)
    if rom_id or env in rom_files.INSTALLED:
        rom = rom_files.look_up(rom_id) if rom_id else None
        settings = dataclasses.replace(job.config.game_settings, wrapper="", inner_wrapper="")
        with compiling():
            _result(actor.load_rom.remote(rom, settings), client)


def _start(actor: Any, job: Job) -> Any:
    """Send the actor its job, and all that only this process knows of the game."""
    env = job.config.env
    portable = job._replace(config=dataclasses.replace(job.config, device="cpu"), archive=None)
    spec = None if find_game(env).is_self_registering else gym.registry.get(env.rpartition(":")[2])
    return actor.first_request.remote(
        portable, spec, drawn_stages.pack(env), job.archive is not None
    )


def _result(reference: Any, client: LocalClient) -> Any:
    """Wait for a call to the actor, unless the worker is dismissed first."""
    while True:
        client.check()
        try:
            return ray.get(reference, timeout=_POLL_SECONDS)
        except ray.exceptions.GetTimeoutError:
            continue
        except (ray.exceptions.RayActorError, ray.exceptions.ObjectLostError) as error:
            raise RunError(f"its process or its node is gone ({type(error).__name__})") from error

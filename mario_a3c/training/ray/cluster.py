"""Starts a private Ray on loopback, or joins the user's cluster."""

import contextlib
import importlib.util
import logging
import os
import secrets
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

from mario_a3c.errors import InputError, RunError, describe_error
from mario_a3c.settings.config import Config
from mario_a3c.terminal import quoted
from mario_a3c.training.signals import before_sudden_exit, exit_at_once

_CONNECT_SECONDS = 5
_STORE_BYTES = 2**28
_STORE_BYTES_PER_WORKER = 2**25

_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",  # it prints a stack trace on SIGTERM
    "RAY_ENABLE_AUTO_CONNECT": "0",  # or a late call would start a new Ray, with its own defaults
}
PRIVATE_ENVIRONMENT = _ENVIRONMENT | {
    # Despite its name, this keeps Ray on loopback on every system. Without it, Ray listens on all
    # addresses and finds its own by aiming a socket at a public one.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # This keeps the machine's other users out, and leaves no file at home. Ray reads it only once.
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
    # At Ray's own low priority, any other work on the machine would make the workers seem to hang.
    "RAY_worker_niceness": "0",
}
# Told that there is no accelerator, Ray does not ask the cloud metadata addresses about one.
PRIVATE_NODE = {"num_gpus": 0, "resources": {"TPU": 0}, "include_dashboard": False}


def check_ray(config: Config, address: str | None) -> None:
    """Refuse now what Ray would refuse only after minutes of retries."""
    if config.backend != "ray":
        if address is not None:
            raise InputError("--ray-address needs --backend ray")
        return
    if importlib.util.find_spec("ray") is None:
        raise InputError(
            f"--backend ray needs Ray; in the checkout: pip install {quoted('.[ray]')}"
        )
    if address is None:
        return
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise InputError(f"--ray-address must be the head node's HOST:PORT, not {address!r}")
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"no Ray answers at {address}: {describe_error(error)}") from error


@contextlib.contextmanager
def connected(config: Config, address: str | None) -> Iterator[None]:
    """A Ray that the calling program has already joined is used, and left running."""
    with mock.patch.dict(os.environ, _ENVIRONMENT if address else PRIVATE_ENVIRONMENT):
        import ray

        if ray.is_initialized():
            yield
            return
        with contextlib.ExitStack() as stack:
            stack.enter_context(before_sudden_exit(_killer_of_new_processes()))
            stack.callback(ray.shutdown)
            with _own_sigterm(), contextlib.nullcontext() if address else kept_private():
                _init(ray, config, address)
            yield


def _init(ray: Any, config: Config, address: str | None) -> None:
    local = {
        "num_cpus": config.threads,
        **PRIVATE_NODE,
        "object_store_memory": _STORE_BYTES + _STORE_BYTES_PER_WORKER * config.threads,
    }
    quiet = {"log_to_driver": False, "logging_level": logging.ERROR}
    try:
        ray.init(address or "local", **quiet, **({} if address else local))
    except Exception as error:
        what = f"join the Ray at {address}" if address else "start Ray"
        raise RunError(f"cannot {what}: {describe_error(error)}") from error


@contextlib.contextmanager
def _own_sigterm() -> Iterator[None]:
    """Ray takes the signal over as it starts, with a handler that raises SystemExit."""
    ours = signal.getsignal(signal.SIGTERM)
    try:
        yield
    except SystemExit:
        exit_at_once(signal.SIGTERM)
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, ours)


@contextlib.contextmanager
def kept_private() -> Iterator[None]:
    """The only private names of Ray that are used. No public setting does either job."""
    with (
        # In case Ray was imported, and read its environment, before we set it.
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # This client asks the cloud metadata addresses who is hosting it, even with the
        # dashboard and usage reports off. No setting stops that, and actors do not need it.
        mock.patch("ray._private.node.Node.start_api_server"),
    ):
        yield


def _killer_of_new_processes() -> Callable[[], None]:
    """Ray's agents outlive a sudden exit by a minute, unless they are killed."""
    import psutil

    trainer = psutil.Process()
    not_rays = set(trainer.children(recursive=True))

    def kill() -> None:
        for process in set(trainer.children(recursive=True)) - not_rays:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()

    return kill

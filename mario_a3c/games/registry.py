"""Finds and makes the environments that Gymnasium knows, and says what to do when it cannot."""

import contextlib
import importlib
import importlib.util
import os
import sys
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from mario_a3c.errors import InputError, describe_error, nearest_hint
from mario_a3c.games.mario import nes
from mario_a3c.games.mario.stages import is_other_nes_game

# For an environment that is registered with no limit, and might never end.
LONGEST_EPISODE = 10_000


def import_named_module(env_id: str) -> None:
    """Import the module of `module:Id`. Never call this with an id that came from a file."""
    module, colon, _ = env_id.strip().rpartition(":")
    if not colon:
        return
    if os.getcwd() not in sys.path:  # as `python -m` would have it, but after what is installed
        sys.path.append(os.getcwd())
    try:
        with contextlib.redirect_stdout(sys.stderr):
            importlib.import_module(module)
    except Exception as error:
        raise InputError(f"cannot import {module!r}: {describe_error(error)}") from error


def find_spec(env_id: str) -> EnvSpec:
    """Unlike `gym.make`, this imports no module that the id names."""
    module, _, name = env_id.rpartition(":")
    if is_other_nes_game(name):
        nes.check_available("nes-py")
        importlib.import_module("gym_super_mario_bros")
    has_atari = importlib.util.find_spec("ale_py") is not None
    if name not in gym.registry and has_atari:
        ale = importlib.import_module("ale_py")
        ale.ALEInterface.setLoggerMode(ale.LoggerMode.Error)
    if name in gym.registry:
        return gym.registry[name]
    if module and module not in sys.modules:
        raise InputError(
            f"{env_id} needs its module imported, and only the command line may ask for that; "
            f"if you trust it, add --env {env_id}"
        )
    raise InputError(f"unknown env {env_id!r}{_advice(name, has_atari)}")


def _advice(name: str, has_atari: bool) -> str:
    stem = name.rpartition("-v")[0] or name
    game = stem.removeprefix("ALE/").removesuffix("Deterministic").lower()
    namesakes = [spec for spec in gym.registry.values() if spec.name.lower() == game]
    if namesakes:
        newest = max(namesakes, key=lambda spec: (spec.version or 0, not spec.namespace))
        return f"; use {newest.id}"
    atari = "" if has_atari else f", and Atari games need: {_install('atari')}"
    return f"{nearest_hint(name, gym.registry)}; `mario-a3c list` shows the stages{atari}"


def _install(extra: str) -> str:
    return f"pip install '.[{extra}]' in mario-a3c's folder"


def make(spec: EnvSpec, **options: Any) -> gym.Env:
    try:
        return gym.make(spec, disable_env_checker=True, **options)
    except Exception as error:
        is_missing = isinstance(error, gym.error.DependencyNotInstalled | ImportError)
        if is_missing and "box2d" in str(spec.entry_point):
            raise InputError(f"{spec.id} needs Box2D; run: {_install('box2d')}") from error
        raise InputError(f"cannot make {spec.id}: {describe_error(error)}") from error

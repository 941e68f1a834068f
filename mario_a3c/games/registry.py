"""Finds and makes the environments that Gymnasium knows, and says what to do when it cannot."""

import importlib
import importlib.util
import re
import sys
from collections.abc import Callable
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec, load_env_creator

from mario_a3c import parts
from mario_a3c.errors import InputError, describe_error, nearest_hint
from mario_a3c.games import rom_files
from mario_a3c.terminal import quoted


def import_named_module(env_id: str) -> None:
    """Import the module of `module:Id`. Never call this with an id that came from a file."""
    module, _, name = env_id.strip().rpartition(":")
    # A path on Windows has a colon too.
    is_path = (
        "\\" in name or name.startswith("/") or name.lower().endswith((".txt", *rom_files.SUFFIXES))
    )
    if re.fullmatch(r"[\w.-]+", module) and not is_path:
        parts.import_module(module)


def known_spec(env_id: str) -> EnvSpec | None:
    """Return the id's spec, or None. Unlike `gym.make`, this never imports a `module:` prefix."""
    name = env_id.rpartition(":")[2]
    if name not in gym.registry and importlib.util.find_spec("ale_py"):
        ale = importlib.import_module("ale_py")  # which registers the Atari ids
        ale.ALEInterface.setLoggerMode(ale.LoggerMode.Error)
    return gym.registry.get(name)


def find_spec(env_id: str) -> EnvSpec:
    """Return the id's spec, or raise an error that suggests what was meant."""
    if spec := known_spec(env_id):
        return spec
    module, _, name = env_id.rpartition(":")
    if module and module not in sys.modules:
        raise InputError(
            f"{env_id!r} needs its module imported, and only the command line may ask for that; "
            "if you trust it, name it yourself with --env"
        )
    raise InputError(f"unknown env {env_id!r}{_advice(name)}")


def _advice(name: str) -> str:
    """Return the end of the message about an unknown id."""
    stem = name.rpartition("-v")[0] or name
    game = stem.removeprefix("ALE/").removesuffix("Deterministic").lower()
    namesakes = [spec for spec in gym.registry.values() if spec.name.lower() == game]
    if namesakes:
        newest = max(namesakes, key=lambda spec: (spec.version or 0, not spec.namespace))
        return f"; use {newest.id}"
    has_atari = importlib.util.find_spec("ale_py") is not None
    atari = "" if has_atari else f", and Atari games need: {install_command('atari')}"
    return f"{nearest_hint(name, gym.registry)}; `mario-a3c list` shows the stages{atari}"


def creator_of(spec: EnvSpec) -> Callable[..., Any]:
    """Return the class or function that builds the id, and import its module if need be."""
    entry_point = spec.entry_point
    return entry_point if callable(entry_point) else load_env_creator(str(entry_point))


def install_command(extra: str) -> str:
    """Return how to install one of our extras, for an error message."""
    return f"pip install {quoted(f'.[{extra}]')} in mario-a3c's folder"


def make(spec: EnvSpec, **options: Any) -> gym.Env:
    """Call `gym.make`, and turn any failure into one line."""
    try:
        return gym.make(spec, disable_env_checker=True, **options)
    except Exception as error:
        is_missing = isinstance(error, gym.error.DependencyNotInstalled | ImportError)
        if is_missing and "box2d" in str(spec.entry_point):
            raise InputError(f"{spec.id} needs Box2D; run: {install_command('box2d')}") from error
        raise InputError(f"cannot make {spec.id}: {describe_error(error)}") from error

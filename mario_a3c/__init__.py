"""Train, watch and understand a curiosity-driven Super Mario Bros. agent.

The names in `__all__` are public. Everything else in the package is internal.
"""

import importlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium

from mario_a3c.version import VERSION

if TYPE_CHECKING:
    from mario_a3c.curiosity.base import Curiosity, Prediction
    from mario_a3c.playing.agent import load_agent, make_env
    from mario_a3c.playing.evaluation import evaluate
    from mario_a3c.playing.traces import trace
    from mario_a3c.reports.card import export
    from mario_a3c.reports.page import report
    from mario_a3c.settings.config import Config
    from mario_a3c.training.run import train
    from mario_a3c.viewing.recording import record

__version__ = VERSION
__all__ = [
    "Config",
    "Curiosity",
    "Prediction",
    "evaluate",
    "export",
    "load_agent",
    "make_env",
    "record",
    "report",
    "trace",
    "train",
]

# The window and many environments use pygame, which would print a greeting and take over SIGTERM.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")

# An install has `wrappers/` and `saved_models/` in this package. A checkout has them beside it.
_FOLDER = Path(__file__).parent
if not (_FOLDER / "wrappers" / "__init__.py").exists():
    __path__.append(str(_FOLDER.parent))

gymnasium.register("FourRooms-v0", "mario_a3c.games.four_rooms:FourRooms", max_episode_steps=100)
gymnasium.register("NES-v0", "mario_a3c.games.roms.gym:make_nes")
gymnasium.register(
    "Mario-v0",
    entry_point="mario_a3c.mario.gym.envs:Mario",
    vector_entry_point="mario_a3c.mario.gym.envs:MarioVector",
)

# Each public name's module. It is imported on first use, so `--help` does not wait for TensorFlow.
_HOMES = {
    "Config": "settings.config",
    "Curiosity": "curiosity.base",
    "Prediction": "curiosity.base",
    "evaluate": "playing.evaluation",
    "export": "reports.card",
    "load_agent": "playing.agent",
    "make_env": "playing.agent",
    "record": "viewing.recording",
    "report": "reports.page",
    "trace": "playing.traces",
    "train": "training.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

"""Registers our environments as soon as Gymnasium is imported, before this package or after it.

Importing Gymnasium here would slow every `--help`.
"""

import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_MARIO = f"{__package__}.games.mario.gym_envs"
_ENVIRONMENTS: dict[str, dict[str, Any]] = {
    "FourRooms-v0": {
        "entry_point": f"{__package__}.games.four_rooms:FourRooms",
        "max_episode_steps": 100,
    },
    "Mario-v0": {"entry_point": f"{_MARIO}:Mario", "vector_entry_point": f"{_MARIO}:MarioVector"},
}


def register() -> None:
    import gymnasium

    for name, spec in _ENVIRONMENTS.items():
        if name not in gymnasium.registry:
            gymnasium.register(name, **spec)


class _AfterGymnasium:
    """`gym.make("mario_a3c:Mario-v0")` runs none of our code if the package is already imported."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name) if name == "gymnasium" else None
        if spec is None or spec.loader is None:
            return None
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_register(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == name:  # a loader of a zip file serves other modules too
                register()

        loader.exec_module = execute_and_register
        return spec


if "gymnasium" in sys.modules:
    register()
else:
    sys.meta_path.insert(0, _AfterGymnasium())

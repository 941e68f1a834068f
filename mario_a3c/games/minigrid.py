"""MiniGrid's tasks (Chevalier-Boisvert et al. 2023), seen as one-hot planes."""

import importlib
import importlib.util
import sys
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator

from mario_a3c.errors import InputError
from mario_a3c.games import registry
from mario_a3c.games.filming import FrameListener
from mario_a3c.games.own_wrappers import wrapped
from mario_a3c.games.registered import RegisteredGame
from mario_a3c.games.spaces import adapted
from mario_a3c.settings.groups.game import GameSettings

_PREFIX = "minigrid-"


class MiniGridGame(RegisteredGame):
    facts = {"solved": bool}  # noqa: RUF012

    @classmethod
    def claims(cls, env_id: str) -> bool:
        """Its own ids, and a user's subclass of its environment."""
        if env_id.lower().startswith(_PREFIX):
            return True
        base = sys.modules.get("minigrid.minigrid_env")
        spec = gym.registry.get(env_id.rpartition(":")[2])
        if base is None or spec is None:
            return False
        maker: Any = spec.entry_point
        if isinstance(maker, str) and maker.partition(":")[0] in sys.modules:
            maker = load_env_creator(maker)
        return isinstance(maker, type) and issubclass(maker, base.MiniGridEnv)

    def _paced_env(self, settings: GameSettings, on_frame: FrameListener | None) -> gym.Env:
        if not importlib.util.find_spec("minigrid"):
            command = registry.install_command("minigrid")
            raise InputError(f"{self.id} needs MiniGrid; run: {command}")
        importlib.import_module("minigrid")  # which registers its ids
        return self._adapted_env(settings, on_frame)

    def _adapt(self, env: gym.Env, name: str, settings: GameSettings) -> gym.Env:
        from mario_a3c.games.minigrid_view import MiniGridEnv, Planes, Task

        if not isinstance(task := env.unwrapped, MiniGridEnv):  # a user's, with a name like theirs
            return super()._adapt(env, name, settings)
        env = wrapped(Task(env), settings, "inner_wrapper")
        if env.observation_space is task.observation_space:  # no wrapper shows something else
            env = Planes(env)
            if not settings.inner_wrapper:
                return env
        return adapted(env, name, settings.float_images)

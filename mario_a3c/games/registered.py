"""Any environment that is registered with Gymnasium."""

import inspect
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec, load_env_creator

from mario_a3c import wrappers
from mario_a3c.errors import InputError
from mario_a3c.games import registry
from mario_a3c.games.filming import FrameListener, FrameTap
from mario_a3c.games.game import Game
from mario_a3c.games.own_wrappers import wrapped
from mario_a3c.games.spaces import adapted, is_preprocessed, shows_images
from mario_a3c.settings.groups.game import GameSettings

# For an environment that is registered with no limit, and might never end.
LONGEST_EPISODE = 10_000


class RegisteredGame(Game):
    @classmethod
    def claims(cls, env_id: str) -> bool:
        return True

    def _paced_env(self, settings: GameSettings, on_frame: FrameListener | None) -> gym.Env:
        env = self._adapted_env(settings, on_frame)
        is_paced = is_preprocessed(env) or not shows_images(env)
        return env if is_paced else wrappers.FrameSkip(env, settings.frame_skip)

    def _adapted_env(
        self, settings: GameSettings, on_frame: FrameListener | None, **options: Any
    ) -> gym.Env:
        spec = registry.find_spec(self.id)
        options["max_episode_steps"] = -1  # that wrapper would trip over a broken contract
        env = registry.make(spec, **options)
        can_draw = "rgb_array" in env.metadata.get("render_modes", ())
        if on_frame and can_draw and env.render_mode != "rgb_array" and _takes_render_mode(spec):
            env.close()
            env = registry.make(spec, **options, render_mode="rgb_array")
        try:
            env = self._adapt(env, spec.id, settings)
        except InputError:
            env.close()
            raise
        env = gym.wrappers.TimeLimit(env, spec.max_episode_steps or LONGEST_EPISODE)
        return FrameTap(env, on_frame) if on_frame else env

    def _adapt(self, env: gym.Env, name: str, settings: GameSettings) -> gym.Env:
        return adapted(wrapped(env, settings, "inner_wrapper"), name, settings.float_images)


def _takes_render_mode(spec: EnvSpec) -> bool:
    maker: Any = spec.entry_point
    try:
        maker = maker if callable(maker) else load_env_creator(maker)
        inspect.signature(maker).bind_partial(render_mode="rgb_array")
    except TypeError:
        return False
    return True

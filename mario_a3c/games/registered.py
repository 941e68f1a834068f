"""Any environment that is registered with Gymnasium."""

import inspect
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from mario_a3c import wrappers
from mario_a3c.errors import InputError
from mario_a3c.games import registry
from mario_a3c.games.filming import FrameListener, FrameTap
from mario_a3c.games.game import Game
from mario_a3c.games.own_wrappers import wrapped
from mario_a3c.games.seeds import ShortSeeds, takes_long_seeds
from mario_a3c.games.spaces import adapted, is_preprocessed, shows_images
from mario_a3c.settings.groups.game import GameSettings

# In steps, for an environment that is registered with no limit and might never end.
LONGEST_EPISODE = 10_000


class RegisteredGame(Game):
    """The family of every id that no other family claims."""

    @classmethod
    def claims(cls, env_id: str) -> bool:
        return True

    def _paced_env(self, settings: GameSettings, on_frame: FrameListener | None) -> gym.Env:
        env = self._adapted_env(settings, on_frame)
        if shows_images(env) and not is_preprocessed(env):
            return wrappers.FrameSkip(env, settings.frame_skip)
        return env

    def _adapted_env(
        self, settings: GameSettings, on_frame: FrameListener | None, **options: Any
    ) -> gym.Env:
        """Make the id, with `options` for its constructor, and bring it into the agent's forms."""
        spec = registry.find_spec(self.id)
        # Gymnasium's own time limit would trip over a broken step before `Contract` could name
        # the fault. It is needed only inside wrappers, which may take several steps for one.
        if not (spec.additional_wrappers or settings.inner_wrapper):
            options["max_episode_steps"] = -1
        env = _make(spec, options, is_filmed=on_frame is not None)
        if not takes_long_seeds(env):
            env = ShortSeeds(env)
        try:
            env = self._adapt(env, spec.id, settings)
        except InputError:
            env.close()
            raise
        env = gym.wrappers.TimeLimit(env, spec.max_episode_steps or self._longest_episode(env))
        return FrameTap(env, on_frame) if on_frame else env

    def _adapt(self, env: gym.Env, name: str, settings: GameSettings) -> gym.Env:
        return adapted(wrapped(env, settings, "inner_wrapper"), name, settings.float_images)

    def _longest_episode(self, env: gym.Env) -> int:
        """Return the time limit of an id that is registered with none."""
        return LONGEST_EPISODE


def _make(spec: EnvSpec, options: dict[str, Any], is_filmed: bool) -> gym.Env:
    """Only a built environment says whether it can draw, so one for a film may be built twice."""
    env = registry.make(spec, **options)
    if not is_filmed or env.render_mode == "rgb_array":
        return env
    if "rgb_array" in env.metadata.get("render_modes", ()) and _takes_render_mode(spec):
        env.close()
        return registry.make(spec, **options, render_mode="rgb_array")
    return env


def _takes_render_mode(spec: EnvSpec) -> bool:
    try:
        inspect.signature(registry.creator_of(spec)).bind_partial(render_mode="rgb_array")
    except TypeError:
        return False
    return True

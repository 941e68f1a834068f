"""MiniGrid's and BabyAI's tasks (Chevalier-Boisvert et al. 2023), seen as one-hot planes."""

import contextlib
import functools
import importlib
import importlib.util
import os
import sys

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from mario_a3c.errors import InputError
from mario_a3c.games import registry
from mario_a3c.games.filming import FrameListener
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.games.own_wrappers import wrapped
from mario_a3c.games.registered import RegisteredGame
from mario_a3c.games.saved_states import DAMAGED, SavedStates
from mario_a3c.games.spaces import adapted
from mario_a3c.settings.groups.game import GameSettings

_PREFIXES = ("minigrid-", "babyai-")
_OTHER_PACKAGES = ("gymnasium.", "ale_py.", "mario_a3c.")  # not worth importing to find out
_SEED_BYTES = 8

# By id. The spec is kept too, since an id can be registered again.
_TRIED_FACTORIES: dict[str, tuple[EnvSpec, bool]] = {}


class _MiniGridStates(SavedStates):
    """See `minigrid_task.Task`."""

    needs_seeds = True

    def pack(self, state: tuple[int, bytes]) -> bytes:
        seed, actions = state
        return seed.to_bytes(_SEED_BYTES) + actions

    def unpack(self, packed: bytes) -> tuple[int, bytes]:
        if len(packed) < _SEED_BYTES:
            raise InputError(DAMAGED)
        return int.from_bytes(packed[:_SEED_BYTES]), packed[_SEED_BYTES:]


class MiniGridGame(RegisteredGame):
    """The ids of the `minigrid` package, and a user's own that make one of its environments."""

    facts = {"solved": bool}  # noqa: RUF012

    @classmethod
    def claims(cls, env_id: str) -> bool:
        if env_id.lower().startswith("minigrid-"):
            return True
        name = env_id.rpartition(":")[2]
        if name in gym.registry:
            return _makes_minigrid(gym.registry[name])
        return name.lower().startswith(_PREFIXES)  # the package may not be imported yet

    def saved_states(self, settings: GameSettings) -> SavedStates:
        return _MiniGridStates()

    def _paced_env(self, settings: GameSettings, on_frame: FrameListener | None) -> gym.Env:
        if not importlib.util.find_spec("minigrid"):
            command = registry.install_command("minigrid")
            raise InputError(f"{self.id} needs MiniGrid; run: {command}")
        importlib.import_module("minigrid")  # which registers its ids
        _check_patterns(registry.find_spec(self.id))
        return self._adapted_env(settings, on_frame)

    def _adapt(self, env: gym.Env, name: str, settings: GameSettings) -> gym.Env:
        from mario_a3c.games.minigrid_task import MiniGridEnv, Task
        from mario_a3c.games.minigrid_view import Planes, agent_view

        if not isinstance(env.unwrapped, MiniGridEnv):  # a user's game, with a name like theirs
            return super()._adapt(env, name, settings)
        env = agent_view(wrapped(Task(env), settings, "inner_wrapper"))
        if isinstance(env, Planes) and not settings.inner_wrapper:
            return env  # which is in the agent's form already
        return adapted(env, name, settings.float_images)

    def _longest_episode(self, env: gym.Env) -> int:
        """A task counts its own steps, and may allow more than our usual limit."""
        return max(super()._longest_episode(env), getattr(env.unwrapped, "max_steps", 0))


def _makes_minigrid(spec: EnvSpec) -> bool:
    """This imports the module of the entry point, as making the id would."""
    if str(spec.entry_point).startswith(_OTHER_PACKAGES):
        return False
    try:
        creator = registry.creator_of(spec)
    except Exception:  # making the id will fail too, and say why
        return False
    while isinstance(creator, functools.partial):
        creator = creator.func
    if isinstance(creator, type) and not issubclass(creator, gym.Wrapper):
        return _is_minigrid_class(creator)
    return _factory_makes_minigrid(spec)


def _is_minigrid_class(env_class: type) -> bool:
    base = sys.modules.get("minigrid.minigrid_env")  # a subclass will have imported it
    return base is not None and issubclass(env_class, base.MiniGridEnv)


def _factory_makes_minigrid(spec: EnvSpec) -> bool:
    """Only calling a function shows what it makes. So it is called once, and the answer kept."""
    if not importlib.util.find_spec("minigrid"):
        return False
    tried_spec, answer = _TRIED_FACTORIES.get(spec.id, (None, False))
    if tried_spec is spec:
        return answer
    try:
        with seeded_globals(0), contextlib.closing(registry.make(spec)) as env:
            answer = _is_minigrid_class(type(env.unwrapped))
    except Exception:  # making the id will fail again, and say why
        return False
    _TRIED_FACTORIES[spec.id] = (spec, answer)
    return answer


def _check_patterns(spec: EnvSpec) -> None:
    """MiniGrid would ask for two more packages, and then fail all the same for lack of the file."""
    if "wfc_config" not in spec.kwargs:  # a task made by wave function collapse has this
        return
    presets = importlib.import_module("minigrid.envs.wfc.config").WFC_PRESETS_ALL
    config = spec.kwargs["wfc_config"]
    if isinstance(config, str):
        config = presets.get(config)
    pattern = getattr(config, "pattern_path", None)
    if pattern is not None and not os.path.exists(pattern):
        raise InputError(
            f"{spec.id} builds its mazes from the picture {os.path.basename(pattern)}, which "
            "the installed MiniGrid package lacks"
        )

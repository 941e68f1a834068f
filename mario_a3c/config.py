"""Every group of settings as one flat `Config`: the front for flags, TOML files and Python."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import InitVar, dataclass
from typing import Any, TypeVar

from mario_a3c import parts
from mario_a3c.curiosity.settings import CuriositySettings
from mario_a3c.errors import InputError, nearest_hint
from mario_a3c.games.mario.settings import STAKES, STARTS, MarioSettings
from mario_a3c.games.settings import GameSettings
from mario_a3c.layering import firm_settings, implied_settings, suited
from mario_a3c.learners.settings import MAX_ROLLOUT_BYTES, LearnerSettings
from mario_a3c.machine import MAX_THREADS, usable_cores
from mario_a3c.networks.settings import NetworkSettings
from mario_a3c.presets import preset_settings
from mario_a3c.settings import parse_value, setting
from mario_a3c.terminal import flag, quoted

DEFAULT_STEPS = 1_500_000
MAX_ENVIRONMENTS = 4096

_NOT_WITH_OPTIONS = (
    "self_imitation",
    "separate_critic",
    "curiosity_critic",
    "teacher",
    "entropy_decay",
    "final_gamma",
    "deep_starts",  # which, like the next, chooses some moves in the policy's place
    "maze_help",
)

_Group = TypeVar("_Group", bound=Any)


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    """The run"""

    # fmt: off
    steps: int = setting(0, "agent steps for the whole run; 1.5M if neither this nor minutes "
                         "is set", 0, 10**12)
    minutes: float = setting(0.0, "training minutes for the whole run", 0, 10**7)
    seed: int = setting(0, "seeds the weights, the environments and the actions", 0, 2**32 - 1)
    backend: str = setting("threads", "where the workers run", "threads", "ray")
    threads: int = setting(usable_cores, "workers, each a thread or a Ray actor", 1, MAX_THREADS)
    envs_per_thread: int = setting(32, "environments that a worker steps as one batch", 1, 1024)
    device: str = setting("cpu", "where the networks run", "cpu", "gpu")
    bfloat16: bool = setting(False, "train with 16-bit products; faster only on a CPU that has "
                             "them, such as AMD's since Zen 4")
    checkpoint_seconds: float = setting(60.0, "time between checkpoints", 0.1, 10**6)
    hang_seconds: float = setting(60.0, "replace a worker whose rollout takes longer", 2, 10**6)
    keep_checkpoints: int = setting(3, "newest checkpoints to keep beside the best", 2, 10**4)
    validate_every: int = setting(250_000, "steps between validations; 0 never", 0, 10**12)
    validate_episodes: int = setting(60, "episodes in a validation", 1, 10**4)
    video: bool = setting(False, "record a video at each validation")
    # fmt: on

    def share_done(self, step: int, seconds: float) -> float:
        """Return how much of the run is done, by steps or by time, whichever is further."""
        by_steps = step / self.steps if self.steps else 0.0
        return max(by_steps, seconds / (60 * self.minutes) if self.minutes else 0.0)


@dataclass(frozen=True, kw_only=True)
class OptimizerSettings:
    """The optimiser"""

    # fmt: off
    optimizer: str = setting("adam", "for every network", "adam", "rmsprop", "muon")
    learning_rate: float = setting(1e-3, "step size for the policy", 0, 1)
    critic_learning_rate: float = setting(0.0, "step size for a separate critic; 0 is the "
                                          "policy's", 0, 1)
    schedule: str = setting("polynomial", "how learning rates change over the run",
                            "constant", "polynomial")
    schedule_power: float = setting(1.0, "exponent of the polynomial decay to zero", 0, 10)
    max_grad_norm: float = setting(0.5, "clip each network's gradient to this norm", 1e-6, 10**6)
    max_staleness: int = setting(0, "drop a gradient if the model has had more updates than this "
                                 "since its weights were copied; 0 is 8 a worker", 0, 10**9)
    # fmt: on


@dataclass(frozen=True, kw_only=True, init=False)
class Config(CuriositySettings, OptimizerSettings, LearnerSettings, RunSettings, MarioSettings):
    """The settings of a training run. Bad values raise a ValueError that names them."""

    # What the caller chose, a preset included. Only this overrides a resumed run's own settings.
    given: InitVar[Mapping[str, Any]] = None

    def __init__(
        self, *, preset: str | None = None, given: Mapping[str, Any] | None = None, **settings: Any
    ) -> None:
        settings = merged(settings)
        chosen = merged(suited(preset_settings(preset), settings), settings)
        defaults = {name: _default(field) for name, field in SETTINGS.items()}
        values = defaults | merged(implied_settings(chosen) if preset else {}, chosen)
        if not values["steps"] and not values["minutes"]:
            values["steps"] = DEFAULT_STEPS
        for name, value in values.items():
            object.__setattr__(self, name, value)
        chosen = over_the_preset(preset, settings)
        if given is not None:  # from `dataclasses.replace`, which repeats every setting
            defaults["steps"] = DEFAULT_STEPS
            chosen = {k: v for k, v in chosen.items() if k in given or v != defaults[k]}
        object.__setattr__(self, "given", chosen)
        self._check_combinations()
        self._check_head_starts()

    @property
    def game_settings(self) -> MarioSettings:
        """All that any family of games reads."""
        return self.only(MarioSettings)

    def only(self, group: type[_Group]) -> _Group:
        """Return one group, for a part that has no business with the rest."""
        if group is GameSettings:  # until every caller uses `game_settings`
            group = MarioSettings  # type: ignore[assignment]
        return group(
            **{field.name: getattr(self, field.name) for field in dataclasses.fields(group)}
        )

    def _check_head_starts(self) -> None:
        if self.reward != "none":
            return
        for name in STARTS:
            if getattr(self, name):
                raise InputError(f"{name} read Mario's memory, so they need a reward")
        for name in STAKES:
            if getattr(self, name):
                raise InputError(f"{name} tells how the game is going, so it needs a reward")
        if self.observation == "tiles":
            raise InputError("tiles are read from Mario's memory, so they need a reward")
        if self.teacher:
            raise InputError("a teacher passes on what it was paid for, so it needs a reward")

    def _check_combinations(self) -> None:
        for name in _NOT_WITH_OPTIONS:
            if self.has_options and getattr(self, name):
                raise InputError(f"{self.algo} does not work with {name}")
        if self.critic_learning_rate and not self.separate_critic:
            raise InputError("critic_learning_rate needs separate_critic")
        if self.self_imitation and self.lstm:
            raise InputError("self_imitation repeats single steps, so lstm must be false")
        if self.endless_curiosity and not self.curiosity_critic:
            raise InputError("endless_curiosity needs curiosity_critic")
        if self.reward == "none" and self.curiosity == "none":
            raise InputError("reward and curiosity are both 'none': there is nothing to learn from")
        if self.video and not self.validate_every:
            raise InputError("video records validations, so validate_every must not be 0")
        if self.threads * self.envs_per_thread > MAX_ENVIRONMENTS:
            raise InputError(f"threads x envs_per_thread must be at most {MAX_ENVIRONMENTS}")
        batch = self.rollout * self.envs_per_thread
        if batch * math.prod(self.frame_shape) > MAX_ROLLOUT_BYTES:
            raise InputError(
                "a rollout's frames would exceed 256 MB; lower rollout, envs_per_thread, "
                "frame_size or frame_stack"
            )
        # An LSTM needs whole sequences, so its minibatches are groups of environments.
        if (
            self.algo == "appo"
            and (self.envs_per_thread if self.lstm else batch) % self.minibatches
        ):
            what = "envs_per_thread" if self.lstm else "rollout x envs_per_thread"
            raise InputError(f"minibatches ({self.minibatches}) must divide {what}")


GROUPS = (
    GameSettings,
    MarioSettings,
    RunSettings,
    NetworkSettings,
    LearnerSettings,
    OptimizerSettings,
    CuriositySettings,
)
SETTINGS = {field.name: field for field in dataclasses.fields(Config)}
FIXED_SETTINGS = [name for name, field in SETTINGS.items() if field.metadata["fixed"]]
# Changing these in mid-run would make its logs, its label or its saved state untrue.
KEPT_ON_RESUME = (
    "env",
    *parts.WRAPPERS,
    "reward",
    "optimizer",
    "curiosity",
    "icm_sees",
    "paper_icm",
)


def _default(field: dataclasses.Field[Any]) -> Any:
    return field.default_factory() if callable(field.default_factory) else field.default


def parse_setting(name: str, value: Any) -> Any:
    if name not in SETTINGS:
        raise InputError(f"unknown setting {name!r}{nearest_hint(name, SETTINGS)}")
    return parse_value(SETTINGS[name], value)


def merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Read these settings, later ones winning."""
    settings: dict[str, Any] = {}
    for layer in layers:
        # A run's length is one choice: --minutes must not be cut short by a preset's steps.
        if "steps" in layer or "minutes" in layer:
            settings |= {"steps": 0, "minutes": 0}
        settings |= {name: parse_setting(name, value) for name, value in layer.items()}
    return settings


def over_the_preset(preset: str | None, own: Mapping[str, Any]) -> dict[str, Any]:
    """Return all that counts as chosen, and so overrides a resumed run or a loaded agent."""
    return merged(firm_settings(preset, own), own)


def module_flags(config: Config) -> str:
    """For a command that we suggest. These import, so leave out what only a file has named."""
    names = {kind: getattr(config, kind) for kind in ("env", *parts.KINDS)}
    return "".join(
        f" {flag(kind)} {quoted(name)}"
        for kind, name in names.items()
        if name.rpartition(":")[0] in parts.named_modules
    )

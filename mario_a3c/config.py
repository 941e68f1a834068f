"""Every setting, with its default and its limits. Flags and config files are made from this."""

import dataclasses
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from mario_a3c.errors import InputError, nearest_hint
from mario_a3c.networks.settings import READERS, layers_text

DEFAULT_STEPS = 1_500_000
OPTION_ALGOS = ("option-critic", "eigenoption")
MAX_THREADS = 256
MAX_ENVIRONMENTS = 4096
MAX_ACTIONS = 4096
MAX_VECTOR = 16_384
MAX_ROLLOUT_BYTES = 2**28

_MULTIPLIERS = {"k": 1e3, "m": 1e6}
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def usable_cores() -> int:
    """Count the cores that this process may use, heeding a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cores = min(cores or 1, MAX_THREADS)
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return min(cores, math.ceil(int(quota) / int(period)))
    except (OSError, ValueError):  # no such file, or the quota is "max"
        return cores


def _setting(default: Any, meaning: str, *allowed: Any, fixed: bool = False) -> Any:
    """`allowed` is the choices, or the lowest and highest value. `fixed` ties it to the weights."""
    metadata = {"meaning": meaning, "allowed": allowed, "fixed": fixed}
    if callable(default):
        return dataclasses.field(default_factory=default, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Config:
    """The settings of a training run. Bad values raise a ValueError that names them."""

    # fmt: off
    env: str = _setting("SuperMarioBros-1-1-v0", "a stage such as 1-1, a list of stages, all, or "
                        "any Gymnasium id")
    emulator: str = _setting("builtin", "the NES that runs the game", "builtin", "nes-py")
    steps: int = _setting(0, "agent steps for the whole run; 1.5M if neither this nor minutes "
                          "is set", 0, 10**12)
    minutes: float = _setting(0.0, "training minutes for the whole run", 0, 10**7)
    seed: int = _setting(0, "seeds the weights, the environments and the actions", 0, 2**32 - 1)
    backend: str = _setting("threads", "where the workers run", "threads", "ray")
    threads: int = _setting(usable_cores, "workers, each a thread or a Ray actor", 1, MAX_THREADS)
    envs_per_thread: int = _setting(32, "environments that a worker steps as one batch", 1, 1024)
    device: str = _setting("cpu", "where the networks run", "cpu", "gpu")

    reward: str = _setting("game", "what the game pays", "game", "flag", "none")
    reward_scale: float = _setting(1.0, "multiplies that reward for learning, but not in scores",
                                   1e-9, 10**6)
    actions: str = _setting("simple", "the NES button combinations on offer",
                            "right-only", "simple", "complex", "paper", fixed=True)
    frame_skip: int = _setting(4, "frames that an action is held for", 1, 60, fixed=True)
    frame_size: int = _setting(42, "side of the frame that the agent sees", 14, 256, fixed=True)
    frame_stack: int = _setting(4, "frames in an observation", 1, 16, fixed=True)
    noops: int = _setting(30, "most no-op frames before a console's training episode", 0, 600)
    sticky: float = _setting(0.0, "chance that the last action is repeated", 0, 1)
    noise: float = _setting(0.0, "share of the agent's view that is filled with static", 0, 1)
    episode_steps: int = _setting(0, "cut training episodes at this length; 0 never", 0, 10**9)
    stall_steps: int = _setting(150, "with game reward, cut a training episode after so many "
                                "steps without progress; 0 never", 0, 10**9)
    goal_episodes: int = _setting(0, "FourRooms-v0: each environment moves its goal after so many "
                                  "episodes; 0 never", 0, 10**9)

    routes: int = _setting(0, "most routes to search for through each stage; each after the first "
                           "wins a start that the others lose", 0, 1000)
    route_starts: float = _setting(0.0, "share of episodes that start along a route", 0, 1)
    imitation_updates: int = _setting(0, "updates that imitate the routes, after each rollout",
                                      0, 1024)
    rewind_starts: float = _setting(0.0, "share of episodes that start just before a recent "
                                    "failure", 0, 1)

    conv_layers: str = _setting("32x3x2,32x3x2,32x3x2,32x3x2", "for images: each convolution's "
                                "filters x kernel x stride", fixed=True)
    dense_layers: str = _setting("", "sizes of the encoder's dense layers, such as 128,64; if "
                                 "empty, vectors get one of hidden_size", fixed=True)
    lstm: bool = _setting(True, "after the encoder, use an LSTM, or else a dense layer", fixed=True)
    hidden_size: int = _setting(256, "units in that layer", 1, 2048, fixed=True)
    separate_critic: bool = _setting(False, "give the critic a network of its own", fixed=True)

    algo: str = _setting("a3c", "a3c learns from a rollout once and appo reuses it; the others "
                         "learn options", "a3c", "appo", *OPTION_ALGOS)
    rollout: int = _setting(10, "steps in each environment between updates", 1, 512)
    optimizer: str = _setting("adam", "for every network", "adam", "rmsprop")
    learning_rate: float = _setting(1e-3, "step size for the policy", 0, 1)
    critic_learning_rate: float = _setting(0.0, "step size for a separate critic; 0 is the "
                                           "policy's", 0, 1)
    schedule: str = _setting("polynomial", "how learning rates change over the run",
                             "constant", "polynomial")
    schedule_power: float = _setting(1.0, "exponent of the polynomial decay to zero", 0, 10)
    gamma: float = _setting(0.95, "discount for each step", 0, 1)
    gae_lambda: float = _setting(0.95, "lambda of generalised advantage estimation", 0, 1)
    normalize_advantages: bool = _setting(True, "standardise the advantages of each rollout")
    entropy_weight: float = _setting(0.01, "weight of the entropy bonus", 0, 10)
    value_weight: float = _setting(0.25, "weight of the squared value error", 0, 100)
    max_grad_norm: float = _setting(0.5, "clip each network's gradient to this norm", 1e-6, 10**6)
    max_staleness: int = _setting(0, "drop a gradient if the model has had more updates than this "
                                  "since its weights were copied; 0 is 8 a worker", 0, 10**9)
    epochs: int = _setting(3, "appo: passes over each rollout", 1, 100)
    minibatches: int = _setting(4, "appo: updates in each pass", 1, 1024)
    clip: float = _setting(0.2, "appo: how far the probability ratio may move from 1", 0, 10)

    options: int = _setting(4, "options that are learned", 1, 32, fixed=True)
    option_epsilon: float = _setting(0.1, "chance that an option is chosen at random", 0, 1)
    termination_margin: float = _setting(0.05, "an option learns to end only where it is worse "
                                         "than the best by more than this", 0, 100)

    curiosity: str = _setting("icm", "the intrinsic reward",
                              "icm", "icm-episodic", "pixels", "none")
    curiosity_weight: float = _setting(0.01, "scale of the intrinsic reward", 0, 100)
    curiosity_learning_rate: float = _setting(2e-3, "step size for curiosity", 0, 1)
    forward_weight: float = _setting(0.2, "the forward model's share of ICM's loss", 0, 1)
    surprise_power: float = _setting(0.5, "icm-episodic: exponent on ICM's error; 0 leaves the "
                                     "episodic term alone", 0, 4)
    novelty_in: str = _setting("pixels", "icm-episodic: where the distance to earlier frames is "
                               "measured", "pixels", "features")
    icm_sees: str = _setting("motion", "what ICM's surprise is about: motion suits its inverse "
                             "model, and scenery suits ICM alone", "motion", "scenery")
    paper_icm: bool = _setting(False, "use the paper's ICM encoder and its unnormalised bonus")

    checkpoint_seconds: float = _setting(60.0, "time between checkpoints", 0.1, 10**6)
    hang_seconds: float = _setting(60.0, "replace a worker whose rollout takes longer", 2, 10**6)
    keep_checkpoints: int = _setting(3, "newest checkpoints to keep beside the best", 2, 10**4)
    validate_every: int = _setting(250_000, "steps between validations; 0 never", 0, 10**12)
    validate_episodes: int = _setting(60, "episodes in a validation", 1, 10**4)
    video: bool = _setting(False, "record a video at each validation")
    # fmt: on

    def __post_init__(self) -> None:
        for name in SETTINGS:
            object.__setattr__(self, name, parse_setting(name, getattr(self, name)))
        if not self.steps and not self.minutes:
            object.__setattr__(self, "steps", DEFAULT_STEPS)
        self._check_combinations()
        self._check_head_starts()

    @property
    def frame_shape(self) -> tuple[int, int, int]:
        return self.frame_size, self.frame_size, self.frame_stack

    @property
    def has_options(self) -> bool:
        return self.algo in OPTION_ALGOS

    def _check_head_starts(self) -> None:
        if (self.route_starts or self.imitation_updates) and not self.routes:
            raise InputError("route_starts and imitation_updates need routes to be at least 1")
        if self.routes and not (self.route_starts or self.imitation_updates):
            raise InputError("routes are of no use without route_starts or imitation_updates")
        if self.imitation_updates and self.lstm:
            raise InputError("imitation_updates needs a policy with no memory; add --no-lstm")
        if self.route_starts + self.rewind_starts > 1:
            raise InputError("route_starts and rewind_starts must add up to at most 1")
        if self.reward == "none" and (self.routes or self.rewind_starts):
            raise InputError("routes and rewind_starts read Mario's memory, so they need a reward")

    def _check_combinations(self) -> None:
        if self.has_options and (self.imitation_updates or self.separate_critic):
            raise InputError(
                f"{self.algo} works with neither imitation_updates nor separate_critic"
            )
        if self.critic_learning_rate and not self.separate_critic:
            raise InputError("critic_learning_rate needs separate_critic")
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


SETTINGS = {field.name: field for field in dataclasses.fields(Config)}
FIXED_SETTINGS = [name for name, field in SETTINGS.items() if field.metadata["fixed"]]


def share_done(config: Config, step: int, seconds: float) -> float:
    """Return how much of a run is done, by steps or by time, whichever is further."""
    by_steps = step / config.steps if config.steps else 0.0
    return max(by_steps, seconds / (60 * config.minutes) if config.minutes else 0.0)


def parse_number(name: str, value: Any, kind: Any, low: float, high: float) -> Any:
    """Read a number as people write it: 2000000, 2e6, 2_000_000 or 2M."""
    number = math.nan
    try:
        if isinstance(value, str):
            text = value.strip().lower()
            scale = _MULTIPLIERS.get(text[-1:])
            number = round(float(text[:-1]) * scale, 6) if scale else float(text)
        elif isinstance(value, Real) and not isinstance(value, bool):
            number = float(value)
    except (ValueError, OverflowError):
        pass
    if not low <= number <= high or (kind is int and not number.is_integer()):
        what = "a whole number" if kind is int else "a number"
        raise InputError(f"{name} must be {what} from {low:,} to {high:,}, not {value!r}")
    return kind(number)


def parse_setting(name: str, value: Any) -> Any:
    """Return `value` as the type of this setting, or say what is wrong with it."""
    if name not in SETTINGS:
        raise InputError(f"unknown setting {name!r}{nearest_hint(name, SETTINGS)}")
    if name in READERS:
        return layers_text(name, value)
    kind, allowed = SETTINGS[name].type, SETTINGS[name].metadata["allowed"]
    if kind is bool:
        if (parsed := _BOOLEANS.get(str(value).strip().lower())) is None:
            raise InputError(f"{name} must be true or false, not {value!r}")
        return parsed
    if kind is not str:
        return parse_number(name, value, kind, *allowed)
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, not {value!r}")
    if not allowed:
        return value.strip()
    if (choice := value.strip().lower().replace("_", "-")) not in allowed:
        raise InputError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
    return choice


def layered(*sources: Mapping[str, Any]) -> Config:
    """Build a Config from the defaults and these settings, later ones winning."""
    settings: dict[str, Any] = {}
    for layer in sources:
        # A run's length is one choice: --minutes must not be cut short by a preset's steps.
        if "steps" in layer or "minutes" in layer:
            settings |= {"steps": 0, "minutes": 0}
        settings |= {name: parse_setting(name, value) for name, value in layer.items()}
    return Config(**settings)

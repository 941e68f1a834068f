"""The settings of a run and of its optimiser."""

from dataclasses import dataclass

from mario_a3c.machine import MAX_THREADS, usable_cores
from mario_a3c.settings.conditions import Condition, Requirement, turned_on
from mario_a3c.settings.fields import setting

DEFAULT_STEPS = 1_500_000
_MOST_DEFAULT_WORKERS = 8

_VALIDATIONS = Requirement(
    lambda config: config.validate_every,
    "video records validations, so validate_every must not be 0",
    "validate_every",
)
_SEPARATE_CRITIC = Requirement(
    lambda config: config.separate_critic, "{name} needs separate_critic", "separate_critic"
)
_DECAY = Condition(lambda run: run.config.schedule != "constant", "with a constant schedule")
_OTHER_WORKERS = Condition(lambda run: run.config.threads > 1, "with one worker")


def default_workers() -> int:
    """One for each core, up to where more would mostly wait for Python's lock."""
    return min(usable_cores(), _MOST_DEFAULT_WORKERS)


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    """The run"""

    # fmt: off
    steps: int = setting(0, "agent steps for the whole run; 1.5M if neither this nor minutes "
                         "is set", 0, 10**12)
    minutes: float = setting(0.0, "training minutes for the whole run", 0, 10**7)
    seed: int = setting(0, "seeds the weights, the environments and the actions", 0, 2**32 - 1)
    backend: str = setting("threads", "where the workers run", "threads", "ray")
    threads: int = setting(default_workers, "workers, each a thread or a Ray actor", 1, MAX_THREADS)
    envs_per_thread: int = setting(32, "environments that a worker steps as one batch", 1, 1024)
    device: str = setting("cpu", "where the networks run", "cpu", "gpu")
    bfloat16: bool = setting(False, "train with 16-bit products; faster only on a CPU that has "
                             "them, such as AMD's since Zen 4")
    checkpoint_seconds: float = setting(60.0, "time between checkpoints", 0.1, 10**6)
    hang_seconds: float = setting(60.0, "replace a worker whose rollout takes longer", 2, 10**6)
    keep_checkpoints: int = setting(3, "newest checkpoints to keep beside the best", 2, 10**4)
    validate_every: int = setting(250_000, "steps between validations; 0 never", 0, 10**12)
    validate_episodes: int = setting(60, "episodes in a validation", 1, 10**4,
                                     applies=[turned_on("validate_every")])
    video: bool = setting(False, "record a video at each validation", requires=[_VALIDATIONS])
    # fmt: on

    def share_done(self, step: int, seconds: float) -> float:
        """Return how much of the run is done, by steps or by time, whichever is further."""
        by_steps = step / self.steps if self.steps else 0.0
        by_time = seconds / (60 * self.minutes) if self.minutes else 0.0
        return max(by_steps, by_time)


@dataclass(frozen=True, kw_only=True)
class OptimizerSettings:
    """The optimiser"""

    # fmt: off
    optimizer: str = setting("adam", "for the policy; curiosity always has Adam",
                             "adam", "rmsprop", "muon")
    learning_rate: float = setting(1e-3, "step size for the policy", 0, 1)
    critic_learning_rate: float = setting(0.0, "step size for a separate critic; 0 is the "
                                          "policy's", 0, 1, requires=[_SEPARATE_CRITIC])
    schedule: str = setting("polynomial", "how learning rates change over the run",
                            "constant", "polynomial")
    schedule_power: float = setting(1.0, "exponent of the polynomial decay to zero", 0, 10,
                                    applies=[_DECAY])
    max_grad_norm: float = setting(0.5, "clip each network's gradient to this norm", 1e-6, 10**6)
    max_staleness: int = setting(0, "drop a rollout's gradients once other workers have made more "
                                 "updates than this since it began; 0 is 8 rollouts' worth each",
                                 0, 10**9, applies=[_OTHER_WORKERS])
    # fmt: on

    def optimizer_for(self, network: str) -> str:
        """Curiosity always has Adam, so that the policy's optimiser does not change a bonus."""
        return "adam" if network == "curiosity" else self.optimizer

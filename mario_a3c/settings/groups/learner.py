"""The settings of learning, and the table of algorithms."""

from dataclasses import dataclass

from mario_a3c.settings.conditions import NO_OPTIONS, Condition, Requirement, a_reward, turned_on
from mario_a3c.settings.fields import read_optional_path, setting
from mario_a3c.settings.groups.network import NetworkSettings

# Each as `file:Class` in `mario_a3c/learners/`.
ALGORITHMS = {
    "a3c": "actor_critic:A3C",
    "appo": "actor_critic:APPO",
    "option-critic": "options.learner:OptionCritic",
    "eigenoption": "options.learner:Eigenoptions",
}
OPTION_ALGOS = ("option-critic", "eigenoption")
STEPS_IN_AN_UPDATE = 128  # of self-imitation
MAX_ROLLOUT_BYTES = 2**28

_APPO = Condition(lambda run: run.config.algo == "appo", "with {config.algo}; it is for appo")
_OPTIONS = Condition(
    lambda run: run.config.has_options, "with {config.algo}, which learns no options"
)
_ACTOR_CRITIC = Condition(lambda run: not run.config.has_options, "with {config.algo}")
_DIVISIBLE = Condition(
    lambda run: not run.config.lstm or run.config.envs_per_thread > 1,
    "with an LSTM and one environment a worker, whose rollout is one sequence",
)
_GAME_PAYS = Condition(lambda run: run.config.reward != "none", "with reward none")
_SEVERAL_STEPS = Condition(lambda run: run.config.rollout > 1, "with rollouts of one step")
_A_TEACHER = Condition(lambda run: run.config.teacher, "without a teacher")
_NO_LSTM = Requirement(
    lambda config: not config.lstm, "{name} repeats single steps, so lstm must be false", "lstm"
)
_TEACHER_WAS_PAID = a_reward("a teacher passes on what it was paid for")


@dataclass(frozen=True, kw_only=True)
class LearnerSettings(NetworkSettings):
    """Learning"""

    # fmt: off
    algo: str = setting("a3c", "a3c learns from a rollout once and appo reuses it; the others "
                        "learn options", *ALGORITHMS)
    rollout: int = setting(10, "steps in each environment between updates", 1, 512)
    reward_scale: float = setting(1.0, "multiplies the game's reward for learning, but not in "
                                  "scores", 1e-9, 10**6, applies=[_GAME_PAYS], off=1)
    gamma: float = setting(0.95, "discount for each step; if you give it, it stays constant "
                           "unless you give final_gamma too", 0, 1)
    final_gamma: float = setting(0.0, "the discount moves evenly to this by the run's end; 0 keeps "
                                 "gamma", 0, 1, requires=[NO_OPTIONS])
    gae_lambda: float = setting(0.95, "lambda of generalised advantage estimation", 0, 1,
                                applies=[_SEVERAL_STEPS])
    normalize_advantages: bool = setting(True, "standardise the advantages of each rollout")
    entropy_weight: float = setting(0.01, "weight of the entropy bonus", 0, 10)
    entropy_decay: float = setting(0.0, "share of that weight that is gone by the run's end", 0, 1,
                                   applies=[turned_on("entropy_weight")], requires=[NO_OPTIONS])
    value_weight: float = setting(0.25, "weight of the squared value error", 0, 100)
    epochs: int = setting(3, "appo: passes over each rollout", 1, 100, applies=[_APPO])
    minibatches: int = setting(1, "parts that a rollout is learned from, with an update for each",
                               1, 1024, applies=[_ACTOR_CRITIC, _DIVISIBLE], off=1)
    clip: float = setting(0.2, "appo: how far the probability ratio may move from 1", 0, 10,
                          applies=[_APPO], off=None)
    self_imitation: int = setting(0, "updates after each rollout that repeat what led to a reward; "
                                  "for a rare one", 0, 1024, applies=[_GAME_PAYS],
                                  requires=[NO_OPTIONS, _NO_LSTM])
    teacher: str = setting("", "an agent whose choices are imitated, wherever the student goes",
                           read=read_optional_path, requires=[NO_OPTIONS, _TEACHER_WAS_PAID])
    teacher_weight: float = setting(4.0, "weight of that imitation in the loss", 0, 1000,
                                    applies=[_A_TEACHER])
    options: int = setting(4, "options that are learned", 1, 32, fixed=True, applies=[_OPTIONS])
    option_epsilon: float = setting(0.1, "chance that an option is chosen at random", 0, 1,
                                    applies=[_OPTIONS], off=None)
    termination_margin: float = setting(0.05, "an option learns to end only where it is worse "
                                        "than the best by more than this", 0, 100,
                                        applies=[_OPTIONS], off=None)
    # fmt: on

    @property
    def has_options(self) -> bool:
        return self.algo in OPTION_ALGOS

    @property
    def passes(self) -> int:
        """How many times each rollout is learned from."""
        return self.epochs if self.algo == "appo" else 1

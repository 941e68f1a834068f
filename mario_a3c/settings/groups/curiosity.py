"""The settings of curiosity, and the table of built-in bonuses."""

from dataclasses import dataclass
from typing import Any

from mario_a3c.parts import is_users, read_part
from mario_a3c.settings.conditions import Condition, Requirement, turned_on
from mario_a3c.settings.fields import parse_choice, read_optional_path, setting

# Each as `file:Class` in `mario_a3c/curiosity/`.
BUILT_IN = {
    "icm": "icm:ICM",
    "episodic": "episodic:Episodic",
    "paper": "paper:PaperICM",
    "pixels": "pixels:Pixels",
    "rnd": "rnd:Distillation",
    "disagreement": "disagreement:Disagreement",
    "e3b": "e3b:Elliptical",
}

_CHOICES = (*BUILT_IN, "none")

_SOMETHING_PAYS = Requirement(
    lambda config: config.curiosity != "none" or config.reward != "none",
    "reward and curiosity are both 'none': there is nothing to learn from",
    "reward",
)
_A_BONUS = Condition(lambda run: run.config.curiosity != "none", "with no curiosity")
_NORMALISED = Condition(
    lambda run: run.config.curiosity != "paper", "with the paper's bonus, which is not normalised"
)
_LEARNS = Condition(
    lambda run: run.config.curiosity != "episodic", "with a bonus that does not learn"
)
_SAVES_STATES = Condition(
    lambda run: run.game.saved_states(run.config), "on {game.id}, whose states cannot be saved"
)
_GOES_BACK = Requirement(
    lambda config: config.go_back, "show puts places in the archive, so it needs go_back", "go_back"
)


def _read_bonus(name: str, value: Any) -> str:
    is_part = callable(value) or is_users(str(value))
    return read_part(name, value) if is_part else parse_choice(name, value, _CHOICES)


@dataclass(frozen=True, kw_only=True)
class CuriositySettings:
    """Curiosity"""

    # fmt: off
    curiosity: str = setting("icm", "the intrinsic reward, or your own as module:Class", *_CHOICES,
                             read=_read_bonus, requires=[_SOMETHING_PAYS])
    curiosity_weight: float = setting(0.01, "scale of the intrinsic reward", 0, 100,
                                      applies=[_A_BONUS])
    boredom: float = setting(0.15, "taken from each step's normalised bonus, so that waiting is "
                             "worse than an episode's end", 0, 5,
                             applies=[_A_BONUS, _NORMALISED, turned_on("curiosity_weight")])
    curiosity_learning_rate: float = setting(3e-4, "step size for curiosity", 0, 1,
                                             applies=[_A_BONUS, _LEARNS])
    curiosity_update_share: float = setting(1.0, "multiplies the updates that the bonus makes "
                                            "after a rollout, and its minibatches", 0.01, 1,
                                            applies=[_A_BONUS, _LEARNS])
    go_back: float = setting(0.0, "share of training episodes that start from the archive of "
                             "places; 0 keeps no archive", 0, 1, applies=[_SAVES_STATES])
    retry_share: float = setting(0.2, "share of those that start just before a recent failure",
                                 0, 1, applies=[turned_on("go_back")])
    frontier_share: float = setting(0.6, "share of the rest that start at the furthest places, and "
                                    "not at the rarest", 0, 1, applies=[turned_on("go_back")])
    show: str = setting("", "a .route file, whose places are put in the archive",
                        read=read_optional_path, requires=[_GOES_BACK])
    # fmt: on

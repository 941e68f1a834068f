"""The settings of curiosity, and the table of built-in bonuses."""

from dataclasses import dataclass
from typing import Any

from mario_a3c.parts import is_users, read_part
from mario_a3c.settings.fields import parse_choice, setting

# Each as `file:Class` in this folder.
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


def _read_bonus(name: str, value: Any) -> str:
    is_part = callable(value) or is_users(str(value))
    return read_part(name, value) if is_part else parse_choice(name, value, _CHOICES)


@dataclass(frozen=True, kw_only=True)
class CuriositySettings:
    """Curiosity"""

    # fmt: off
    curiosity: str = setting("icm", "the intrinsic reward, or your own as module:Class", *_CHOICES,
                             read=_read_bonus)
    curiosity_weight: float = setting(0.01, "scale of the intrinsic reward", 0, 100)
    boredom: float = setting(0.15, "taken from each step's normalised bonus, so that waiting is "
                             "worse than an episode's end", 0, 5)
    curiosity_learning_rate: float = setting(3e-4, "step size for curiosity", 0, 1)
    # fmt: on

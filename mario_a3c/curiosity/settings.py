"""The settings of curiosity, and the table of built-in bonuses."""

from dataclasses import dataclass
from typing import Any

from mario_a3c.parts import is_users, read_part
from mario_a3c.settings import parse_choice, setting

# Each as `file:Class` in this folder.
BUILT_IN = {
    "icm": "icm:ICM",
    "icm-episodic": "episodic:EpisodicICM",
    "episodic": "episodic:Episodic",
    "rnd-episodic": "rnd_episodic:EpisodicDistillation",
    "counts": "counts:Counts",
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
    boredom: float = setting(0.0, "taken from each step's normalised bonus, so that waiting is "
                             "worse than an episode's end", 0, 5)
    curiosity_learning_rate: float = setting(2e-3, "step size for curiosity", 0, 1)
    forward_weight: float = setting(0.2, "the forward model's share of ICM's loss", 0, 1)
    surprise_power: float = setting(0.5, "exponent on the error or rarity that multiplies an "
                                    "episodic term; 0 leaves that term alone", 0, 4)
    novelty_in: str = setting("pixels", "what an episodic term compares: where things are on the "
                              "screen, that at one contrast, how much there is of each gray, or "
                              "ICM's features", "pixels", "shapes", "shades", "features")
    novelty_power: float = setting(1.0, "exponent on that term", 0, 4)
    novelty_radius: float = setting(20.0, "counts and rnd-episodic: frames within so many gray "
                                    "levels count as alike", 1e-6, 10**6)
    icm_sees: str = setting("motion", "what ICM's surprise is about: motion suits its inverse "
                            "model, and scenery suits ICM alone", "motion", "scenery")
    paper_icm: bool = setting(False, "use the paper's ICM encoder and its unnormalised bonus")
    # fmt: on

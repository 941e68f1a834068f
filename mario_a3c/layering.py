"""How a preset gives way to a game, an algorithm, a saved run and what the user chose."""

import math
from collections.abc import Mapping
from typing import Any

from mario_a3c.learners.settings import OPTION_ALGOS
from mario_a3c.presets import preset_settings

_OPTIONS = {"curiosity": "none", "lstm": False, "normalize_advantages": False, "gae_lambda": 0.8}
_NETWORK = {"conv_layers", "dense_layers", "hidden_size", "blank_static"}
_YIELDING = _NETWORK | {"optimizer", "curiosity", "sticky_frames"}


def implied_settings(chosen: Mapping[str, Any]) -> dict[str, Any]:
    """Return what replaces the defaults, which are Mario's and A3C's, for this env and algo."""
    from mario_a3c.games.families import find_game

    implied = dict(_OPTIONS) if chosen.get("algo") in OPTION_ALGOS else {}
    if chosen.get("reward") == "none":
        implied.pop("curiosity", None)
    return implied | dict(find_game(chosen.get("env", "1-1")).defaults)


def suited(preset: Mapping[str, Any], chosen: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out those of a preset's refinements that do not go with what was chosen."""
    from mario_a3c.games.families import find_game

    both, unfit = {**preset, **chosen}, set()
    if both.get("algo") in OPTION_ALGOS:
        unfit |= {"entropy_decay", "final_gamma", "self_imitation"}
    if both.get("lstm"):
        unfit.add("self_imitation")
    if not both.get("curiosity_critic"):
        unfit.add("endless_curiosity")
    if both.get("reward") != "none":  # which may depend on something that flickers
        unfit.add("blank_static")
    if preset.get("sticky_frames") and "env" in chosen:
        unfit |= {"sticky_frames"} - set(find_game(chosen["env"]).reads)
    kept = {name: value for name, value in preset.items() if name not in unfit}
    if "minibatches" in kept:
        divided = both["envs_per_thread"] * (1 if both["lstm"] else both["rollout"])
        kept["minibatches"] = math.gcd(kept["minibatches"], divided)
    return kept


def firm_settings(preset: str | None, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """Also leave out what must yield to a resumed run or a loaded agent, which may be older."""
    settings = preset_settings(preset)
    return suited({key: settings[key] for key in settings if key not in _YIELDING}, chosen)

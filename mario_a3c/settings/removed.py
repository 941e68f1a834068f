"""Names that earlier releases had, and the one line that refuses each."""

from typing import Any, NamedTuple

from mario_a3c.errors import InputError


class Removed(NamedTuple):
    unused: Any  # the value with which it did nothing
    instead: str = ""  # what a run that used it does now; nothing is said if this is empty


_NO_ROUTES = "routes are no longer imitated, so it learns from its own play alone"

RENAMED: dict[str, str] = {}
REMOVED = {
    "routes": Removed(0),
    "imitation_updates": Removed(0, _NO_ROUTES),
    "route_starts": Removed(0.0, "its episodes no longer start along a route"),
    "curiosity_critic": Removed(False, "its two critics are now one, of both rewards together"),
    "curiosity_gamma": Removed(0.99),
    "endless_curiosity": Removed(False),
    "blank_static": Removed(False, "static is no longer looked for; what was hidden stays hidden"),
    "paper_icm": Removed(False),
    "icm_sees": Removed("motion"),
    "forward_weight": Removed(0.2),
    "surprise_power": Removed(0.5),
    "novelty_in": Removed("pixels"),
    "novelty_power": Removed(1.0),
    "novelty_radius": Removed(20.0),
    "deep_starts": Removed(0.0),
    "rewind_starts": Removed(0.0, "its episodes no longer start just before a failure"),
}
# Choices that are gone, by setting. `storage/migrate.py` says what stored ones become.
REMOVED_CHOICES = {"curiosity": ("icm-episodic", "rnd-episodic", "counts")}
REMOVED_NAMES = {
    "preset": ("stage", "all-stages", "fast", "sturdy", "icm", "mountain-car"),
    "agent": ("all", "2-4", "5-4", "game-curious"),
}


def refuse_removed(kind: str, name: str) -> None:
    """`kind` is "preset" or "agent"."""
    if name in REMOVED_NAMES[kind]:
        raise _gone(f"the {kind} {name} was removed")


def refuse_removed_setting(name: str, value: Any = None) -> None:
    if name in REMOVED:
        raise _gone(f"the setting {name} was removed")
    if name in RENAMED:
        raise _gone(f"the setting {name} is now {RENAMED[name]}")
    if isinstance(value, str):
        choice = value.strip().lower().replace("_", "-")
        if choice in REMOVED_CHOICES.get(name, ()):
            raise _gone(f"{name} {choice} was removed")


def _gone(what: str) -> InputError:
    return InputError(f"{what}; CHANGELOG.md says what to use")

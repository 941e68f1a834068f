"""All the groups as one flat table, and the reading of settings that are given by name."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from mario_a3c.errors import InputError
from mario_a3c.settings import removed
from mario_a3c.settings.fields import parse_value, setting_hint
from mario_a3c.settings.groups.curiosity import CuriositySettings
from mario_a3c.settings.groups.game import GameSettings
from mario_a3c.settings.groups.learner import LearnerSettings
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.settings.groups.network import NetworkSettings
from mario_a3c.settings.groups.run import OptimizerSettings, RunSettings

Settings = Mapping[str, Any]
_Group = TypeVar("_Group", bound=Any)

# In the order of `--help-all` and of the docs.
GROUPS = (
    GameSettings,
    MarioSettings,
    RunSettings,
    NetworkSettings,
    LearnerSettings,
    OptimizerSettings,
    CuriositySettings,
)


@dataclass(frozen=True, kw_only=True)
class AllSettings(
    CuriositySettings, OptimizerSettings, LearnerSettings, RunSettings, MarioSettings
):
    """Every setting. With no arguments, these are the general defaults."""

    @property
    def game_settings(self) -> MarioSettings:
        """All that any family of games reads."""
        return self.only(MarioSettings)

    def only(self, group: type[_Group]) -> _Group:
        """Return one group, for a part that has no business with the rest."""
        names = (field.name for field in dataclasses.fields(group))
        return group(**{name: getattr(self, name) for name in names})


SETTINGS = {field.name: field for field in dataclasses.fields(AllSettings)}
FIXED_SETTINGS = [name for name, field in SETTINGS.items() if field.metadata["fixed"]]
LENGTH_SETTINGS = ("steps", "minutes")


def parse_setting(name: str, value: Any) -> Any:
    """Return `value` as this setting's type, or raise an `InputError` that names the setting."""
    removed.refuse_removed_setting(name, value)
    if name not in SETTINGS:
        raise InputError(f"unknown setting {name!r}{setting_hint(name, SETTINGS)}")
    return parse_value(SETTINGS[name], value)


def merged(*layers: Settings) -> dict[str, Any]:
    """Parse these layers of settings, and lay each over those before it."""
    settings: dict[str, Any] = {}
    for layer in layers:
        # A run's length is one choice: --minutes must not be cut short by a preset's steps.
        if any(name in layer for name in LENGTH_SETTINGS):
            settings |= {"steps": 0, "minutes": 0.0}
        # A discount that is replaced takes its schedule with it, or the new one would drift to
        # the old one's end. Other schedules are shares of their value, so they suit any value.
        if "gamma" in layer and "gamma" in settings:
            settings["final_gamma"] = 0.0
        settings |= {name: parse_setting(name, value) for name, value in layer.items()}
    return settings

"""`Config`, the settings of one run, and the flags that would give the same."""

import dataclasses
from dataclasses import InitVar, dataclass
from typing import TYPE_CHECKING, Any

from mario_a3c.settings.conditions import Situation
from mario_a3c.settings.conflicts import without_effect
from mario_a3c.settings.groups.run import DEFAULT_STEPS
from mario_a3c.settings.resolve import Request, defaults_for, game_of, general_defaults, resolve
from mario_a3c.settings.table import (
    FIXED_SETTINGS,
    LENGTH_SETTINGS,
    SETTINGS,
    AllSettings,
    merged,
    parse_setting,
)
from mario_a3c.terminal import flag

if TYPE_CHECKING:
    from mario_a3c.games.spaces import Spaces

__all__ = ["FIXED_SETTINGS", "SETTINGS", "Config", "flags_for", "merged", "parse_setting"]


@dataclass(frozen=True, kw_only=True, init=False)
class Config(AllSettings):
    """The settings of a training run, as in `Config(preset="tiles", env="1-2", steps="2M")`.

    docs/configuration.md lists them. Those that are not given come from the preset, or else from
    the game's defaults. A bad value raises a ValueError that names its setting.

    `dataclasses.replace(config, **changes)` keeps every other value, as on any dataclass.
    """

    # `dataclasses.replace` passes every field to `__init__`. This one tells it what was copied.
    copied_from: InitVar[Any] = property(lambda self: self)  # noqa: RUF009

    def __init__(
        self, *, preset: str | None = None, copied_from: "Config | None" = None, **settings: Any
    ) -> None:
        request = Request()
        if copied_from is not None:
            request = Request(stored={name: getattr(copied_from, name) for name in SETTINGS})
            settings = _changes(copied_from, settings)
        if preset is not None:
            request = dataclasses.replace(request, preset=preset)
        request = request.with_settings(settings)
        vars(self).update(resolve(request).values, _request=request)

    @classmethod
    def plain(cls, **settings: Any) -> "Config":
        """Return the general defaults with no game's recipe, for players that we did not train."""
        return cls(**merged(general_defaults(), settings))

    @property
    def request(self) -> Request:
        """What it was made from. `train` lays that over a run it resumes, or an agent it loads."""
        return vars(self)["_request"]

    @property
    def given(self) -> dict[str, Any]:
        """The settings that did not come from a preset or a default."""
        return merged(self.request.stored, self.request.chosen)


def _changes(original: Config, settings: dict[str, Any]) -> dict[str, Any]:
    """Leave out the values that are the original's own objects.

    Equality would not do: a user's part equals its bare name, and only the part has the code.
    """
    return {
        name: value
        for name, value in settings.items()
        if name not in SETTINGS or value is not getattr(original, name)
    }


def flags_for(config: Config, spaces: "Spaces | None" = None) -> list[str]:
    """Return the fewest words after `mario-a3c train` that give these settings, unquoted."""
    words = []
    for name in _unusual_settings(config, spaces):
        value = getattr(config, name)
        if value is True:
            words.append(flag(name))
        elif value is False:
            words.append(flag(f"no_{name}"))
        else:
            words += [flag(name), str(value)]
    return words


def _unusual_settings(config: Config, spaces: "Spaces | None") -> list[str]:
    game = game_of(config.env)
    values = vars(config)
    usual = defaults_for(game, values)
    if not usual["steps"] and not usual["minutes"]:
        usual["steps"] = DEFAULT_STEPS
    if config.gamma != usual["gamma"]:  # --gamma alone gives a constant discount
        usual["final_gamma"] = 0.0
    if any(values[name] != usual[name] for name in LENGTH_SETTINGS):  # either clears the other
        usual |= dict.fromkeys(LENGTH_SETTINGS, 0)
    usual["threads"] = None  # its default depends on the machine
    unused = without_effect(Situation(config, game, spaces))
    return [name for name in SETTINGS if values[name] != usual[name] and name not in unused]

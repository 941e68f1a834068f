"""Every group of settings as one flat `Config`, and the one function that resolves them."""

import dataclasses
import re
from collections.abc import Collection, Mapping
from dataclasses import InitVar, dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.settings import removed
from mario_a3c.settings.conflicts import check_conflicts, without_effect
from mario_a3c.settings.fields import parse_value, setting_hint
from mario_a3c.settings.groups.curiosity import CuriositySettings
from mario_a3c.settings.groups.game import GameSettings
from mario_a3c.settings.groups.learner import OPTION_ALGOS, LearnerSettings
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.settings.groups.network import NetworkSettings
from mario_a3c.settings.groups.run import DEFAULT_STEPS, OptimizerSettings, RunSettings
from mario_a3c.settings.presets import DEFAULTS, PRESETS
from mario_a3c.terminal import flag, quoted

if TYPE_CHECKING:
    from mario_a3c.games.game import Game
    from mario_a3c.games.spaces import Spaces

Settings = Mapping[str, Any]

_LENGTH = ("steps", "minutes")
_Group = TypeVar("_Group", bound=Any)


@dataclass(frozen=True)
class Request:
    """What a user asked for, by flags or in Python."""

    preset: str | None = None
    chosen: Settings = field(default_factory=dict)
    record: Settings = field(default_factory=dict)  # all of a stored agent's or run's, or none

    def with_settings(self, settings: Settings) -> "Request":
        """Lay these on top. A whole set is a record, so none of it is refused as pointless."""
        if settings.keys() >= SETTINGS.keys():
            return Request(self.preset, record=merged(settings))
        return dataclasses.replace(self, chosen=merged(self.chosen, settings))


@dataclass(frozen=True, kw_only=True)
class _Requested:
    request: InitVar[Request] = Request()


@dataclass(frozen=True, kw_only=True, init=False)
class Config(
    CuriositySettings, OptimizerSettings, LearnerSettings, RunSettings, MarioSettings, _Requested
):
    """The settings of a training run. Bad values raise a ValueError that names them."""

    def __init__(self, *, preset: str | None = None, **settings: Any) -> None:
        # `dataclasses.replace` passes its caller's changes and then every other field, of which
        # `request` is the first. So a change counts as chosen even if it equals the default.
        names = list(settings)
        changed = names[: names.index("request")] if "request" in names else names
        request = settings.get("request", Request())
        request = dataclasses.replace(request, preset=preset) if preset is not None else request
        request = request.with_settings({name: settings[name] for name in changed})
        for name, value in {**resolve(request), "request": request}.items():
            object.__setattr__(self, name, value)
        check_conflicts(self)

    @classmethod
    def plain(cls, **settings: Any) -> "Config":
        """Return the general defaults with no game's recipe, for players that we did not train."""
        return cls(**merged(_general_defaults(), settings))

    @property
    def given(self) -> dict[str, Any]:
        """What overrides a resumed run's own settings."""
        return merged(request_of(self).record, request_of(self).chosen)

    @property
    def game_settings(self) -> MarioSettings:
        """All that any family of games reads."""
        return self.only(MarioSettings)

    def only(self, group: type[_Group]) -> _Group:
        """Return one group, for a part that has no business with the rest."""
        return group(**{each.name: getattr(self, each.name) for each in dataclasses.fields(group)})


GROUPS = (
    GameSettings,
    MarioSettings,
    RunSettings,
    NetworkSettings,
    LearnerSettings,
    OptimizerSettings,
    CuriositySettings,
)
SETTINGS = {each.name: each for each in dataclasses.fields(Config)}
FIXED_SETTINGS = [name for name, each in SETTINGS.items() if each.metadata["fixed"]]


def request_of(config: Config) -> Request:
    return vars(config)["request"]


def resolve(
    request: Request,
    saved: Settings | None = None,
    loaded: Config | None = None,
    unused: Collection[str] = (),
) -> dict[str, Any]:
    """Return every setting. Each of these layers wins over those before it:

    1. the general defaults, then the game's, the algorithm's and the bonus's;
    2. the `saved` run that is resumed, or else the preset (less what is `unused`) and what the
       `loaded` agent brings;
    3. what was asked for: a config file, then flags or keywords.
    """
    preset = {k: v for k, v in preset_settings(request.preset).items() if k not in unused}
    if saved is not None:
        start = saved
    elif loaded:
        start = _under_a_loaded_agent(preset, loaded)
    else:
        start = preset
    asked = merged(start, request.record, request.chosen)
    if request.record and "env" not in request.chosen:
        values = asked  # a stored agent must open even if its game is not on this machine
    else:
        game = _find_game(asked.get("env", Config.env))
        values = merged(defaults_for(game, asked), asked, {"env": game.id})
    if not any(values[name] for name in _LENGTH):
        values["steps"] = DEFAULT_STEPS
    return values


def resolved_config(
    request: Request,
    saved: Settings | None = None,
    loaded: Config | None = None,
    unused: Collection[str] = (),
) -> Config:
    """A conflict's message says which of its settings came from the preset."""
    values = resolve(request, saved, loaded, unused)
    try:
        return Config(**values | {"env": _find_game(values["env"]).id})
    except InputError as error:
        preset = {} if saved is not None else preset_settings(request.preset)
        named = (set(re.findall(r"\w+", str(error))) & preset.keys()) - request.chosen.keys()
        if not named:
            raise
        sets = ", ".join(f"{name} = {preset[name]}" for name in sorted(named))
        raise InputError(f"{error} (the preset {request.preset} sets {sets})") from error


def defaults_for(game: "Game", asked: Settings) -> dict[str, Any]:
    """A family's file in `presets/defaults/` is named after its class: MarioGame has mario.toml."""
    family = type(game).__name__.removesuffix("Game").lower()
    algo = asked.get("algo", Config.algo)
    of_algorithm = dict(DEFAULTS.get("options" if algo in OPTION_ALGOS else algo, {}))
    if asked.get("reward") == "none":
        of_algorithm.pop("curiosity", None)
    of_bonus = DEFAULTS.get(asked.get("curiosity", ""), {})
    return merged(_general_defaults(), DEFAULTS.get(family, {}), of_algorithm, of_bonus)


def _general_defaults() -> dict[str, Any]:
    return {
        name: each.default_factory() if callable(each.default_factory) else each.default
        for name, each in SETTINGS.items()
    }


def _under_a_loaded_agent(preset: Settings, agent: Config) -> dict[str, Any]:
    """The agent's layers are its own. If the preset sees or acts otherwise, that is a conflict."""
    names = ["env", *parts.WRAPPERS, *FIXED_SETTINGS, *(["algo"] if agent.has_options else [])]
    brought = {name: getattr(agent, name) for name in names}
    return merged(brought, preset, vars(agent.only(NetworkSettings)))


def _find_game(env: str) -> "Game":
    from mario_a3c.games.families import find_game  # which imports NumPy, so not for `--help`

    return find_game(env)


def preset_settings(name: str | None) -> dict[str, Any]:
    if name is None:
        return {}
    if not isinstance(name, str) or name.lower() not in PRESETS:
        removed.refuse_removed("preset", str(name).lower())
        raise InputError(f"unknown preset {name!r}; choose from {', '.join(PRESETS)}")
    return PRESETS[name.lower()].settings


def parse_setting(name: str, value: Any) -> Any:
    removed.refuse_removed_setting(name, value)
    if name not in SETTINGS:
        raise InputError(f"unknown setting {name!r}{setting_hint(name, SETTINGS)}")
    return parse_value(SETTINGS[name], value)


def merged(*layers: Settings) -> dict[str, Any]:
    """Read these settings, later ones winning."""
    settings: dict[str, Any] = {}
    for layer in layers:
        # A run's length is one choice: --minutes must not be cut short by a preset's steps.
        if any(name in layer for name in _LENGTH):
            settings |= {"steps": 0, "minutes": 0.0}
        settings |= {name: parse_setting(name, value) for name, value in layer.items()}
    return settings


def flags_for(config: Config, spaces: "Spaces | None" = None) -> list[str]:
    """Return the fewest words after `mario-a3c train` that give these settings, unquoted."""
    values, game = vars(config), _find_game(config.env)
    usual = defaults_for(game, values)
    usual["steps"] = usual["steps"] or (0 if usual["minutes"] else DEFAULT_STEPS)
    names = {name for name in SETTINGS if values[name] != usual[name]}
    names.add("threads")  # whose default depends on the machine
    if names & set(_LENGTH):
        names = (names - set(_LENGTH)) | {name for name in _LENGTH if values[name]}
    names -= without_effect(config, game, spaces).keys()
    words = []
    for name in filter(names.__contains__, SETTINGS):
        if isinstance(value := values[name], bool):
            words.append(flag(name if value else f"no_{name}"))
        else:
            words += [flag(name), str(value)]
    return words


def module_flags(config: Config) -> str:
    """For a command that we suggest. These import, so leave out what only a file has named."""
    names = {kind: getattr(config, kind) for kind in ("env", *parts.KINDS)}
    return "".join(
        f" {flag(kind)} {quoted(name)}"
        for kind, name in names.items()
        if parts.is_users(name) and name.partition(":")[0] in parts.named_modules
    )

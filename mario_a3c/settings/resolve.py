"""From what a user asked for to the value of every setting."""

import dataclasses
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.settings.conflicts import ConflictError, check_conflicts
from mario_a3c.settings.groups.learner import OPTION_ALGOS
from mario_a3c.settings.groups.network import NetworkSettings
from mario_a3c.settings.groups.run import DEFAULT_STEPS, default_workers
from mario_a3c.settings.presets import DEFAULTS, preset_settings
from mario_a3c.settings.table import FIXED_SETTINGS, SETTINGS, AllSettings, Settings, merged

if TYPE_CHECKING:
    from mario_a3c.games.game import Game


@dataclass(frozen=True)
class Request:
    """What a user asked for, by flags, in a config file or in Python."""

    preset: str | None = None
    chosen: Settings = field(default_factory=dict)  # settings that were named one by one
    stored: Settings = field(default_factory=dict)  # every setting of an agent or a run, or none

    def with_settings(self, settings: Settings) -> "Request":
        """Lay these on top. A whole set was stored, not chosen, so it may hold unused values."""
        if settings.keys() >= SETTINGS.keys():
            return Request(self.preset, stored=merged(settings))
        return dataclasses.replace(self, chosen=merged(self.chosen, settings))


@dataclass(frozen=True)
class Resolved:
    values: dict[str, Any]  # of every setting
    unasked: dict[str, Any]  # what each would be with no preset, config file, flags or keywords
    from_preset: set[str]  # the settings whose value is the preset's


def resolve(
    request: Request, saved: Settings | None = None, loaded: AllSettings | None = None
) -> Resolved:
    """Give every setting its value, and refuse values that conflict.

    `saved` is the settings of a run that is resumed, and `loaded` those of the agent that a new run
    starts from. Each of these layers wins over those before it:

    1. the general defaults, then the game's, the algorithm's and the bonus's;
    2. the saved run; or else the loaded agent's game, the preset, and the loaded agent's network;
    3. what was asked for: a config file, then flags or keywords.
    """
    preset = preset_settings(request.preset)
    inherited: Settings = {}
    network: Settings = {}
    if saved is not None:
        preset = {}
        inherited = saved
    elif loaded is not None:
        inherited = _brought_by(loaded)
        network = vars(loaded.only(NetworkSettings))
    asked = merged(inherited, preset, network, request.stored, request.chosen)

    # A stored agent needs no defaults, and must open even if its game is not on this machine.
    defaults = general_defaults()
    if not request.stored or "env" in request.chosen:
        game = game_of(asked.get("env", AllSettings.env))
        # A run keeps its own name for a ROM whose file has been renamed.
        asked["env"] = saved["env"] if saved and game.has_id(saved["env"]) else game.id
        defaults = defaults_for(game, asked)
    values = merged(defaults, asked)
    if not values["steps"] and not values["minutes"]:
        values["steps"] = DEFAULT_STEPS

    from_preset = preset.keys() - {*network, *request.stored, *request.chosen}
    try:
        check_conflicts(AllSettings(**values))
    except ConflictError as conflict:
        culprits = [f"{name} = {values[name]}" for name in conflict.names if name in from_preset]
        if not culprits:
            raise
        source = f"the preset {request.preset} sets {', '.join(culprits)}"
        raise InputError(f"{conflict} ({source})") from conflict
    return Resolved(values, {**defaults, **inherited}, from_preset)


def general_defaults() -> dict[str, Any]:
    return dataclasses.asdict(AllSettings())


def defaults_for(game: "Game", asked: Settings) -> dict[str, Any]:
    """Return every default for this game, and for the algorithm and bonus in `asked`.

    A family's file in `presets/defaults/` is named after its class: `MarioGame` has mario.toml.
    """
    family = type(game).__name__.removesuffix("Game").lower()
    algo = asked.get("algo", AllSettings.algo)
    of_algorithm = dict(DEFAULTS.get("options" if algo in OPTION_ALGOS else algo, {}))
    if asked.get("reward") == "none":  # so the algorithm's default must not turn curiosity off
        of_algorithm.pop("curiosity", None)
    of_bonus = DEFAULTS.get(asked.get("curiosity", ""), {})
    of_family = [DEFAULTS.get(family, {})]
    if family == "mario":
        of_family += [_marios_view(asked), _marios_workers(asked)]
    return merged(general_defaults(), *of_family, of_algorithm, of_bonus)


def _marios_view(asked: Settings) -> dict[str, Any]:
    """Return what Mario's recipe changes if the agent does not see the closeup."""
    # An inner wrapper may change the screen's size, or the colours that the closeup goes by.
    usual = "pixels" if asked.get("inner_wrapper") else DEFAULTS["mario"]["observation"]
    sees_the_screen = asked.get("observation", usual) == "pixels"
    return {"observation": usual} | (DEFAULTS["mario-screen"] if sees_the_screen else {})


def _marios_workers(asked: Settings) -> dict[str, Any]:
    """Return what Mario's recipe changes for this number of workers."""
    workers = asked.get("threads", default_workers())
    tables = DEFAULTS["mario-workers"]
    return merged(*(tables[least] for least in tables if workers >= int(least)))


def game_of(env: str) -> "Game":
    from mario_a3c.games.families import find_game  # which imports OpenCV, so not for `--help`

    return find_game(env)


def _brought_by(agent: AllSettings) -> dict[str, Any]:
    """Return what a new run takes from the agent that it loads, beside the weights."""
    names = ["env", *parts.WRAPPERS, *FIXED_SETTINGS]
    if agent.has_options:  # its network suits no other algorithm
        names.append("algo")
    return {name: getattr(agent, name) for name in names}

"""Train an agent, or resume a run."""

import argparse
import dataclasses
import inspect
from typing import Any, NoReturn

from mario_a3c import machine, parts
from mario_a3c.settings.config import GROUPS, SETTINGS, Request, parse_setting, preset_settings
from mario_a3c.settings.fields import parse_path
from mario_a3c.settings.presets import DEFAULTS, PRESETS
from mario_a3c.terminal import flag, warn
from mario_a3c.training.signals import exit_at_once, on_signals

# The settings that `--help` shows, each in few enough words for one line.
_COMMON = {
    "env": ("ENV", "a stage (default: 1-1), all, or any Gymnasium id"),
    "reward": ("KIND", "game (default), flag, or none for curiosity alone"),
    "curiosity": ("NAME", "the bonus: icm (default), none, module:Class..."),
    "steps": ("N", "how long to train in all, such as 2M"),
    "minutes": ("M", "or how long by the clock"),
    "threads": ("N", "workers (default: the usable cores)"),
    "seed": ("N", "(default: 0)"),
}


class _HelpAll(argparse.Action):
    hidden: dict[argparse.Action, str]

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> NoReturn:
        for action, meaning in self.hidden.items():
            action.help = meaning
        parser.epilog = "The defaults are Mario's; docs/configuration.md has the other games'."
        parser.print_help()
        parser.exit()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [--env ENV] [--preset NAME] [SETTING ...]"
    parser.add_argument("--run-dir", metavar="DIR", help="resumes if it holds a run")
    add_training_arguments(parser)


def add_training_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--render", action="store_true", help="watch the agent as it learns")
    parser.add_argument("--load", metavar="AGENT", help="start a new run from these weights")
    parser.add_argument("--preset", metavar="NAME", help="a recipe; `mario-a3c list` shows them")
    parser.add_argument("--config", metavar="FILE", help="settings in TOML, which flags override")
    for name, (metavar, meaning) in _COMMON.items():
        parser.add_argument(flag(name), metavar=metavar, help=meaning)
    help_all: Any = parser.add_argument(
        "--help-all", action=_HelpAll, nargs=0, help="show every setting"
    )
    address = parser.add_argument("--ray-address", metavar="HOST:PORT", help=argparse.SUPPRESS)
    help_all.hidden = {address: "run the workers on this Ray cluster"}
    for settings in GROUPS:
        group = parser.add_argument_group(settings.__doc__)
        for name in inspect.get_annotations(settings):
            if name in _COMMON:
                action = parser._option_string_actions[flag(name)]
            else:
                details = _flag_details(SETTINGS[name])
                action = group.add_argument(flag(name), help=argparse.SUPPRESS, **details)
            help_all.hidden[action] = _meaning(SETTINGS[name])
    help_all.hidden[parser._option_string_actions["--preset"]] = ", ".join(PRESETS)


def _meaning(field: dataclasses.Field[Any]) -> str:
    default = "the usable cores" if field.default is dataclasses.MISSING else field.default
    default = DEFAULTS["mario"].get(field.name, default)
    meaning, choices = field.metadata["meaning"], field.metadata["allowed"]
    if field.type is str and choices:
        meaning += f": {', '.join(choices)}"
    return meaning if default == "" else f"{meaning} (default: {default})"


def _flag_details(field: dataclasses.Field[Any]) -> dict[str, Any]:
    if field.type is bool:
        return {"action": argparse.BooleanOptionalAction}
    return {"metavar": {int: "N", float: "X"}.get(field.type, "TEXT")}  # type: ignore[arg-type]


def typed_settings(options: argparse.Namespace) -> dict[str, Any]:
    """This refuses a bad flag at once, and imports nothing."""
    given = {name: value for name in SETTINGS if (value := getattr(options, name)) is not None}
    flags = {name: parse_setting(name, value) for name, value in given.items()}
    preset_settings(options.preset)
    if options.teacher is not None:
        parse_path("the teacher", options.teacher)
    if options.ray_address is not None:
        flags.setdefault("backend", "ray")
    return flags


def requested(options: argparse.Namespace, flags: dict[str, Any]) -> Request:
    """This imports the modules that the flags name, and none that the config file names."""
    from mario_a3c.games.registry import import_named_module
    from mario_a3c.storage.config_file import read_config_file

    import_named_module(flags.get("env", ""))
    flags = flags | parts.trust(**{kind: flags.get(kind) for kind in parts.KINDS})
    request = Request(options.preset)
    if options.config is not None:
        file = read_config_file(parse_path("the config file", options.config))
        for notice in file.notices:
            warn(f"{options.config} is from an earlier version: {notice}")
        request = request.with_settings(file.settings)
    return request.with_settings(flags)


def run(options: argparse.Namespace) -> None:
    flags = typed_settings(options)
    # Until training takes the signals over there is nothing to save, and imports unwind badly.
    with on_signals(exit_at_once):
        print("Starting mario-a3c...", flush=True)

        from mario_a3c.training.run import Training

        training = Training(requested(options, flags), options.run_dir, options.load)
        training.plan.refuse_pointless()
        machine.hides_gpus &= training.config.device == "cpu"
        training.run(options.render, quiet=False, ray_address=options.ray_address)

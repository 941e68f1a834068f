"""Train an agent, or resume a run."""

import argparse
import dataclasses
import inspect
from typing import Any, NoReturn

from mario_a3c import machine
from mario_a3c.settings.fields import describe, parse_path
from mario_a3c.settings.presets import DEFAULTS, PRESETS, preset_settings
from mario_a3c.settings.resolve import Request
from mario_a3c.settings.table import GROUPS, SETTINGS, parse_setting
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
_METAVARS: dict[Any, str] = {int: "N", float: "X", str: "TEXT"}


class _HelpAll(argparse.Action):
    """Prints the help again, with each flag's full text in place of its short or hidden one."""

    full_texts: dict[argparse.Action, str]

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> NoReturn:
        for action, text in self.full_texts.items():
            action.help = text
        parser.epilog = "The defaults are Mario's; docs/configuration.md has the other games'."
        parser.print_help()
        parser.exit()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [--env ENV] [--preset NAME] [SETTING ...]"
    parser.add_argument("--run-dir", metavar="DIR", help="resumes if it holds a run")
    add_training_arguments(parser)


def add_training_arguments(parser: argparse.ArgumentParser) -> None:
    """Add what `train` and `compare` share, with a flag for every setting."""
    add = parser.add_argument
    add("--render", action="store_true", help="watch the agent as it learns")
    add("--load", metavar="AGENT", help="start a new run from these weights")
    preset = add("--preset", metavar="NAME", help="a recipe; `mario-a3c list` shows them")
    add("--config", metavar="FILE", help="settings in TOML, which flags override")
    actions = {
        name: add(flag(name), metavar=metavar, help=meaning)
        for name, (metavar, meaning) in _COMMON.items()
    }
    help_all: Any = add("--help-all", action=_HelpAll, nargs=0, help="show every setting")
    address = add("--ray-address", metavar="HOST:PORT", help=argparse.SUPPRESS)
    for group in GROUPS:
        section = parser.add_argument_group(group.__doc__)
        for name in inspect.get_annotations(group):
            if name not in _COMMON:
                details = _flag_details(SETTINGS[name])
                actions[name] = section.add_argument(flag(name), help=argparse.SUPPRESS, **details)
    help_all.full_texts = {action: _full_text(name) for name, action in actions.items()}
    help_all.full_texts[preset] = ", ".join(PRESETS)
    help_all.full_texts[address] = "run the workers on this Ray cluster"


def _full_text(name: str) -> str:
    field = SETTINGS[name]
    default = "the usable cores" if name == "threads" else field.default
    default = DEFAULTS["mario"].get(name, default)
    return describe(field) if default == "" else f"{describe(field)} (default: {default})"


def _flag_details(field: dataclasses.Field[Any]) -> dict[str, Any]:
    if field.type is bool:
        return {"action": argparse.BooleanOptionalAction}
    return {"metavar": _METAVARS[field.type]}


def typed_settings(options: argparse.Namespace) -> dict[str, Any]:
    """Return the settings that were given as flags. A bad one is refused before any slow import."""
    flags = {
        name: parse_setting(name, getattr(options, name))
        for name in SETTINGS
        if getattr(options, name) is not None
    }
    preset_settings(options.preset)
    if options.teacher is not None:
        parse_path("the teacher", options.teacher)
    if options.ray_address is not None:
        flags.setdefault("backend", "ray")
    return flags


def preset_and_file(options: argparse.Namespace) -> Request:
    """Return what `--preset` and `--config` ask for. No module that the file names is imported."""
    from mario_a3c.storage.config_file import read_config_file

    request = Request(options.preset)
    if options.config is None:
        return request
    file = read_config_file(parse_path("the config file", options.config))
    for notice in file.notices:
        warn(f"{options.config} is from an earlier version: {notice}")
    return request.with_settings(file.settings)


def run(options: argparse.Namespace) -> None:
    flags = typed_settings(options)
    # Until training takes the signals over there is nothing to save, and imports unwind badly.
    with on_signals(exit_at_once):
        print("Starting mario-a3c...", flush=True)

        from mario_a3c.training.run import Training
        from mario_a3c.training.start import with_typed

        request = with_typed(preset_and_file(options), flags)
        training = Training(request, options.run_dir, options.load)
        training.plan.refuse_pointless()
        machine.hides_gpus &= training.config.device == "cpu"
        training.run(options.render, quiet=False, ray_address=options.ray_address)

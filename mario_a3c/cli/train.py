"""Train an agent, or resume a run."""

import argparse
import dataclasses
import inspect
from typing import Any

from mario_a3c import machine, parts
from mario_a3c.config import GROUPS, SETTINGS, merged, over_the_preset, parse_setting
from mario_a3c.presets import PRESETS, preset_settings
from mario_a3c.settings import parse_path
from mario_a3c.training.signals import exit_at_once, on_signals


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--run-dir", metavar="DIR", help="resumes if it holds a run (default: runs/<number>-<env>)"
    )
    add_training_arguments(parser)


def add_training_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--render", action="store_true", help="watch the agent as it learns")
    parser.add_argument("--load", metavar="AGENT", help="start a new run from these weights")
    parser.add_argument("--preset", metavar="NAME", help=", ".join(PRESETS))
    parser.add_argument(
        "--config", metavar="FILE.toml", help="settings, which beat the preset and yield to flags"
    )
    parser.add_argument(
        "--ray-address", metavar="HOST:PORT", help="run the workers on this Ray cluster"
    )
    for settings in GROUPS:
        group = parser.add_argument_group(settings.__doc__)
        for name in inspect.get_annotations(settings):
            group.add_argument("--" + name.replace("_", "-"), **_flag_details(SETTINGS[name]))


def _flag_details(field: dataclasses.Field[Any]) -> dict[str, Any]:
    default = "the usable cores" if field.default is dataclasses.MISSING else field.default
    meaning = field.metadata["meaning"] + ("" if default == "" else f" (default: {default})")
    details: dict[str, Any] = {"help": meaning}
    if field.type is bool:
        details["action"] = argparse.BooleanOptionalAction
    elif field.type is not str:
        details["metavar"] = "N" if field.type is int else "X"
    elif choices := field.metadata["allowed"]:
        details["metavar"] = "{" + ",".join(choices) + "}"
    return details


def typed_settings(options: argparse.Namespace) -> dict[str, Any]:
    given = {name: value for name in SETTINGS if (value := getattr(options, name)) is not None}
    flags = {name: parse_setting(name, value) for name, value in given.items()}
    if options.teacher is not None:
        parse_path("the teacher", options.teacher)
    if options.ray_address is not None:
        flags.setdefault("backend", "ray")
    return flags


def over_the_config_file(options: argparse.Namespace, flags: dict[str, Any]) -> dict[str, Any]:
    """This also imports the modules that the flags name."""
    from mario_a3c.games.registry import import_named_module
    from mario_a3c.storage.config_file import read_settings

    import_named_module(flags.get("env", ""))
    parts.trust(**{kind: flags.get(kind) for kind in parts.KINDS})
    if options.config is None:
        return flags
    return merged(read_settings(parse_path("the config file", options.config)), flags)


def run(options: argparse.Namespace) -> None:
    flags, preset = typed_settings(options), preset_settings(options.preset)
    # Until training takes the signals over there is nothing to save, and imports unwind badly.
    with on_signals(exit_at_once):
        print("Starting mario-a3c...", flush=True)

        from mario_a3c.training.run import Training

        chosen = over_the_preset(options.preset, merged(over_the_config_file(options, flags)))
        training = Training(chosen, options.run_dir, options.load, preset)
        machine.hides_gpus &= training.config.device == "cpu"
        training.run(options.render, quiet=False, ray_address=options.ray_address)

"""Train an agent, or resume a run."""

import argparse
import dataclasses
import os
from pathlib import Path
from typing import Any

from mario_a3c.config import SETTINGS, parse_setting
from mario_a3c.presets import PRESETS, preset_settings
from mario_a3c.training.signals import exit_at_once, on_signals


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--render", action="store_true", help="watch the agent as it learns")
    parser.add_argument(
        "--run-dir", metavar="DIR", help="resumes if it holds a run (default: runs/<number>-<env>)"
    )
    parser.add_argument("--load", metavar="AGENT", help="start a new run from these weights")
    parser.add_argument("--preset", metavar="NAME", help=", ".join(PRESETS))
    parser.add_argument("--config", metavar="FILE.toml", help="settings, by the names below")
    parser.add_argument(
        "--ray-address", metavar="HOST:PORT", help="run the workers on this Ray cluster"
    )
    group = parser.add_argument_group("settings", "defaults < preset < file < flags")
    for name, field in SETTINGS.items():
        default = "the usable cores" if field.default is dataclasses.MISSING else field.default
        shown = "" if default == "" else f" (default: {default})"
        details: dict[str, Any] = {"help": field.metadata["meaning"] + shown}
        if field.type is bool:
            details["action"] = argparse.BooleanOptionalAction
        elif field.type is not str:
            details["metavar"] = "N" if field.type is int else "X"
        elif choices := field.metadata["allowed"]:
            details["metavar"] = "{" + ",".join(choices) + "}"
        group.add_argument("--" + name.replace("_", "-"), **details)


def run(options: argparse.Namespace) -> None:
    given = {name: value for name in SETTINGS if (value := getattr(options, name)) is not None}
    flags = {name: parse_setting(name, value) for name, value in given.items()}
    preset = preset_settings(options.preset)
    if options.ray_address is not None:
        flags.setdefault("backend", "ray")
    # Until training takes the signals over there is nothing to save, and imports unwind badly.
    with on_signals(exit_at_once):
        print("Starting mario-a3c...", flush=True)

        from mario_a3c.games.registry import import_named_module
        from mario_a3c.storage.config_file import read_settings
        from mario_a3c.training.run import train_with

        import_named_module(flags.get("env", ""))
        file = read_settings(Path(os.path.expanduser(options.config))) if options.config else {}
        train_with(
            [preset, file, flags],
            options.run_dir,
            options.load,
            options.render,
            quiet=False,
            ray_address=options.ray_address,
        )

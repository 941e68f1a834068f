"""An argument parser that drops nothing in silence, and raises its errors as ours."""

import argparse
from typing import Any, NoReturn

from mario_a3c.errors import InputError
from mario_a3c.settings import removed
from mario_a3c.settings.fields import setting_hint


class Parser(argparse.ArgumentParser):
    """A flag may be given only once, unless it is declared with `action="append"`."""

    def __init__(self, **details: Any) -> None:
        # No abbreviations: a flag added later could make one ambiguous.
        super().__init__(**details, allow_abbrev=False)
        self.register("action", None, _Value)
        self.register("action", argparse.BooleanOptionalAction, _Switch)  # type: ignore[arg-type]

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")

    def refuse_unknown(self, argument: str) -> NoReturn:
        """Say that it was removed, or suggest the flag that may have been meant."""
        hint = ""
        if argument.startswith("--"):
            name = _as_setting(argument.partition("=")[0])
            removed.refuse_removed_setting(name.removeprefix("no_"))
            known = [_as_setting(option) for option in self._option_string_actions]
            hint = setting_hint(name, known).replace("_", "-").replace(" '", " '--")
        self.error(f"unknown argument {argument!r}{hint}")


class _Value(argparse.Action):
    """Stores a value. argparse's own action would let a second one replace it."""

    def __call__(self, parser: Any, options: Any, value: Any, flag: str | None = None) -> None:
        _refuse_a_repeat(self, parser, options)
        setattr(options, self.dest, value)


class _Switch(argparse.BooleanOptionalAction):
    """A pair such as `--lstm` and `--no-lstm`."""

    def __call__(self, parser: Any, options: Any, value: Any, flag: str | None = None) -> None:
        _refuse_a_repeat(self, parser, options)
        super().__call__(parser, options, value, flag)


def _refuse_a_repeat(action: argparse.Action, parser: Parser, options: argparse.Namespace) -> None:
    seen = vars(options).setdefault("_seen", set())
    if action.dest in seen:
        parser.error(f"{' or '.join(action.option_strings)} is given twice, and can be only once")
    seen.add(action.dest)


def _as_setting(flag: str) -> str:
    return flag.removeprefix("--").replace("-", "_")

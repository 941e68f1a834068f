"""An argument parser that drops nothing in silence, and raises its errors as ours."""

import argparse
from typing import Any, NoReturn

from mario_a3c.errors import InputError
from mario_a3c.settings import removed
from mario_a3c.settings.fields import setting_hint

# Someone who repeats one of these wants both, so the second must not replace the first.
_ADDITIVE = ("config", "wrapper", "inner_wrapper", "teacher", "show")


class Parser(argparse.ArgumentParser):
    """Of a flag that is repeated, the last counts, so that a script's flags can be overridden."""

    def __init__(self, **details: Any) -> None:
        # No abbreviations: a flag added later could make one ambiguous.
        super().__init__(**details, allow_abbrev=False)
        self.register("action", None, _Value)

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
    """Stores a value, as argparse's own action does, but refuses a second of an additive flag."""

    def __call__(self, parser: Any, options: Any, value: Any, flag: str | None = None) -> None:
        given = vars(options).setdefault("_given", set())
        if self.dest in given and self.dest in _ADDITIVE:
            parser.error(f"{flag} is given twice, and this command takes only one")
        given.add(self.dest)
        setattr(options, self.dest, value)


def _as_setting(flag: str) -> str:
    return flag.removeprefix("--").replace("-", "_")

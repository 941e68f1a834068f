"""From `--vary` and `--seeds` to the runs of a comparison."""

import csv
import itertools
import re
from collections.abc import Sequence
from typing import Any

from mario_a3c.errors import InputError
from mario_a3c.settings.config import parse_setting, preset_settings

MOST_RUNS = 200

_LONGEST_NAME = 120


def _values(key: str, text: str) -> list[Any]:
    pieces = [piece.strip() for piece in next(csv.reader([text], skipinitialspace=True), [])]
    if any(re.fullmatch(r"0\d\d", piece) for piece in pieces):
        raise InputError(f"{key}={text}: commas part the values, so write 2M and not 2,000,000")
    if key == "preset":
        values = [piece.lower() for piece in pieces if preset_settings(piece)]
    else:
        values = [parse_setting(key, piece) for piece in pieces]
    if not values or len(set(values)) < len(values):
        raise InputError(f"{key} needs values that differ from each other, not {text!r}")
    return values


def variants(varied: Sequence[str], seeds: str) -> list[dict[str, Any]]:
    """Return what sets each run apart. Every variant comes once before any seed comes again."""
    axes = {"seed": _values("seed", seeds)}
    for text in varied:
        key, equals, values = text.partition("=")
        key = key.strip().lower().lstrip("-").replace("-", "_")
        if not equals:
            raise InputError(f"--vary takes KEY=A,B, such as curiosity=icm,none; not {text!r}")
        if key in axes:
            fix = "use --seeds" if key == "seed" else "list its values together"
            raise InputError(f"{key} is varied already; {fix}")
        axes[key] = _values(key, values)
    combinations = list(itertools.islice(itertools.product(*axes.values()), MOST_RUNS + 1))
    if len(combinations) > MOST_RUNS:
        raise InputError(f"a comparison can have at most {MOST_RUNS} runs")
    runs = [dict(zip(axes, values, strict=True)) for values in combinations]
    if len({folder_name(run).lower() for run in runs}) < len(runs):
        raise InputError("two of the variants would get the same folder; give them plainer names")
    return runs


def label(variant: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in variant.items() if key != "seed")


def folder_name(variant: dict[str, Any]) -> str:
    plain = re.sub(r"[^\w.=,-]", "_", label(variant).replace(", ", ","))[:_LONGEST_NAME]
    return f"{plain},seed={variant['seed']}".lstrip(",")

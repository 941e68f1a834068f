"""From `--vary` and `--seeds` to the runs of a comparison."""

import csv
import hashlib
import itertools
import math
import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from mario_a3c.errors import InputError
from mario_a3c.settings.presets import preset_settings
from mario_a3c.settings.table import parse_setting

Variant = dict[str, Any]  # what sets one run apart: its seed, and each varied setting or `preset`

MOST_RUNS = 200

_LONGEST_NAME = 120


def variants(varied: Sequence[str], seeds: str) -> list[Variant]:
    """Return each combination of the `KEY=A,B` texts, all of them before any seed comes again."""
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
    if math.prod(map(len, axes.values())) > MOST_RUNS:
        raise InputError(f"a comparison can have at most {MOST_RUNS} runs")
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _values(key: str, text: str) -> list[Any]:
    """Read a list as CSV, so that a value with commas of its own can be quoted."""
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


def folder_names(runs: Sequence[Variant]) -> list[str]:
    """Return a folder for each run, such as `curiosity=icm,seed=0`.

    Names that a file system could not tell apart each get a digest of their whole description.
    """
    uses = Counter(_plain(description).lower() for description in set(map(_description, runs)))
    names = []
    for run in runs:
        description = _description(run)
        name = _plain(description)
        if uses[name.lower()] > 1:
            name += "-" + hashlib.sha256(os.fsencode(description)).hexdigest()[:8]
        names.append(f"{name},seed={run['seed']}".lstrip(","))
    return names


def _description(run: Variant) -> str:
    return ", ".join(f"{key}={value}" for key, value in run.items() if key != "seed")


def _plain(description: str) -> str:
    return re.sub(r"[^\w.=,-]", "_", description.replace(", ", ","))[:_LONGEST_NAME]

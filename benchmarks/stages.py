"""Trains the default recipe on each of the 32 stages, and a control on the eight hardest of them.

Each run takes five minutes of an idle machine. It can be stopped at any time, and resumes.
"""

import argparse
from collections.abc import Iterable

import harness
import learning
from experiments import ON_ONE_STAGE, STAGES

RESULTS = harness.RESULTS / "stages.json"

_CONTROLS = 8


def measure_missing(recipe: str, stages: Iterable[str]) -> None:
    for stage in stages:
        results = harness.saved_so_far(RESULTS)
        by_stage = results.setdefault(recipe, {})
        if stage not in by_stage:
            flags = f"--env {stage} {ON_ONE_STAGE[recipe]}"
            by_stage[stage] = learning.measure(f"stages/{recipe}-{stage}", flags)
            harness.save(RESULTS, results)


def hardest() -> list[str]:
    """Return the stages that the default recipe won least often."""
    by_stage = harness.saved_so_far(RESULTS)["default"]
    return sorted(STAGES, key=lambda stage: by_stage[stage]["runs"][0]["flag_rate"])[:_CONTROLS]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=STAGES, metavar="STAGE", help="and no control")
    only = parser.parse_args().only
    measure_missing("default", only or STAGES)
    if not only:
        measure_missing("control", hardest())

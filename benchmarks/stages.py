"""Trains and scores the agents for all 32 stages.

It can be stopped at any time: finished results are skipped, and an unfinished run resumes.
With no job named, it prints the tables of the results that exist.
"""

import argparse
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import harness

from mario_a3c import evaluate
from mario_a3c.config import Config
from mario_a3c.games.mario.stages import ALL, STAGES
from mario_a3c.playing.agent import Agent
from mario_a3c.storage.library import shipped_agents
from mario_a3c.storage.run_directory import RunDirectory

Result = dict[str, Any]

SCORES = harness.RESULTS / "stages"
RUNS = Path("runs/stages")
NAMES = [level.name for level in STAGES]
LOST_LEVELS = ",".join(f"SuperMarioBros2-{name}-v0" for name in NAMES[:16])
RANDOM = Agent(Config(preset="stage"))

_FEW = 10  # episodes

_FIRST = "all-first"
_POLISHING = f"--load {RUNS / _FIRST} --learning-rate 1e-3 --steps 60k"


def _read(name: str) -> Result:
    path = SCORES / f"{name}.json"
    return json.loads(path.read_text()) if path.exists() else {}


def _keep(name: str, measure: Callable[..., Result], *arguments: str) -> None:
    if not _read(name):
        harness.save(SCORES / f"{name}.json", measure(*arguments) | {"machine": harness.machine()})


def _train(name: str, flags: str) -> Result:
    return harness.trained(RunDirectory(RUNS / name), flags)


def _score(stage: str, agent: str) -> Result:
    return evaluate(agent, env=stage)


def _confirmation(stage: str, agent: str) -> Result:
    return evaluate(agent, env=stage, episodes=_FEW, emulator="nes-py")


def _pairs(stages: list[str]) -> list[tuple[str, str]]:
    """Each stage is played by the single network, and by its own agent if one recites it."""
    reciters = shipped_agents().keys() - {"1-1"}
    return [(s, agent) for s in stages or NAMES for agent in (s, ALL) if agent in reciters]


def train_all(_: list[str]) -> None:
    _keep("training-first", _train, _FIRST, "--preset all-stages")
    if not _read(f"training-{ALL}"):
        if not (run := RunDirectory(RUNS / ALL)).routes.exists():  # to save searching again
            shutil.copytree(RunDirectory(RUNS / _FIRST).routes, run.routes)
        _keep(f"training-{ALL}", _train, ALL, f"--preset all-stages {_POLISHING}")


def train_own(stages: list[str]) -> None:
    for stage in stages:
        _keep(f"training-{stage}", _train, stage, f"--preset stage --env {stage}")


def score(stages: list[str]) -> None:
    for stage, agent in _pairs(stages):
        _keep(f"score-{stage}-by-{agent}", _score, stage, agent)


def confirm(stages: list[str]) -> None:
    for stage, agent in _pairs(stages):
        _keep(f"nes-py-{stage}-by-{agent}", _confirmation, stage, agent)


def baselines(_: list[str]) -> None:
    _keep("random", lambda: evaluate(RANDOM, env=ALL, episodes=_FEW))
    _keep("lost-levels-random", lambda: evaluate(RANDOM, env=LOST_LEVELS, episodes=_FEW))


def beyond(_: list[str]) -> None:
    _keep("whole-game", lambda: evaluate(env="SuperMarioBros-v0", episodes=2 * _FEW))
    _keep("lost-levels", lambda: evaluate(ALL, env=LOST_LEVELS, episodes=_FEW))


def _stage_row(stage: str, agent: str) -> dict[str, str]:
    scores, confirmed = (_read(f"{kind}-{stage}-by-{agent}") for kind in ("score", "nes-py"))
    random = _read("random")["stages"][stage]
    return {
        "Stage": stage,
        "Agent": f"`{agent}`",
        "Flag rate": harness.with_interval(scores, "flag_rate", ".0%"),
        "nes-py": f"{confirmed['flag_rate']:.0%}" if confirmed else "",
        "Distance": f"{scores['mean_distance']:,.0f}",
        "Random": f"{random['flag_rate']:.0%}; {random['mean_distance']:,.0f}",
    }


def _summary_row(name: str) -> dict[str, str]:
    result = _read(name)
    return {
        "Run": name,
        "Flag rate": harness.with_interval(result, "flag_rate", ".0%"),
        "Mean distance": harness.with_interval(result, "mean_distance", ",.0f"),
    }


def print_tables() -> None:
    scored = [(s, a) for s, a in _pairs(NAMES) if _read("random") and _read(f"score-{s}-by-{a}")]
    harness.print_tables(_stage_row(stage, agent) for stage, agent in scored)
    others = ["whole-game", "lost-levels", "lost-levels-random"]
    harness.print_tables(_summary_row(name) for name in others if _read(name))


JOBS = {
    job.__name__.replace("_", "-"): job
    for job in (train_all, train_own, score, confirm, baselines, beyond)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", nargs="?", choices=JOBS)
    parser.add_argument("names", nargs="*", help="of stages")
    options = parser.parse_args()
    if options.job:
        JOBS[options.job](options.names)
    print_tables()

"""Compares the ways of using routes, on one hard stage.

Finished results are skipped, and an unfinished run resumes. It ends by printing the table.
"""

import argparse
import contextlib
import json
from pathlib import Path
from typing import Any

import harness

from mario_a3c import evaluate, load_agent, make_env
from mario_a3c.games.mario.search.rescue import ways_out
from mario_a3c.games.mario.search.sturdy import play_route, unwon
from mario_a3c.storage.route_file import ROUTE_SUFFIX, read_route, write_route
from mario_a3c.storage.run_directory import RunDirectory

SCORES = harness.RESULTS / "route-methods"
RUNS = Path("runs/route-methods")
STAGE = "5-3"

_ONE_CORE = f"--env {STAGE} --threads 1 --validate-every 0"
_APPO = (
    "--algo appo --no-lstm --envs-per-thread 16 --rollout 32 --epochs 2 --curiosity none "
    "--conv-layers 32x3x2,32x3x2,32x3x2,32x3x2 --validate-episodes 20"
)
_PLAIN = f"{_APPO} --actions complex {_ONE_CORE} --steps 100k"
_IMITATION = f"--preset stage {_ONE_CORE} --steps 4k"
METHODS = {
    "plain": _PLAIN,
    "route-starts": f"{_PLAIN} --routes 1 --route-starts 0.7",
    "rewinds": f"{_PLAIN} --rewind-starts 0.5",
    "one-route": f"{_IMITATION} --routes 1",
    "policy-rescues": _IMITATION,
    "route-rescues": _IMITATION,
    "route-rescues-no-rewinds": f"{_IMITATION} --rewind-starts 0",
    "then-curious": f"{_APPO} {_ONE_CORE} --load {RUNS}/route-rescues "
    "--curiosity icm --learning-rate 1e-4 --steps 50k",
}


def _route_path(run: RunDirectory, number: int) -> Path:
    return run.routes / f"{STAGE}-{number}{ROUTE_SUFFIX}"


def _rescue_the_policy(run: RunDirectory) -> None:
    """Give the run the `one-route` agent's own play, with a search taking over before a death."""
    pupil = RunDirectory(RUNS / "one-route")
    agent, guide = load_agent(pupil.path), read_route(_route_path(pupil, 0))
    routes = [guide]
    with contextlib.closing(make_env(agent.config)) as env:
        for wait in unwon(agent.config, [guide]):
            agent.reset()
            observation, _ = env.reset(options={"wait": wait})
            actions, ended = bytearray(), False
            while not ended:
                actions.append(agent.act(observation, greedy=True))
                observation, _, terminated, truncated, _ = env.step(actions[-1])
                ended = terminated or truncated
            played = guide._replace(actions=bytes(actions), waits=(wait,))
            if play_route(played, wait)[0]:
                routes.append(played)
            elif rescued := next(ways_out(played, guide, wait, [0, wait]), None):
                routes.append(rescued)
    run.routes.mkdir(parents=True, exist_ok=True)
    for number, route in enumerate(routes):
        write_route(_route_path(run, number), route)


def measure(name: str) -> dict[str, Any]:
    run = RunDirectory(RUNS / name)
    if name == "policy-rescues" and not run.is_run:
        _rescue_the_policy(run)
    return harness.trained(run, METHODS[name]) | evaluate(run.path) | {"machine": harness.machine()}


def _row(name: str, result: dict[str, Any]) -> dict[str, str]:
    return {
        "Method": f"`{name}`",
        "Flag rate": harness.with_interval(result, "flag_rate", ".0%"),
        "Distance": f"{result['mean_distance']:,.0f}",
        "Routes": str(result["routes"]),
        "Steps": f"{result['steps']:,}",
        "Minutes": f"{result['minutes']:.1f}",
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(METHODS)}; by default all")
    paths = {name: SCORES / f"{name}.json" for name in METHODS}
    for name in parser.parse_args().names or METHODS:
        if not paths[name].exists():
            harness.save(paths[name], measure(name))
    done = {name: json.loads(path.read_text()) for name, path in paths.items() if path.exists()}
    harness.print_tables(_row(name, result) for name, result in done.items())

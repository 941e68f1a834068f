"""Scores a shipped network by the sticky protocol, beside the random policy, and prints tables.

Finished results are skipped. No training or validation has used this seed.
"""

import argparse
import json
from statistics import median
from typing import Any

import harness

from mario_a3c import Config, evaluate
from mario_a3c.mario.stages.levels import stage_grid
from mario_a3c.playing.agent import Agent
from mario_a3c.settings.groups.mario import STICKY_FRAMES

PROTOCOL: dict[str, Any] = {"seed": 7003, "sticky_frames": STICKY_FRAMES}
TESTS: dict[str, dict[str, Any]] = {
    "all": {"env": "all", "episodes": 50},
    "generated": {"env": "generated", "episodes": 500},
    "lost-levels": {"env": "lost-levels", "episodes": 20},
    "100 lives": {"env": "SuperMarioBros-v0", "episodes": 10, "lives": 100},
    "3 lives": {"env": "SuperMarioBros-v0", "episodes": 100, "lives": 3},
}


def scores(name: str, greedy: bool = False) -> dict[str, Any]:
    path = harness.RESULTS / f"players/{name}{'-greedy' if greedy else ''}.json"
    if not path.exists():
        agent = (
            Agent(Config.plain(actions="complex", observation="tiles"))
            if name == "random"
            else name
        )
        asked: dict[str, Any] = PROTOCOL | {"greedy": greedy}
        results = {test: evaluate(agent, **asked, **own) for test, own in TESTS.items()}
        harness.save(path, results | {"machine": harness.machine()})
    return json.loads(path.read_text())


def print_tables(players: dict[str, dict[str, Any]]) -> None:
    harness.print_tables(
        {
            "Test": test,
            "Player": name,
            "Flag rate": harness.with_interval(own[test], "flag_rate", ".0%"),
            "Mean distance": harness.with_interval(own[test], "mean_distance", ",.0f"),
        }
        for test in TESTS
        for name, own in players.items()
    )
    for name, own in players.items():
        for test in ("100 lives", "3 lives"):
            games = own[test]["games"]
            won, deaths = sum(g["finished"] for g in games), median(g["deaths"] for g in games)
            print(f"{name}, {test}: {won} of {len(games)} finished; a median of {deaths} deaths")
        stages = own["all"]["stages"]
        for row in stage_grid(stages):
            cells = (
                f"{stages[s]['flag_rate']:.0%}; {stages[s]['mean_distance']:,.0f}" for s in row
            )
            print("|", row[0][0], "|", " | ".join(cells), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="*", default=["player-tiles", "player"])
    players: dict[str, dict[str, Any]] = {}
    for name in parser.parse_args().agents:
        players |= {name: scores(name), f"{name} --greedy": scores(name, greedy=True)}
    print_tables(players | {"random": scores("random")})

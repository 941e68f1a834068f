"""Scores a shipped network by the sticky protocol, beside the random policy, and prints tables.

Finished results are skipped. No training or validation has used this seed.
"""

import argparse
import json
from statistics import median
from typing import Any

import harness

from mario_a3c import Config, evaluate
from mario_a3c.games.mario.settings import STICKY_FRAMES
from mario_a3c.games.mario.stages import stage_grid
from mario_a3c.playing.agent import Agent

PROTOCOL: dict[str, Any] = {"seed": 7003, "sticky_frames": STICKY_FRAMES}
TESTS: dict[str, dict[str, Any]] = {
    "all": {"episodes": 50},
    "generated": {"episodes": 500},
    "lost-levels": {"episodes": 20},
    "SuperMarioBros-v0": {"episodes": 10, "lives": 100},
}


def scores(name: str) -> dict[str, Any]:
    path = harness.RESULTS / f"players/{name}.json"
    if not path.exists():
        agent = (
            Agent(Config.plain(actions="complex", observation="tiles"))
            if name == "random"
            else name
        )
        results = {env: evaluate(agent, env=env, **PROTOCOL, **own) for env, own in TESTS.items()}
        harness.save(path, results | {"machine": harness.machine()})
    return json.loads(path.read_text())


def print_tables(players: dict[str, dict[str, Any]]) -> None:
    harness.print_tables(
        {
            "Test": env,
            "Player": name,
            "Flag rate": harness.with_interval(own[env], "flag_rate", ".0%"),
            "Mean distance": harness.with_interval(own[env], "mean_distance", ",.0f"),
        }
        for env in TESTS
        for name, own in players.items()
    )
    for name, own in players.items():
        games, stages = own["SuperMarioBros-v0"]["games"], own["all"]["stages"]
        print(f"{name}: a median of {median(game['deaths'] for game in games)} deaths; {games}")
        for row in stage_grid(stages):
            cells = (
                f"{stages[s]['flag_rate']:.0%}; {stages[s]['mean_distance']:,.0f}" for s in row
            )
            print("|", row[0][0], "|", " | ".join(cells), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="*", default=["player-tiles", "player"])
    print_tables({name: scores(name) for name in [*parser.parse_args().agents, "random"]})

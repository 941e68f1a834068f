"""Scores shipped players by the sticky protocol, and prints their flag rate on each stage.

Stored results are not measured again. No training or validation has used this seed.
"""

import argparse
import json
from typing import Any

import harness
import scores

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


def scored(name: str, greedy: bool = False) -> dict[str, Any]:
    """Return the agent's published score in each test, measuring it unless that is stored."""
    stem = f"{name}-greedy" if greedy else name
    path = harness.RESULTS / f"players/{stem}.json"
    if not path.exists():
        agent: Any = name
        if name == "random":
            agent = Agent(Config.plain(actions="complex", observation="tiles"))
        measured = {
            test: evaluate(agent, greedy=greedy, **PROTOCOL, **asked)
            for test, asked in TESTS.items()
        }
        harness.save(path, to_keep(measured) | {"machine": harness.machine()})
    return json.loads(path.read_text())


def to_keep(measured: dict[str, Any]) -> dict[str, Any]:
    """Return each test's headline figures, and the flag rate on each real stage."""
    kept = {test: scores.published(measured[test]) for test in TESTS}
    stages = measured["all"]["stages"]
    kept["all"]["stages"] = {stage: score["flag_rate"] for stage, score in stages.items()}
    return kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="+", help="such as player-curious, or random")
    parser.add_argument("--greedy", action="store_true")
    options = parser.parse_args()
    for name in options.agents:
        flag_rates = scored(name, options.greedy)["all"]["stages"]
        print(name)
        for row in stage_grid(flag_rates):
            print("  ".join(f"{stage} {flag_rates[stage]:4.0%}" for stage in row))


if __name__ == "__main__":
    main()

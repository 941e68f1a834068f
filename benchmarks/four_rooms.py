"""Four rooms: paths to a fixed goal, and the steps that it takes to recover when the goal moves.

Finished results are skipped, and an unfinished run resumes. It also draws the pictures in docs/.
"""

import json
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

import harness

from mario_a3c.games.four_rooms import ID
from mario_a3c.playing.evaluation import play_episodes
from mario_a3c.playing.match import prepare
from mario_a3c.reports import option_atlas as atlas
from mario_a3c.reports import option_charts
from mario_a3c.storage.jsonl import read_rows
from mario_a3c.storage.run_directory import RunDirectory

AGENTS = {
    "A3C": "--curiosity none",
    "A3C + ICM": "--curiosity icm",
    "option-critic": "--algo option-critic",
    "eigenoption": "--algo eigenoption",
}
SEEDS = (0, 1, 2)
# One worker makes a run repeat exactly, and a decayed learning rate would count against recovery.
MOVING = "--goal-episodes 200 --threads 1 --schedule constant --validate-every 0 --steps 300k"
WINDOW, ARRIVALS = 100, 95
RUNS, DOCS = Path("runs/four-rooms"), Path(__file__).parent.parent / "docs"


def _train(name: str, flags: str) -> RunDirectory:
    run = RunDirectory(RUNS / name)
    harness.train(run.path, ["--env", ID, *flags.split()])
    return run


def _paths(agent: str) -> dict[str, Any]:
    episodes = list(play_episodes(prepare(agent, env=ID), 100))
    length, shortest = (fmean(e[key] for e in episodes) for key in ("length", "shortest"))
    return {"arrivals": sum(e["return"] > 0 for e in episodes), "path_ratio": length / shortest}


def fixed_goal(agent: str, seed: int) -> dict[str, Any]:
    run = _train(f"fixed-{agent}-{seed}", f"{AGENTS[agent]} --seed {seed}")
    return _paths(str(run.path)) | {"minutes": list(read_rows(run.metrics))[-1]["seconds"] / 60}


def _step_of_mastery(episodes: list[dict[str, Any]]) -> int | None:
    for end in range(WINDOW, len(episodes) + 1):
        if sum(episode["return"] > 0 for episode in episodes[end - WINDOW : end]) >= ARRIVALS:
            return episodes[end - 1]["step"]
    return None


def moving_goal(agent: str, seed: int) -> dict[str, Any]:
    run = _train(f"moving-{agent}-{seed}", f"{AGENTS[agent]} {MOVING} --seed {seed}")
    episodes = list(read_rows(run.episodes))
    before, after = ([e for e in episodes if e["goal_moves"] == moves] for moves in (0, 1))
    moved, recovered = before[-1]["step"], _step_of_mastery(after)
    first_moved = after[0]["step"]
    return {
        "steps_to_learn": _step_of_mastery(before),
        "first_env_moved_at": first_moved,
        "last_env_moved_at": moved,
        "steps_to_recover": recovered and recovered - first_moved,
        "steps_watched": episodes[-1]["step"] - first_moved,
    }


def draw_pictures() -> None:
    if agent := RunDirectory(RUNS / "fixed-eigenoption-0").best_or_newest():
        directions, options = atlas.read_directions(agent), atlas.read_options(agent)
        (DOCS / "eigenvectors.png").write_bytes(option_charts.eigenvectors(directions))
        (DOCS / "options.png").write_bytes(option_charts.learned_options(options))


def main() -> None:
    path = harness.RESULTS / "four_rooms.json"
    results = json.loads(path.read_text()) if path.exists() else {"random": _paths("random")}
    results["machine"] = harness.machine()
    plan: list[tuple[Callable[[str, int], Any], list[str]]] = [
        (fixed_goal, ["option-critic", "eigenoption"]),
        (moving_goal, list(AGENTS)),
    ]
    for measure, agents in plan:
        for seed in SEEDS:
            for agent in agents:
                if (name := f"{measure.__name__}, {agent}, seed {seed}") not in results:
                    results[name] = measure(agent, seed)
                    harness.save(path, results)
    for name, result in sorted(results.items()):
        print(f"{name}: {result}")
    draw_pictures()


if __name__ == "__main__":
    main()

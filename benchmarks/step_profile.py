"""Shows where the time of one training step goes, for one worker."""

import argparse
import gc
import os
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")  # as the command sets them
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import harness

from mario_a3c.curiosity.archive.archive import Archive
from mario_a3c.games.families import find_game
from mario_a3c.settings.config import Config
from mario_a3c.storage.archive_file import read_archive
from mario_a3c.training.local_client import LocalClient
from mario_a3c.training.parameter_server import ParameterServer
from mario_a3c.training.weights import first_checkpoint
from mario_a3c.training.worker import Job, Worker, build_worker


def train_for(worker: Worker, rollout: int, seconds: float) -> float:
    """Return the seconds that it really took."""
    start = time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        worker.train_on_rollout(rollout)
    return elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--preset")
    parser.add_argument("--archive", type=Path, help="a run's archive.safetensors, to start with")
    parser.add_argument("--no-timers", action="store_true", help="only train, for a profiler")
    options = parser.parse_args()

    config = Config(preset=options.preset, threads=2)
    game = find_game(config.env)
    archive = Archive(read_archive(options.archive) if options.archive else None)
    job = Job(config, game.spaces(config), archive=archive if config.go_back else None)
    server = ParameterServer(first_checkpoint(config, job.spaces))
    games = game.training_batch(config, config.envs_per_thread)
    worker: Any = build_worker(job, games, LocalClient(config, server))
    worker.train_on_rollout(config.rollout)  # traces the graphs
    gc.collect()  # what is left from starting up, which would be charged to some part at random
    if options.no_timers:
        train_for(worker, config.rollout, options.seconds)
        return
    spent: dict[str, float] = defaultdict(float)

    def time_calls(owner: Any, method: str, label: str) -> None:
        """Replace the method with one that adds its time to `spent[label]`."""
        call = getattr(owner, method)

        def timed(*arguments: Any) -> Any:
            start = time.perf_counter()
            result = call(*arguments)
            spent[label] += time.perf_counter() - start
            return result

        setattr(owner, method, timed)

    time_calls(games, "step", "games")
    time_calls(games, "reset", "games")
    time_calls(worker.actor.policy, "decide", "acting")
    time_calls(worker.learners[0], "gradients", "policy gradient")
    time_calls(worker.curiosity.scorer, "score", "curiosity: the bonus")
    time_calls(worker.curiosity.trainer, "gradient", "curiosity: its gradient")
    time_calls(server, "push", "optimiser")
    if config.go_back:
        time_calls(worker.actor._games, "step", "going back")
        time_calls(worker.actor._games, "reset", "going back")

    first_step = server.step
    elapsed = train_for(worker, config.rollout, options.seconds)
    if config.go_back:
        spent["going back"] -= spent["games"]  # which are stepped inside it
    spent["the rest"] = elapsed - sum(spent.values())
    slowest_first = sorted(spent.items(), key=lambda item: -item[1])
    microseconds = {
        label: round(1e6 * seconds / (server.step - first_step), 1)
        for label, seconds in [*slowest_first, ("total", elapsed)]
    }
    for label, each in microseconds.items():
        print(f"{label:32}{each:6.0f} us")
    if not options.preset:
        result = {"machine": harness.machine(), "microseconds": microseconds}
        harness.save(harness.RESULTS / "step_profile.json", result)


if __name__ == "__main__":
    main()

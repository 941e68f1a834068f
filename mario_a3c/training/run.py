"""`train`: checks everything that can be checked, then hands over to the supervisor."""

import contextlib
import dataclasses
import functools
import os
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from mario_a3c.config import Config, layered, share_done
from mario_a3c.errors import InputError
from mario_a3c.games import four_rooms
from mario_a3c.games.factory import env_spaces
from mario_a3c.games.mario.stages import default_emulator, full_id, short_id
from mario_a3c.games.spaces import Spaces
from mario_a3c.presets import implied_settings
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.config_file import write_config
from mario_a3c.storage.jsonl import read_rows
from mario_a3c.storage.library import find_checkpoint
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.storage.shapes import expected_shapes
from mario_a3c.training.progress import Progress
from mario_a3c.training.ray import cluster as ray_cluster
from mario_a3c.training.routes import check_head_starts, find_routes
from mario_a3c.training.signals import Stopped, caught_signals
from mario_a3c.training.start import check_compatible, first_checkpoint, inherited_settings


def train(
    config: Config | None = None,
    *,
    run_dir: str | os.PathLike[str] | None = None,
    load: str | os.PathLike[str] | None = None,
    render: bool = False,
    quiet: bool = False,
    ray_address: str | None = None,
) -> Path:
    """Train, and return the run directory. If `run_dir` holds a run, resume it.

    With no config, a resumed run keeps its settings and a new one takes the defaults.
    After SIGINT or SIGTERM, this saves and then raises KeyboardInterrupt.
    """
    settings = dataclasses.asdict(config) if config else {}
    return train_with([settings], run_dir, load, render, quiet, ray_address)


def train_with(
    layers: list[dict[str, Any]],
    run_dir: str | os.PathLike[str] | None,
    load: str | os.PathLike[str] | None,
    render: bool,
    quiet: bool,
    ray_address: str | None,
) -> Path:
    """Train with these layers of settings over those of the run, or of the loaded agent."""
    run = RunDirectory(Path(os.path.expanduser(run_dir))) if run_dir is not None else None
    donor = find_checkpoint(load) if load is not None else None
    layers = [inherited_settings(run, donor), *layers]
    config = _settle(layers)
    spaces = env_spaces(config)
    _check(config, spaces, donor, ray_address)

    run = run or RunDirectory.numbered(short_id(config.env))
    progress = Progress(config, quiet)
    signals: list[int] = []
    with run.claimed():
        start = _resume_point(run, config, spaces, donor)
        if start and share_done(config, start.step, start.seconds) >= 1:
            progress.say(f"{run.path} is finished; give more --steps or --minutes to go on.")
        else:
            _announce(progress, config, run, start)
            window = render and _has_display(progress, config, run)
            videos = config.video or (render and not window)
            with _rollouts(config, ray_address) as rollouts:
                from mario_a3c.training.supervisor import Supervisor

                start = _open_run(run, config, spaces, start, donor)
                routes = find_routes(config, run, progress.say)
                backend = functools.partial(rollouts, routes=routes)
                supervisor = Supervisor(start, run, progress, backend, videos)
                if window:
                    supervisor.open_window()
                # Signals wait for a save only from here, after the slow steps of starting.
                with caught_signals() as signals:
                    supervisor.run(lambda: bool(signals))
    _say_what_next(progress, run, config.env, ray_address, stopped=bool(signals))
    if signals:
        raise Stopped(signals[0])
    return run.path


def _settle(layers: list[dict[str, Any]]) -> Config:
    asked = layered(*layers)
    env = full_id(asked.env)
    implied = implied_settings(env, asked.algo) | {"emulator": default_emulator(env)}
    if asked.reward == "none":
        implied.pop("curiosity", None)
    return layered(implied, *layers, {"env": env})


def _check(
    config: Config, spaces: Spaces, donor: Checkpoint | None, ray_address: str | None
) -> None:
    expected_shapes(config, spaces, with_optimizer=False)  # refuses a huge network
    check_head_starts(config)
    if config.goal_episodes and config.env != four_rooms.ID:
        raise InputError(f"goal_episodes is for {four_rooms.ID}, not {config.env}")
    if donor:
        check_compatible(donor, config, spaces, resuming=False)
    ray_cluster.check_ray(config, ray_address)
    if config.device != "cpu":
        from mario_a3c.runtime import device_name

        device_name(config.device)


@contextlib.contextmanager
def _rollouts(config: Config, ray_address: str | None) -> Iterator[Callable[..., Any]]:
    if config.backend == "threads":
        from mario_a3c.training.worker import rollouts

        yield rollouts
        return
    with ray_cluster.connected(config, ray_address):
        from mario_a3c.training.ray.workers import remote_rollouts

        yield remote_rollouts


def _open_run(
    run: RunDirectory,
    config: Config,
    spaces: Spaces,
    start: Checkpoint | None,
    donor: Checkpoint | None,
) -> Checkpoint:
    run.create()
    write_config(run.config, config)
    if start is None:
        start = first_checkpoint(config, spaces, donor)
        run.save(start)  # so that a live run can be played and scored from the outset
    return start


def _resume_point(
    run: RunDirectory, config: Config, spaces: Spaces, donor: Checkpoint | None
) -> Checkpoint | None:
    saved = run.newest()
    if saved is None:
        if any(read_rows(run.metrics)):
            raise InputError(
                f"{run.path} has logs but no checkpoint to resume; use a new --run-dir"
            )
        return None
    if donor:
        raise InputError(f"{run.path} already holds a run; leave out --load to resume it")
    check_compatible(saved, config, spaces, resuming=True)
    return dataclasses.replace(saved, config=config, score=[])


def _announce(
    progress: Progress, config: Config, run: RunDirectory, start: Checkpoint | None
) -> None:
    verb = f"Resuming from step {start.step:,}" if start else "Training"
    progress.say(
        f"{verb} on {config.env} in {run.path}: {config.algo}, reward {config.reward}, "
        f"curiosity {config.curiosity}, {config.threads} x {config.envs_per_thread} environments."
    )
    progress.say("Building the networks takes a few seconds. Ctrl+C saves and stops.")


def _has_display(progress: Progress, config: Config, run: RunDirectory) -> bool:
    from mario_a3c.viewing import window

    try:
        window.connect_to_display()
    except window.NoDisplayError:
        instead = f"each validation writes a video to {run.videos}"
        if not config.validate_every:
            instead = "there is nothing to watch; --validate-every would write videos"
        progress.say(f"There is no display, so {instead}.")
        return False
    progress.say(f"In the window, {window.KEYS}.")
    return True


def _say_what_next(
    progress: Progress, run: RunDirectory, env: str, ray_address: str | None, stopped: bool
) -> None:
    path = shlex.quote(str(run.path))
    if ":" in env:  # its module is imported only when the command line names it
        path += f" --env {shlex.quote(env)}"
    if stopped:
        cluster = f" --ray-address {shlex.quote(ray_address)}" if ray_address else ""
        progress.say(f"Saved. To go on:  mario-a3c train --run-dir {path}{cluster}")
    progress.say(f"To score it:      mario-a3c eval {path}")
    progress.say(f"To record it:     mario-a3c record {path} -o mario.mp4")
    progress.say(f"To watch it:      mario-a3c play {path}")

"""`train`: checks everything that can be checked, then hands over to the supervisor."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from mario_a3c import parts
from mario_a3c.curiosity.archive.archive import Archive
from mario_a3c.errors import InputError
from mario_a3c.games.families import find_game
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.settings.config import Config
from mario_a3c.settings.fields import parse_path
from mario_a3c.settings.resolve import Request
from mario_a3c.storage.agent_file import Checkpoint, write_checkpoint
from mario_a3c.storage.archive_file import read_archive
from mario_a3c.storage.jsonl import Row, read_rows
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.terminal import warn
from mario_a3c.training.hints import next_commands
from mario_a3c.training.progress import Progress
from mario_a3c.training.ray import cluster
from mario_a3c.training.showing import find_route, show
from mario_a3c.training.signals import Stopped, caught_signals
from mario_a3c.training.start import Plan, check_compatible, plan
from mario_a3c.training.teachers import find_teacher, find_weights

_Path = str | os.PathLike[str] | None


def train(
    config: Config | None = None,
    *,
    run_dir: _Path = None,
    load: _Path = None,
    render: bool = False,
    quiet: bool = False,
    ray_address: str | None = None,
    curiosity: parts.Given = None,
    encoder: parts.Given = None,
    wrapper: parts.Given = None,
    inner_wrapper: parts.Given = None,
    callback: Callable[[Row], Any] | None = None,
) -> Path:
    """Train an agent, and return its run directory.

    Args:
        config: the settings. A resumed run keeps each one that the config was not given.
        run_dir: where the run is kept. If it holds one, that resumes. By default, a new `runs/NNN`.
        load: an agent whose weights a new run starts from.
        render: show the agent in a window as it learns.
        quiet: print no progress.
        ray_address: `HOST:PORT` of a Ray cluster for the workers.
        curiosity, encoder, wrapper, inner_wrapper: your own parts, as objects or `module:name`.
        callback: gets each line of metrics, and ends the run by returning False.

    After a signal, this saves and then raises KeyboardInterrupt.
    """
    own_parts = parts.trust(
        curiosity=curiosity, encoder=encoder, wrapper=wrapper, inner_wrapper=inner_wrapper
    )
    request = config.request if config else Request()
    training = Training(request.with_settings(own_parts), run_dir, load)
    training.plan.refuse_pointless()
    return training.run(render, quiet, ray_address, callback)


class Training:
    """One run, from its settings to its last checkpoint. Nothing is written until `run`."""

    def __init__(self, request: Request, run_dir: _Path, load: _Path) -> None:
        self._run = None if run_dir is None else RunDirectory(parse_path("the run", run_dir))
        self.donor = None if load is None else find_weights(load, "--load")
        # A start that failed before its first checkpoint has left nothing to resume.
        saved = self._run.settings() if self._run and self._run.has_checkpoint else None
        self.plan = plan(request, saved, self.donor)
        self.config = self.plan.config

    def run(
        self,
        render: bool,
        quiet: bool,
        ray_address: str | None,
        callback: Callable[[Row], Any] | None = None,
        hints: bool = True,
    ) -> Path:
        """Train as `train` does. With `hints`, end by suggesting what to do next."""
        config = self.config
        teacher = self.check(ray_address)
        run = self._run or RunDirectory.numbered(find_game(config.env).short_id)
        progress = Progress(config, quiet)
        signals: list[int] = []
        with run.claimed():
            saved = self._resume_point(run)
            if saved and config.share_done(saved.step, saved.seconds) >= 1:
                progress.say(f"{run.path} is finished; give more --steps or --minutes to go on.")
            else:
                archive = self._open_archive(run, is_resumed=saved is not None)
                _announce(progress, self.plan, run, saved)
                window = render and _has_display(progress, config, run)
                videos = config.video or (render and not window)
                with _backend(config, ray_address) as backend:
                    from mario_a3c.training.supervisor import Supervisor
                    from mario_a3c.training.worker import Job

                    start = self._write_start(run, saved, teacher)
                    spaces = self.plan.spaces
                    job = Job(config, spaces, teacher=teacher, view_wrapper=start.view_wrapper)
                    supervisor = Supervisor(
                        start, job, archive, run, progress, backend, videos, callback
                    )
                    if window:
                        supervisor.open_window()
                    # Signals wait for a save only from here, after the slow steps of starting.
                    with (
                        caught_signals() as signals,
                        seeded_globals(config.seed, start.step),
                        threadpool_limits(1, user_api="blas"),  # the workers fill the cores
                    ):
                        supervisor.run(lambda: bool(signals))
        if hints:
            for line in next_commands(run.path, config, ray_address, stopped=bool(signals)):
                progress.say(line)
        if signals:
            raise Stopped(signals[0])
        return run.path

    def check(self, ray_address: str | None) -> Checkpoint | None:
        """Refuse what cannot work, with nothing written. Return the teacher, if there is one."""
        config = self.config
        spaces = self.plan.spaces
        teacher = find_teacher(config, spaces, self._run)
        if self.donor:
            check_compatible(self.donor, config, spaces, resuming=False)
        find_route(config, self._run)
        cluster.check_ray(config, ray_address)
        if config.device != "cpu":
            from mario_a3c.runtime import device_name

            device_name(config.device)  # which refuses a GPU that is not there
        if config.encoder or parts.is_users(config.curiosity):
            from mario_a3c.training.weights import first_checkpoint

            first_checkpoint(config, spaces, self.donor)  # which tries the user's parts
        return teacher

    def _resume_point(self, run: RunDirectory) -> Checkpoint | None:
        """Return the checkpoint to go on from, or None for a new run."""
        saved = run.newest()
        if saved is None:
            if any(read_rows(run.metrics)):
                raise InputError(
                    f"{run.path} has logs but no checkpoint to resume; use a new --run-dir"
                )
            return None
        if self.donor:
            # The same command may be given again after a start that got no further than loading.
            holds_the_donor = saved.step == 0 and saved.lineage[:-1] == self.donor.lineage
            if not holds_the_donor:
                raise InputError(f"{run.path} already holds a run; leave out --load to resume it")
        check_compatible(saved, self.config, self.plan.spaces, resuming=True)
        return saved

    def _open_archive(self, run: RunDirectory, is_resumed: bool) -> Archive | None:
        """Return the run's archive, with the places of any route that it is shown."""
        config = self.config
        if not config.go_back or "go_back" in self.plan.inapplicable:
            return None
        is_kept = is_resumed and run.archive.exists()
        archive = Archive(read_archive(run.archive) if is_kept else None)
        route = find_route(config, run)
        if route:
            show(route, archive, config, self.plan.spaces)
        return archive

    def _write_start(
        self, run: RunDirectory, saved: Checkpoint | None, teacher: Checkpoint | None
    ) -> Checkpoint:
        """Set up the run's files, and return the checkpoint that training starts from."""
        from mario_a3c.training.weights import first_checkpoint, resumed_checkpoint

        if saved:
            start = resumed_checkpoint(self.config, self.plan.spaces, saved)
        else:
            start = first_checkpoint(self.config, self.plan.spaces, self.donor)
        run.create()
        if teacher:
            write_checkpoint(run.teacher, teacher)
        if saved:
            for notice in saved.notices:
                warn(
                    f"this run is from an earlier version: {notice}. "
                    "Its old checkpoints stay on disk"
                )
            _carry_over_best(run, start)
        else:
            # This one write makes it a run, with all of its settings and the loaded weights.
            run.save(start)
        run.save_config(self.config)
        if start.step == 0:
            run.keep_age(start)
        return start


def _carry_over_best(run: RunDirectory, start: Checkpoint) -> None:
    """The best checkpoint stays the one to beat, unless validation now measures something else."""
    from mario_a3c.training.validator import scores_compare

    best = run.whole_best()
    if best is None:
        return
    if scores_compare(best.config, start.config):
        run.make_best_replaceable()
        return
    run.save(start)  # in case the best was also the newest
    aside = run.set_best_aside()
    warn(f"validation has changed, so the best is picked anew; the old one is {aside}")


@contextlib.contextmanager
def _backend(config: Config, ray_address: str | None) -> Iterator[Callable[..., Any]]:
    """Yield the function that runs one worker, in this process or on Ray."""
    if config.backend == "threads":
        from mario_a3c.training.worker import rollouts

        yield rollouts
        return
    with cluster.connected(config, ray_address):
        from mario_a3c.training.ray.workers import remote_rollouts

        yield remote_rollouts


def _announce(progress: Progress, plan: Plan, run: RunDirectory, saved: Checkpoint | None) -> None:
    config = plan.config
    verb = f"Resuming from step {saved.step:,}" if saved else "Training"
    progress.say(
        f"{verb} on {config.env} in {run.path}: {config.algo}, reward {config.reward}, "
        f"curiosity {config.curiosity}, {config.threads} x {config.envs_per_thread} environments."
    )
    progress.say("Building the networks takes a few seconds. Ctrl+C saves and stops.")
    for notice in plan.notices:
        progress.say(notice)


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
    return True

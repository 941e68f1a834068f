"""`compare`: trains each variant on each seed, scores them all alike, and writes the results."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from mario_a3c import machine, parts
from mario_a3c.errors import InputError
from mario_a3c.games.registry import import_named_module
from mario_a3c.reports.comparison import check_outputs, write_comparison
from mario_a3c.settings.config import Request, preset_settings, request_of
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.training.run import Training
from mario_a3c.training.variants import folder_name

# These do not change what a run learns from, so a comparison may go on with others.
_FREE = {"backend", "device", "checkpoint_seconds", "hang_seconds", "video", "keep_checkpoints"}
_LENGTH = ("steps", "minutes")  # which may grow


@dataclasses.dataclass
class Comparison:
    folder: Path
    request: Request  # that all variants share
    load: str | None
    ray_address: str | None
    episodes: int

    def run(
        self, variants: list[dict[str, Any]], render: bool, say: Callable[[str], None]
    ) -> list[Path]:
        """Check every variant, train those that are not finished, and return the files written."""
        trainings, runs = self._checked(variants), []
        check_outputs(self.folder)
        for number, (variant, training) in enumerate(zip(variants, trainings, strict=True), 1):
            say(f"Run {number} of {len(variants)}: {folder_name(variant)}")
            run = training.run(render, quiet=False, ray_address=self.ray_address, hints=False)
            runs.append((variant, run, training.config))
        say("Scoring and drawing the runs...")
        return write_comparison(self.folder, runs, self.episodes)

    def _checked(self, variants: list[dict[str, Any]]) -> list[Training]:
        runs = [RunDirectory(self.folder / folder_name(variant)) for variant in variants]
        requests = [self._request(variant) for variant in variants]
        pairs = list(zip(runs, requests, strict=True))
        # The default for threads is this machine's cores, and the runs may have begun on another.
        begun = (run for run, request in pairs if run.is_run and not _names_threads(request))
        threads = next((run.settings().get("threads") for run in begun), None)
        fresh = []
        for run, request in pairs:
            if threads and not _names_threads(request):
                request = request.with_settings({"threads": threads})
            with _naming(run):
                fresh.append(Training(request, None, self.load))
        # A setting may serve only some variants, as epochs does with --vary algo=a3c,appo.
        fresh[0].plan.refuse_pointless(also_in=[training.plan for training in fresh])
        machine.hides_gpus &= all(training.config.device == "cpu" for training in fresh)
        return [self._in_its_folder(*pair) for pair in zip(fresh, runs, strict=True)]

    def _request(self, variant: dict[str, Any]) -> Request:
        own = dict(variant)
        request = dataclasses.replace(self.request, preset=own.pop("preset", self.request.preset))
        import_named_module(own.get("env", ""))
        own |= parts.trust(**{kind: own.get(kind) for kind in parts.KINDS})
        return request.with_settings(own)

    def _in_its_folder(self, fresh: Training, run: RunDirectory) -> Training:
        with _naming(run):
            if run.is_run:
                _check_it_goes_on_alike(run, fresh)
            training = Training(
                request_of(fresh.config), run.path, None if run.is_run else self.load
            )
            training.check(self.ray_address)
        return training


def _names_threads(request: Request) -> bool:
    return "threads" in {*request.chosen, *request.record, *preset_settings(request.preset)}


def _check_it_goes_on_alike(run: RunDirectory, fresh: Training) -> None:
    for name, saved in run.settings().items():
        wanted = getattr(fresh.config, name)
        has_grown = name in _LENGTH and 0 < saved < wanted
        if saved != wanted and not has_grown and name not in _FREE:
            raise InputError(
                f"it was begun with {name} = {saved}, not {wanted}; give that again, or use "
                "another folder"
            )
    start = fresh.donor.lineage if fresh.donor else ()
    if (newest := run.newest()) and newest.lineage[:-1] != start:
        begun = "from another agent" if newest.lineage[:-1] else "without --load"
        raise InputError(f"it was begun {begun}; give the same --load, or use another folder")


@contextlib.contextmanager
def _naming(run: RunDirectory) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{run.path.name}: {error}") from error

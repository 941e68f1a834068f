"""`compare`: trains each variant on each seed, scores them all alike, and writes the results."""

import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from mario_a3c import machine
from mario_a3c.errors import InputError
from mario_a3c.reports.comparison import check_outputs, write_comparison
from mario_a3c.settings.presets import preset_settings
from mario_a3c.settings.resolve import Request
from mario_a3c.settings.table import LENGTH_SETTINGS, SETTINGS, Settings
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.training.run import Training
from mario_a3c.training.start import Plan, with_typed
from mario_a3c.training.variants import Variant, folder_names

# These change nothing that a comparison shows.
_BOOKKEEPING = {"checkpoint_seconds", "hang_seconds", "video", "keep_checkpoints"}
# A comparison may go on with other values of these, as on another machine.
_FREE_TO_CHANGE = {"backend", "device", *_BOOKKEEPING}


class _Entry(NamedTuple):
    variant: Variant
    directory: RunDirectory
    fresh: Training  # as it would be in an empty folder


@dataclasses.dataclass
class Comparison:
    folder: Path
    request: Request  # the preset and the config file
    flags: Settings  # that all variants share
    load: str | None
    ray_address: str | None
    episodes: int  # to score each run by

    def run(self, variants: list[Variant], render: bool, say: Callable[[str], None]) -> list[Path]:
        """Check every variant, train those that are not finished, and return the files written."""
        trainings = self.trainings(variants)
        check_outputs(self.folder)
        runs = []
        for index, name in enumerate(folder_names(variants)):
            say(f"Run {index + 1} of {len(variants)}: {name}")
            training = trainings[index]
            path = training.run(render, quiet=False, ray_address=self.ray_address, hints=False)
            runs.append((variants[index], path, training.config))
        say("Scoring and drawing the runs...")
        return write_comparison(self.folder, runs, self.episodes)

    def trainings(self, variants: list[Variant]) -> list[Training]:
        """Return each variant's training, or refuse the comparison with nothing written."""
        directories = [RunDirectory(self.folder / name) for name in folder_names(variants)]
        requests = [self._request(variant) for variant in variants]
        requests = _with_earlier_threads(requests, directories)
        entries = []
        for variant, directory, request in zip(variants, directories, requests, strict=True):
            with _named_in_errors(directory):
                entries.append(_Entry(variant, directory, Training(request, None, self.load)))

        # A setting may serve only some variants, as epochs does with --vary algo=a3c,appo.
        plans = [entry.fresh.plan for entry in entries]
        for plan in plans:
            plan.refuse_pointless(also_in=plans)
        for key in variants[0]:
            _check_it_makes_a_difference(key, entries)
        machine.hides_gpus &= all(plan.config.device == "cpu" for plan in plans)
        return [self._in_its_folder(entry) for entry in entries]

    def _request(self, variant: Variant) -> Request:
        """Varied settings are in the flags' layer, so --vary steps does not clear --minutes."""
        typed = {**self.flags, **variant}
        preset = typed.pop("preset", self.request.preset)
        return with_typed(dataclasses.replace(self.request, preset=preset), typed)

    def _in_its_folder(self, entry: _Entry) -> Training:
        directory = entry.directory
        with _named_in_errors(directory):
            load = self.load
            if directory.has_checkpoint:
                _check_it_goes_on_alike(directory, entry.fresh)
                load = None
            training = Training(entry.fresh.config.request, directory.path, load)
            training.check(self.ray_address)
        return training


def _with_earlier_threads(requests: list[Request], runs: list[RunDirectory]) -> list[Request]:
    """The default for threads is this machine's cores, and the runs may have begun on another."""
    for request, run in zip(requests, runs, strict=True):
        if run.has_checkpoint and not _names_threads(request):
            threads = {"threads": run.settings()["threads"]}
            return [one if _names_threads(one) else one.with_settings(threads) for one in requests]
    return requests


def _names_threads(request: Request) -> bool:
    return "threads" in {*request.chosen, *request.stored, *preset_settings(request.preset)}


def _check_it_makes_a_difference(key: str, entries: list[_Entry]) -> None:
    """Refuse to vary `key` if two of its values train the same, whatever else is varied."""
    values = dict.fromkeys(entry.variant[key] for entry in entries)
    # For each value, its plans come in the same order of the other keys.
    plans = {
        value: [entry.fresh.plan for entry in entries if entry.variant[key] == value]
        for value in values
    }
    for first, second in itertools.combinations(values, 2):
        if all(map(_train_alike, plans[first], plans[second])):
            reason = plans[first][0].inapplicable.get(key, "here")
            raise InputError(
                f"{key} has no effect {reason}: {first} and {second} would train the same"
            )


def _train_alike(first: Plan, second: Plan) -> bool:
    ignored = _BOOKKEEPING | (first.inapplicable.keys() & second.inapplicable.keys())
    names = SETTINGS.keys() - ignored
    return all(getattr(first.config, name) == getattr(second.config, name) for name in names)


def _check_it_goes_on_alike(run: RunDirectory, fresh: Training) -> None:
    for name, saved in run.settings().items():
        wanted = getattr(fresh.config, name)
        has_grown = name in LENGTH_SETTINGS and 0 < saved < wanted
        is_free = name in _FREE_TO_CHANGE or name in fresh.plan.inapplicable
        if saved != wanted and not has_grown and not is_free:
            raise InputError(
                f"it was begun with {name} = {saved}, not {wanted}; give that again, or use "
                "another folder"
            )
    newest = run.newest()
    earlier_runs = newest.lineage[:-1] if newest else ()
    if earlier_runs != (fresh.donor.lineage if fresh.donor else ()):
        begun = "from another agent" if earlier_runs else "without --load"
        raise InputError(f"it was begun {begun}; give the same --load, or use another folder")


@contextlib.contextmanager
def _named_in_errors(run: RunDirectory) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{run.path.name}: {error}") from error

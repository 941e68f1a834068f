"""Reads a run directory, and works out what was really trained there.

config.toml alone does not say. A resume overwrites it, a person may edit it, it has nothing on
`--load`, and an older release's is read as today's. The checkpoints and the log have the rest.
"""

import dataclasses
import functools
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.reports.episode_means import with_unbiased_means
from mario_a3c.reports.names import rough_count
from mario_a3c.settings.config import SETTINGS, Config
from mario_a3c.settings.removed import REMOVED
from mario_a3c.storage.agent_file import SUFFIX, Checkpoint, read_checkpoint
from mario_a3c.storage.config_file import read_config_file
from mario_a3c.storage.jsonl import Row, read_rows
from mario_a3c.storage.lineage import TrainingRun
from mario_a3c.storage.migrate import is_older_config
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.terminal import printable, warn

Lineage = tuple[TrainingRun, ...]

START = "start"  # the entry of a recipe that says where the weights came from
FROM_SCRATCH = "from scratch"

# Runs that differ only in these are repeats of one experiment.
_NOT_IN_A_RECIPE = ("seed", "checkpoint_seconds", "hang_seconds", "keep_checkpoints", "video")
# A run that is made longer, or moved to another machine, is still the same run.
_FREE_TO_CHANGE = ("steps", "minutes", "backend", "device")


class Phase(NamedTuple):
    """A stretch of a run with one set of settings."""

    first_step: int
    config: Config


@dataclasses.dataclass(frozen=True, eq=False)
class Run:
    """One run directory."""

    path: Path
    phases: list[Phase]
    rows: list[Row]  # of metrics.jsonl, with its means of episodes made unbiased
    checkpoint: Checkpoint | None = None  # the best, or else the newest
    donor: Lineage = ()  # of the agent that `--load` gave it
    teacher: Lineage = ()
    legacy: Mapping[str, str] = dataclasses.field(default_factory=dict)  # see `_legacy_recipe`

    @property
    def config(self) -> Config:
        """The settings that it last trained with."""
        return self.phases[-1].config

    @property
    def name(self) -> str:
        return printable(str(self.path))

    @property
    def steps(self) -> int:
        return self.rows[-1]["step"]

    @functools.cached_property
    def recipe(self) -> dict[str, str]:
        """How it was trained, in words: each setting with its changes, and where it started."""
        recipe = {name: self._history_of(name) for name in SETTINGS if name not in _NOT_IN_A_RECIPE}
        return recipe | dict(self.legacy) | {START: _describe_start(self.donor)}

    def _history_of(self, name: str) -> str:
        if name in _FREE_TO_CHANGE:
            return str(getattr(self.config, name))
        value = getattr(self.phases[0].config, name)
        text = str(value)
        for phase in self.phases[1:]:
            if getattr(phase.config, name) != value:
                value = getattr(phase.config, name)
                shown = "none" if value == "" else value
                text = f"{text or 'none'}, then {shown} by step {rough_count(phase.first_step)}"
        return text


def read_run(directory: RunDirectory, own_parts: Mapping[str, Any]) -> Run:
    """Read a run. Its files only name a user's parts, so `own_parts` has their code."""
    rows = list(read_rows(directory.metrics))
    if not rows:
        raise InputError(f"{directory.path} has logged nothing yet")
    newest = directory.newest()
    phases = [
        Phase(phase.first_step, parts.with_own_code(phase.config, own_parts))
        for phase in _phases(directory, newest, rows)
    ]
    teacher = _read_if_whole(directory.teacher)
    return Run(
        directory.path,
        phases,
        with_unbiased_means(rows, list(read_rows(directory.episodes)), dict(phases)),
        checkpoint=directory.best_or_newest(),
        donor=newest.lineage[:-1] if newest else (),
        teacher=teacher.lineage if teacher else (),
        legacy=_legacy_recipe(directory, newest),
    )


def _phases(directory: RunDirectory, newest: Checkpoint | None, rows: list[Row]) -> list[Phase]:
    """Return the settings over time. Each checkpoint has those of the phase that saved it."""
    written = directory.settings()
    if not newest:
        return [Phase(0, Config(**written))]
    resumes = [row["resumed_at"] for row in rows if "resumed_at" in row]
    configs = {}
    if resumes:
        paths = [*directory.ages.glob(f"*{SUFFIX}"), *directory.checkpoints.glob(f"*{SUFFIX}")]
        for checkpoint in filter(None, map(_read_if_whole, sorted(paths))):
            if checkpoint.step < newest.step:
                configs[_phase_start(checkpoint.step, resumes)] = checkpoint.config
    configs[_phase_start(newest.step, resumes)] = newest.config
    edited = [name for name in SETTINGS if written[name] != getattr(newest.config, name)]
    if resumes and resumes[-1] >= newest.step:  # it was resumed, and has not saved since
        configs[resumes[-1]] = Config(**written)
    elif edited:
        warn(
            f"{directory.config} does not fit the run's checkpoint, in {', '.join(edited)}; "
            "the report gives the checkpoint's settings"
        )
    return [Phase(step, configs[step]) for step in sorted(configs)]


def _phase_start(step: int, resumes: list[int]) -> int:
    return max((resume for resume in resumes if resume < step), default=0)


def _read_if_whole(path: Path) -> Checkpoint | None:
    try:
        return read_checkpoint(path)
    except (OSError, InputError):  # absent, damaged, or just removed by a live trainer
        return None


def _legacy_recipe(directory: RunDirectory, newest: Checkpoint | None) -> dict[str, str]:
    """Return what an older release trained with, and today's settings cannot express."""
    recipe = {"curiosity": newest.lineage[-1].curiosity} if newest else {}
    # A resume sets an older config file aside under a longer name.
    for path in sorted(directory.path.glob("config*.toml")):
        try:
            table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError):
            continue
        if not is_older_config(table):
            continue
        for name, removed in REMOVED.items():
            if table.get(name, removed.unused) != removed.unused:
                recipe[name] = str(table[name])
        upgraded = read_config_file(path)
        if upgraded.is_bonus_replaced:
            recipe["curiosity"] = f"old {table['curiosity']}"
            if path != directory.config:
                recipe["curiosity"] += f", then {upgraded.settings['curiosity']}"
    return recipe


def _describe_start(donor: Lineage) -> str:
    if not donor:
        return FROM_SCRATCH
    return f"from an agent of {rough_count(sum(run.steps for run in donor))} steps"

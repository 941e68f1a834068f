"""Where a run keeps its files, and which checkpoint is its newest or best."""

import contextlib
import dataclasses
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import filelock

from mario_a3c.errors import InputError
from mario_a3c.games import drawings as drawn_stages
from mario_a3c.games.game import Game
from mario_a3c.settings.config import SETTINGS, Config, merged
from mario_a3c.storage.agent_file import (
    SUFFIX,
    Checkpoint,
    DamagedAgentError,
    has_older_format,
    read_checkpoint,
    write_checkpoint,
)
from mario_a3c.storage.atomic import (
    PARTIAL_SUFFIX,
    HeldOpenError,
    prepare_output,
    write_whole,
    writing,
)
from mario_a3c.storage.config_file import is_replaceable, read_settings, write_config
from mario_a3c.storage.jsonl import read_rows
from mario_a3c.terminal import warn

RUNS = Path("runs")

_LONGEST_LABEL = 60
_STEP_NAME = "step-" + "[0-9]" * 12
# The files that only a trainer writes, as the start of their names while they are being written.
_WRITTEN_BY_TRAINING = (
    ".config*.toml",
    ".metrics.jsonl",
    ".episodes.jsonl",
    ".places.jsonl",
    f".teacher{SUFFIX}",
    f".archive{SUFFIX}",
    f"checkpoints/.{_STEP_NAME}{SUFFIX}",
    f"checkpoints/.best*{SUFFIX}",
    f"ages/.{_STEP_NAME}{SUFFIX}",
    f"videos/.{_STEP_NAME}.mp4",
)


def _file_name(checkpoint: Checkpoint) -> str:
    return f"step-{checkpoint.step:012}{SUFFIX}"


def _step_of(path: Path) -> int:
    return int(path.stem.removeprefix("step-"))


def _discard(path: Path) -> None:
    with contextlib.suppress(PermissionError):  # Windows keeps an open file; it goes next time
        path.unlink(missing_ok=True)


def _unused_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-before-{number}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())


class RunDirectory:
    """The files of one run, which docs/files.md describes. Making this object writes nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = path / "config.toml"
        self.metrics = path / "metrics.jsonl"
        self.episodes = path / "episodes.jsonl"
        self.places = path / "places.jsonl"
        self.tensorboard = path / "tensorboard"
        self.videos = path / "videos"
        self.ages = path / "ages"
        self.teacher = path / f"teacher{SUFFIX}"
        self.archive = path / f"archive{SUFFIX}"
        self.checkpoints = path / "checkpoints"
        self.best = self.checkpoints / f"best{SUFFIX}"
        self._lock = path / ".lock"

    @classmethod
    def numbered(cls, label: str) -> "RunDirectory":
        """Create `runs/<number>-<label>` with the next number."""
        prepare_output(RUNS / "run")
        label = re.sub(r"[^\w.-]", "_", label)[:_LONGEST_LABEL]
        while True:
            taken = (re.match(r"\d+(?=-)", path.name) for path in RUNS.iterdir())
            number = max((int(match[0]) for match in taken if match), default=0) + 1
            path = RUNS / f"{number:03}-{label}"
            with contextlib.suppress(FileExistsError):  # another trainer took this number first
                path.mkdir()
                return cls(path)

    @property
    def is_run(self) -> bool:
        """Whether a trainer has set this folder up. It may have got no further."""
        return self.checkpoints.is_dir() and self.metrics.exists()

    @property
    def has_checkpoint(self) -> bool:
        """Whether there is a run here to resume."""
        return self.is_run and (bool(self._newest_first()) or self.best.exists())

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Be the only trainer here. The system frees the lock if the process dies."""
        own_names = self.config, self.metrics, self.teacher, self.archive
        if not self.is_run and any(path.exists() for path in own_names):
            raise InputError(f"{self.path} holds other files of a run's names; use another folder")
        prepare_output(self.config)
        lock = filelock.FileLock(self._lock, timeout=0)
        try:
            lock.acquire()
        except filelock.Timeout as error:
            raise InputError(f"another trainer is already using {self.path}") from error
        try:
            for written in _WRITTEN_BY_TRAINING:  # anything else may be a live `record`'s
                for leftover in self.path.glob(f"{written}.*{PARTIAL_SUFFIX}"):
                    _discard(leftover)
            yield
        finally:
            lock.release()

    def create(self) -> None:
        for folder in (self.checkpoints, self.tensorboard, self.videos):
            folder.mkdir(exist_ok=True)
        self.metrics.touch()

    def _newest_first(self) -> list[Path]:
        return sorted(self.checkpoints.glob(f"{_STEP_NAME}{SUFFIX}"), reverse=True)

    def save(self, checkpoint: Checkpoint) -> None:
        """Write a checkpoint, and delete the oldest beyond `keep_checkpoints`.

        One that an earlier release wrote stays for good: reading it may leave a part of it behind.
        """
        path = self.checkpoints / _file_name(checkpoint)
        with contextlib.suppress(HeldOpenError):  # only a file of this very step can be in the way
            if not has_older_format(path):
                write_checkpoint(path, checkpoint)
        # Files with later steps are damaged ones that a resume passed over.
        older = [other for other in self._newest_first() if other < path]
        for old in older[checkpoint.config.keep_checkpoints - 1 :]:
            if not has_older_format(old):
                _discard(old)

    def save_config(self, config: Config) -> None:
        """Write config.toml. If that would lose anything, keep the old one under another name."""
        if self.config.exists() and not is_replaceable(self.config):
            write_whole(_unused_name(self.config), self.config.read_bytes())
        write_config(self.config, config)

    def make_best_replaceable(self) -> None:
        """If the best checkpoint is one that stays for good, set it aside and put a copy there."""
        if has_older_format(self.best):
            best = read_checkpoint(self.best)
            self.set_best_aside()
            write_checkpoint(self.best, best)

    def set_best_aside(self) -> Path:
        """Rename the best checkpoint, and return its new path."""
        with writing(self.best):
            return self.best.rename(_unused_name(self.best))

    def keep_age(self, checkpoint: Checkpoint) -> None:
        """Keep these weights for good, so that `record --learning` has a past to show."""
        with writing(self.ages):
            self.ages.mkdir(exist_ok=True)
        path = self.ages / _file_name(checkpoint)
        if not path.exists():
            write_checkpoint(path, checkpoint.without_optimizer())

    def at_ages(self, shares: Sequence[float]) -> list[Checkpoint]:
        """Return a different saved agent for each share of the run's steps, while there are any.

        The last share always gets the newest.
        """
        last = self.newest()
        if last is None:
            return []
        paths = [*self._newest_first(), *self.ages.glob(f"{_STEP_NAME}{SUFFIX}")]
        earlier = {_step_of(path): path for path in paths if _step_of(path) < last.step}
        picked = [last]
        for share in shares[: min(len(earlier), len(shares) - 1)]:
            nearest = min(earlier, key=lambda step: abs(step - share * last.step))
            picked.append(read_checkpoint(earlier.pop(nearest)))
        return sorted(picked, key=lambda checkpoint: checkpoint.step)

    def newest(self) -> Checkpoint | None:
        """Return the newest checkpoint that is whole, or None if the run has saved none."""
        paths = self._newest_first()
        best = self.whole_best()
        if best:
            paths = [path for path in paths if _step_of(path) >= best.step]
        return self._first_whole([*paths, self.best])

    def best_or_newest(self) -> Checkpoint | None:
        """Return the run's agent: the best by validation, or the newest if none was validated."""
        return self._first_whole([self.best, *self._newest_first()])

    def settings(self) -> dict[str, Any]:
        """Return every setting: config.toml's, and the newest checkpoint's where it has none."""
        written = read_settings(self.config) if self.config.exists() else {}
        if written.keys() == SETTINGS.keys() and drawn_stages.knows(written["env"]):
            return written
        saved = self.newest()  # reading it also makes its drawn stages known
        return merged(dataclasses.asdict(saved.config), written) if saved else written

    def stages_found(self, game: Game) -> dict[str, int]:
        """Return each stage of a whole game that training has reached, and at which step."""
        found: dict[str, int] = {}
        for row in read_rows(self.places):
            for stage in map(game.stage_of_place, row.get("places", ())):
                if stage:
                    found.setdefault(stage, row["step"])
        return found

    def best_score(self) -> list[float]:
        """Return the score to beat. An empty one loses to any."""
        best = self.whole_best()
        return best.score if best else []

    def whole_best(self) -> Checkpoint | None:
        try:
            return read_checkpoint(self.best)
        except (FileNotFoundError, DamagedAgentError):
            return None

    def _first_whole(self, paths: list[Path]) -> Checkpoint | None:
        """Read the first that is not damaged, and warn of those that were passed over."""
        damage: list[DamagedAgentError] = []
        for path in paths:
            try:
                checkpoint = read_checkpoint(path)
            except FileNotFoundError:  # not scored yet, or just removed by a live trainer
                continue
            except DamagedAgentError as error:
                damage.append(error)
                continue
            for problem in damage:
                warn(f"{problem}; using {path.name}")
            return checkpoint
        if damage:
            raise InputError(f"{damage[0]}, and {self.path} has no whole checkpoint")
        return None

"""Keeps the checkpoint with the highest validation score as the run's agent."""

from collections.abc import Callable

from mario_a3c.storage.agent_file import Checkpoint, write_checkpoint
from mario_a3c.storage.atomic import HeldOpenError
from mario_a3c.storage.run_directory import RunDirectory


class BestAgent:
    def __init__(self, run: RunDirectory, warn: Callable[[str], None]) -> None:
        self._path = run.best
        self._score = run.best_score()
        self._warn = warn
        self._unsaved: Checkpoint | None = None

    def offer(self, checkpoint: Checkpoint) -> bool:
        """Return whether this scored checkpoint is the best so far. If it is, it is saved."""
        if checkpoint.score < self._score:
            return False
        self._score = checkpoint.score
        self._unsaved = checkpoint
        self.save()
        return True

    def save(self, is_last_chance: bool = False) -> None:
        """Windows cannot replace a file that a program has open, so this may take several tries."""
        best = self._unsaved
        if best is None:
            return
        try:
            write_checkpoint(self._path, best)
            self._unsaved = None
        except HeldOpenError as error:
            if is_last_chance:
                aside = self._path.with_stem(f"best-{best.step}")
                write_checkpoint(aside, best)
                self._warn(f"{error}; the best agent is {aside}")
            else:
                self._warn(f"{error}; trying again later")

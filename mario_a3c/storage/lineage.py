"""Each run that an agent's weights went through, oldest first."""

import dataclasses
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from mario_a3c.games.spaces import Spaces
from mario_a3c.settings.config import Config
from mario_a3c.settings.fields import parse_number
from mario_a3c.terminal import printable
from mario_a3c.version import VERSION


@dataclass(frozen=True, kw_only=True)
class TrainingRun:
    env: str
    reward: str
    curiosity: str
    wrapper: str
    teachers: tuple[str, ...]
    steps: int = 0
    minutes: float = 0.0
    version: str = VERSION  # of the product, when it last trained this run
    earlier_runs_unknown: bool = False

    @classmethod
    def of(cls, config: Config) -> "TrainingRun":
        same = {name: getattr(config, name) for name in ("env", "reward", "curiosity")}
        same["wrapper"] = ", ".join(filter(None, (config.inner_wrapper, config.wrapper)))
        agent = f"the agent {PurePath(config.teacher).name}"
        return cls(**same, teachers=(agent,) if config.teacher else ())

    @classmethod
    def read(cls, fields: dict[str, Any]) -> "TrainingRun":
        names = ("env", "reward", "curiosity", "wrapper", "version")
        texts = {name: printable(str(fields[name])) for name in names}
        return cls(
            **texts,
            teachers=tuple(printable(str(teacher)) for teacher in fields["teachers"]),
            steps=parse_number("steps", fields["steps"], int, 0, 10**12 - 1),
            minutes=parse_number("minutes", fields["minutes"], float, 0, 10**13),
            earlier_runs_unknown=bool(fields["earlier_runs_unknown"]),
        )

    def resumed(self, config: Config) -> "TrainingRun":
        """A teacher that is dropped has still taught, and a bonus that is gone has still paid."""
        teachers = tuple(dict.fromkeys(self.teachers + self.of(config).teachers))
        curiosity, now = self.curiosity, config.curiosity
        if curiosity.rpartition(", then ")[2] not in (now, now.partition("(")[0]):
            curiosity += f", then {now}"
        return dataclasses.replace(self, teachers=teachers, curiosity=curiosity, version=VERSION)


def caption(lineage: Sequence[TrainingRun], spaces: Spaces) -> str:
    """Return what is true of the whole line."""
    steps = f"{sum(run.steps for run in lineage):,} steps"
    rewards = ", then ".join(paid for paid, _ in itertools.groupby(run.reward for run in lineage))
    teachers = sorted({teacher for run in lineage for teacher in run.teachers})
    taught = f", with {' and '.join(teachers)}" if teachers else ""
    past = "past unknown, then " * lineage[0].earlier_runs_unknown
    return f"{past}{steps} on {spaces.kind}, reward: {rewards}{taught}"

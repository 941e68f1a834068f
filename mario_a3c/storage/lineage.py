"""An agent's lineage: each training run that its weights went through, oldest first."""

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

_THEN = ", then "


@dataclass(frozen=True, kw_only=True)
class TrainingRun:
    """What one run trained on, and for how long."""

    env: str
    reward: str
    curiosity: str  # each bonus that it has had, in order: "icm, then rnd"
    wrapper: str  # the user's wrappers, from the inside out
    teachers: tuple[str, ...]
    steps: int = 0
    minutes: float = 0.0
    version: str = VERSION  # of the product, when it last trained this run
    earlier_runs_unknown: bool = False

    @classmethod
    def of(cls, config: Config) -> "TrainingRun":
        """Return the record of a run that is about to start."""
        wrappers = [name for name in (config.inner_wrapper, config.wrapper) if name]
        teachers = []
        if config.teacher:
            teachers.append(f"the agent {PurePath(config.teacher).name}")
        if config.show:
            teachers.append(f"the route {PurePath(config.show).name}")
        return cls(
            env=config.env,
            reward=config.reward,
            curiosity=config.curiosity,
            wrapper=", ".join(wrappers),
            teachers=tuple(teachers),
        )

    @classmethod
    def read(cls, fields: dict[str, Any]) -> "TrainingRun":
        """Return the record from an agent file's JSON, with its text made safe to print."""
        return cls(
            env=_text(fields["env"]),
            reward=_text(fields["reward"]),
            curiosity=_text(fields["curiosity"]),
            wrapper=_text(fields["wrapper"]),
            teachers=tuple(map(_text, fields["teachers"])),
            steps=parse_number("steps", fields["steps"], int, 0, 10**12 - 1),
            minutes=parse_number("minutes", fields["minutes"], float, 0, 10**13),
            version=_text(fields["version"]),
            earlier_runs_unknown=bool(fields["earlier_runs_unknown"]),
        )

    def resumed(self, config: Config) -> "TrainingRun":
        """Return the record for going on with `config`. Earlier teachers and bonuses stay in it."""
        teachers = tuple(dict.fromkeys(self.teachers + self.of(config).teachers))
        curiosity = self.curiosity
        last_bonus = curiosity.rpartition(_THEN)[2]
        # Older files name a user's bonus without its arguments.
        without_arguments = config.curiosity.partition("(")[0]
        if last_bonus not in (config.curiosity, without_arguments):
            curiosity += _THEN + config.curiosity
        return dataclasses.replace(self, teachers=teachers, curiosity=curiosity, version=VERSION)


def caption(lineage: Sequence[TrainingRun], spaces: Spaces) -> str:
    """Describe all the runs at once: "3,000,000 steps on pixels, reward: none, then game"."""
    steps = sum(run.steps for run in lineage)
    rewards = [reward for reward, _ in itertools.groupby(run.reward for run in lineage)]
    text = f"{steps:,} steps on {spaces.kind}, reward: {_THEN.join(rewards)}"
    teachers = sorted({teacher for run in lineage for teacher in run.teachers})
    if teachers:
        text += f", with {' and '.join(teachers)}"
    if lineage[0].earlier_runs_unknown:
        text = f"past unknown{_THEN}{text}"
    return text


def _text(value: Any) -> str:
    return printable(str(value))

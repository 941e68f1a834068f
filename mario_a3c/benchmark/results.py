"""What the benchmark found for one bonus, as it is kept in JSON and shipped."""

import dataclasses
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mario_a3c.benchmark.tasks import Size
from mario_a3c.settings.groups.curiosity import BUILT_IN
from mario_a3c.version import VERSION

SHIPPED = Path(__file__).parent / "shipped"


@dataclass(frozen=True)
class TaskResult:
    """One bonus on one task. Each list has an entry for each seed."""

    steps: int
    random: float  # the task's metric, for random play
    solved: float
    values: list[float]  # the metric, for each trained run
    curves: list[list[list[float]]]  # of the metric in training, as pairs of step and value
    flags: str  # of `mario-a3c train`, for the first seed

    @property
    def scores(self) -> list[float]:
        """The values on a scale from random play, 0, to solved, 1."""
        return [(value - self.random) / (self.solved - self.random) for value in self.values]


@dataclass(frozen=True)
class Search:
    """The search for one setting."""

    picked: float | None  # None if the setting has no effect with this bonus
    tried: list[list[float]] = field(default_factory=list)  # pairs of a value and its score


@dataclass(frozen=True)
class Result:
    """One bonus on the benchmark of one size."""

    curiosity: str
    size: str
    seeds: list[int]
    boredom: Search
    weight_factor: Search
    tasks: dict[str, TaskResult]
    missing: list[str]  # the tasks whose extra is not installed
    version: str = VERSION
    machine: dict[str, Any] | None = None  # only a shipped result has one

    @property
    def label(self) -> str:
        return f"{self.curiosity} (shipped)" if self.machine else self.curiosity

    def as_json(self) -> bytes:
        return f"{json.dumps(dataclasses.asdict(self))}\n".encode()

    @classmethod
    def from_json(cls, text: bytes) -> "Result":
        fields = json.loads(text)
        fields["boredom"] = Search(**fields["boredom"])
        fields["weight_factor"] = Search(**fields["weight_factor"])
        fields["tasks"] = {name: TaskResult(**task) for name, task in fields["tasks"].items()}
        return cls(**fields)


def shipped_path(curiosity: str, size: Size) -> Path:
    return SHIPPED / f"{curiosity}-{size.name}.json"


def shipped_results(size: Size) -> list[Result]:
    """Return the built-in bonuses' results at this size. One with other budgets is left out."""
    paths = [shipped_path(name, size) for name in BUILT_IN]
    results = [Result.from_json(path.read_bytes()) for path in paths if path.exists()]
    budgets = {task.name: task.steps for task in size.tasks}
    return [
        result
        for result in results
        if {name: task.steps for name, task in result.tasks.items()} == budgets
    ]

"""Takes a bonus through the benchmark: the search, and then every task on every seed."""

import hashlib
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from mario_a3c.benchmark import tasks
from mario_a3c.benchmark.measuring import Measurement, earlier_measurement, measure
from mario_a3c.benchmark.results import Result, Search, TaskResult
from mario_a3c.benchmark.tasks import Size, Task
from mario_a3c.errors import InputError
from mario_a3c.settings.config import Config, flags_for
from mario_a3c.settings.resolve import Request
from mario_a3c.terminal import quoted
from mario_a3c.training.comparison import Comparison
from mario_a3c.training.run import Training
from mario_a3c.training.start import Plan, with_typed
from mario_a3c.training.variants import Variant, folder_names

_LONGEST_FOLDER = 40


class _Picks(NamedTuple):
    """What the search chooses. A boredom of None is for a bonus on which it has no effect."""

    boredom: float | None
    weight_factor: float = 1.0


def pick(tried: Sequence[Sequence[float]]) -> float:
    """From pairs of a value and its score, return the best value, or the first if it is close."""
    first, first_score = tried[0]
    best, best_score = max(tried, key=lambda pair: pair[1])
    return best if best_score > first_score + tasks.SEARCH_MARGIN else first


class BonusBenchmark:
    """One bonus on the benchmark. Making this checks it on every task, and writes nothing.

    Args:
        curiosity: a built-in name, or `module:Class` as the user typed it, which is imported.
        folder: the runs go below it, and resume there.
        say: gets a line before each run.
    """

    def __init__(
        self, curiosity: str, size: Size, folder: Path, say: Callable[[str], None]
    ) -> None:
        self._curiosity = curiosity
        self._size = size
        self._folder = folder / size.name / _folder_name(curiosity)
        self._say = say
        self._tasks = [task for task in size.tasks if task.is_installed]
        self._plans = {task.name: self._checked_plan(task) for task in self._tasks}

    def run(self) -> Result:
        """Train and measure whatever is not finished, and return the result."""
        boredom = self._search_boredom()
        weight_factor = self._search_weight(boredom.picked)
        picks = _Picks(boredom.picked, weight_factor.picked or 1.0)
        seeds = self._size.seeds
        results = {task.name: self._result(task.name, task, picks, seeds) for task in self._tasks}
        return Result(
            curiosity=self._curiosity,
            size=self._size.name,
            seeds=list(seeds),
            boredom=boredom,
            weight_factor=weight_factor,
            tasks=results,
            missing=[task.name for task in self._size.tasks if task.name not in results],
        )

    def _checked_plan(self, task: Task) -> Plan:
        """Refuse now a bonus that does not work on this task, and not an hour from now."""
        try:
            training = Training(with_typed(Request(task.preset), self._flags(task)), None, None)
            training.check(ray_address=None)
        except InputError as error:
            raise InputError(f"{task.title}: {error}") from error
        return training.plan

    def _flags(self, task: Task) -> Variant:
        own = {"steps": task.steps, "curiosity": self._curiosity}
        return {**tasks.SHARED_SETTINGS, **task.settings, **own}

    def _search_boredom(self) -> Search:
        task = self._size.boredom_search
        if "boredom" in self._plans[task.name].inapplicable:
            return Search(picked=None)
        return self._search("boredom", task, {value: _Picks(value) for value in tasks.BOREDOMS})

    def _search_weight(self, boredom: float | None) -> Search:
        task = self._size.weight_search
        if not task.is_installed:
            return Search(picked=1.0)
        candidates = {factor: _Picks(boredom, factor) for factor in tasks.WEIGHT_FACTORS}
        return self._search("weight", task, candidates)

    def _search(self, name: str, task: Task, candidates: dict[float, _Picks]) -> Search:
        tried = []
        for value, picks in candidates.items():
            result = self._result(f"{name}-search", task, picks, [tasks.SEARCH_SEED])
            tried.append([value, result.scores[0]])
        return Search(pick(tried), tried)

    def _result(self, stage: str, task: Task, picks: _Picks, seeds: Sequence[int]) -> TaskResult:
        """Return the task's result on these seeds. `stage` names the folder of their runs."""
        variants = [self._picked_settings(task, picks) | {"seed": seed} for seed in seeds]
        folder = self._folder / stage
        comparison = Comparison(
            folder, Request(task.preset), self._flags(task), None, None, task.episodes
        )
        trainings = comparison.trainings(variants)
        measurements = [
            self._measurement(folder / name, task, training)
            for name, training in zip(folder_names(variants), trainings, strict=True)
        ]
        return TaskResult(
            steps=task.steps,
            random=measurements[0].random,
            solved=task.solved,
            values=[each.value for each in measurements],
            curves=[each.curve for each in measurements],
            flags=_as_flags(trainings[0].config),
        )

    def _picked_settings(self, task: Task, picks: _Picks) -> Variant:
        """The weight sets the bonus against the game's reward, so with none it is left alone."""
        settings = {}
        if picks.boredom is not None:
            settings["boredom"] = picks.boredom
        config = self._plans[task.name].config
        if config.reward != "none":
            settings["curiosity_weight"] = round(picks.weight_factor * config.curiosity_weight, 9)
        return settings

    def _measurement(self, path: Path, task: Task, training: Training) -> Measurement:
        heading = f"{self._curiosity}, {path.parent.name}, {path.name}"
        earlier = earlier_measurement(path, task)
        if earlier:
            self._say(f"{heading}: finished earlier.")
            return earlier
        self._say(f"{heading}:")
        training.run(render=False, quiet=False, ray_address=None, hints=False)
        return measure(path, task, training.config)


def _as_flags(config: Config) -> str:
    return " ".join(map(quoted, flags_for(config)))


def _folder_name(curiosity: str) -> str:
    """A user's name gets a digest, so that names which a file system would confuse stay apart."""
    plain = re.sub(r"[^\w.]+", "-", curiosity).strip("-")[:_LONGEST_FOLDER]
    if plain == curiosity:
        return plain
    return f"{plain}-{hashlib.sha256(curiosity.encode()).hexdigest()[:8]}"

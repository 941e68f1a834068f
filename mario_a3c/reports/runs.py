"""What a report is about: groups of runs that were trained alike, and lone agents."""

import dataclasses
import functools
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.games.episodes import episode_means
from mario_a3c.games.families import find_game
from mario_a3c.playing.agent import Agent, load_agent
from mario_a3c.playing.evaluation import play_episodes
from mario_a3c.playing.match import Match, prepare
from mario_a3c.playing.player import RandomPlayer
from mario_a3c.reports import labels
from mario_a3c.reports.history import Run, read_run
from mario_a3c.reports.names import distinct_labels
from mario_a3c.reports.trails import Survey, drawable_stages, survey
from mario_a3c.settings.config import Config
from mario_a3c.settings.fields import parse_path
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.storage.agent_file import SUFFIX, Checkpoint
from mario_a3c.storage.jsonl import read_rows
from mario_a3c.storage.library import RANDOM, find_checkpoint, shipped_agents
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.terminal import printable, warn

Source = str | os.PathLike[str]

RANDOM_EPISODES = 30
RANDOM_LABEL = "random policy"

_FULL_LENGTH = 0.95  # a run with this share of the longest run's steps did not stop early


@dataclasses.dataclass(eq=False)
class Variant:
    """One line in a report: runs that differ only in their seed, an agent, or random play."""

    label: str
    name: str  # of the run or agent that plays for it, as the user gave it
    config: Config
    checkpoint: Checkpoint | None  # the weights that play for it
    runs: list[Run] = dataclasses.field(default_factory=list)
    baseline: dict[str, float] = dataclasses.field(default_factory=dict)  # random play's means
    env: str | None = None  # the game that it was asked to play, in place of its own
    task: str = ""  # this and the method are given only where runs are on several tasks
    method: str = ""

    @property
    def is_random(self) -> bool:
        return not self.checkpoint and not self.runs

    @property
    def short_runs(self) -> list[Run]:
        """Those that stopped well before the longest."""
        return _short_runs(self.runs)

    @functools.cached_property
    def match(self) -> Match | None:
        """Its agent under the evaluation protocol, or None if that cannot play here."""
        if self.runs and not self.checkpoint:
            return None
        try:
            agent = Agent(self.config, self.checkpoint)
            if self.env:
                return prepare(agent, env=self.env)
            return prepare(agent, emulator=_quickest_emulator(self.config))
        except InputError as error:
            if self.env:
                raise InputError(f"{self.name} cannot play {self.env}: {error}") from error
            # The rest of the report needs none of the user's code, so it goes on.
            warn(f"{self.name} cannot play, so its scores and pictures are left out: {error}")
            return None

    @functools.cached_property
    def surveys(self) -> list[Survey]:
        """Its paths on each stage that gets a map."""
        stages = drawable_stages(find_game(self.env or self.config.env))
        if not stages or not self.match:
            return []
        return [survey(self.match._replace(game=stage)) for stage in stages]


def read_variants(
    sources: Iterable[Source], parts_for: Callable[[Source], Mapping[str, Any]]
) -> list[Variant]:
    """Return the groups of runs and then the agents, each with a label of its own.

    A file only names a user's parts, so `parts_for` gives their code for each source.
    """
    runs: dict[Path, Run] = {}  # by their real path, so that a run named twice counts once
    agents = []
    for source in dict.fromkeys(sources):
        directories = _runs_in(parse_path("a run", source))
        if not directories:
            agents.append(_lone_agent(source, parts_for(source)))
        for directory in directories:
            if directory.path.resolve() not in runs:
                runs[directory.path.resolve()] = read_run(directory, parts_for(source))
    variants = _grouped(runs.values())
    _name_tasks_and_methods(variants)
    variants += agents
    wanted = [variant.label for variant in variants]
    names = [variant.name for variant in variants]
    for variant, label in zip(variants, distinct_labels(wanted, names), strict=True):
        variant.label = label
    return variants


def by_task(variants: Iterable[Variant]) -> dict[str, list[Variant]]:
    """Return the variants of each task, if a report on them goes task by task, or else nothing.

    With a lone agent, or another game to play, the report is about how they all play.
    """
    tasks = defaultdict(list)
    for variant in variants:
        if not variant.task or variant.env:
            return {}
        tasks[variant.task].append(variant)
    return dict(tasks)


def _name_tasks_and_methods(variants: list[Variant]) -> None:
    """If the runs are on several tasks, label each variant by its task and its method."""
    runs = [variant.runs[0] for variant in variants]
    tasks = [labels.task_of(run) for run in runs]
    if len(set(tasks)) < 2:
        return
    methods = labels.methods_of(runs)
    is_one_game = len({run.config.env for run in runs}) == 1
    if is_one_game and len(set(methods)) == 1:
        return  # the noise is what is compared, and that reads best in one chart
    for variant, task, method in zip(variants, tasks, methods, strict=True):
        variant.task = task
        variant.method = method
    for task in set(tasks):
        own = [variant for variant in variants if variant.task == task]
        distinct = distinct_labels([each.method for each in own], [each.name for each in own])
        for variant, method in zip(own, distinct, strict=True):
            variant.method = method
            variant.label = f"{task}: {method}"


def _runs_in(path: Path) -> list[RunDirectory]:
    """Return the run at `path`, or the runs in that folder that have logged anything."""
    if RunDirectory(path).is_run:
        return [RunDirectory(path)]
    if not path.is_dir():
        return []
    inside = map(RunDirectory, sorted(path.iterdir()))
    runs = [run for run in inside if run.is_run and any(read_rows(run.metrics))]
    if not runs and str(path) not in (RANDOM, *shipped_agents()):
        raise InputError(f"{path} is not a run directory, and holds none that has logged anything")
    return runs


def _lone_agent(source: Source, own_parts: Mapping[str, Any]) -> Variant:
    name = printable(os.fspath(source))
    if name == RANDOM:
        return Variant(RANDOM_LABEL, name, load_agent(RANDOM).config, None)
    checkpoint = find_checkpoint(source)
    config = parts.with_own_code(checkpoint.config, own_parts)
    return Variant(Path(name).name.removesuffix(SUFFIX), name, config, checkpoint)


def _grouped(runs: Iterable[Run]) -> list[Variant]:
    """Pool runs with the same recipe, the same loaded agent and the same teacher."""
    by_training: dict[Hashable, list[Run]] = defaultdict(list)
    for run in runs:
        by_training[frozenset(run.recipe.items()), run.donor, run.teacher].append(run)
    groups = sorted(by_training.values(), key=lambda group: group[0].config.curiosity == "none")
    varied = labels.varied_settings([group[0] for group in groups])
    random_means = functools.cache(_random_means)
    variants = []
    for group in groups:
        shown = next(run for run in group if run not in _short_runs(group))
        label = labels.label(shown, varied)
        baseline = random_means(_random_settings(shown.config))
        variants.append(Variant(label, shown.name, shown.config, shown.checkpoint, group, baseline))
    return variants


def _short_runs(runs: list[Run]) -> list[Run]:
    longest = max((run.steps for run in runs), default=0)
    return [run for run in runs if run.steps < _FULL_LENGTH * longest]


def _quickest_emulator(config: Config) -> str:
    game = find_game(config.env)
    return "builtin" if game.is_quick else config.emulator


def _random_settings(config: Config) -> MarioSettings:
    """Leave out what does not change a random player's score, so that runs can share a baseline."""
    return dataclasses.replace(config.game_settings, emulator=_quickest_emulator(config), noise=0)


def _random_means(settings: MarioSettings) -> dict[str, float]:
    game = find_game(settings.env).for_validation()  # the stages that training draws from
    try:
        player = RandomPlayer(game.spaces(settings))
    except InputError as error:  # the curves can be drawn without the environment
        warn(f"the random policy is left out: {error}")
        return {}
    return episode_means(list(play_episodes(Match(player, game, settings), RANDOM_EPISODES)))

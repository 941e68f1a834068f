"""Reads what a report is about: runs, grouped by their settings, and lone agents."""

import dataclasses
import functools
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.games.episodes import episode_means
from mario_a3c.games.families import find_game
from mario_a3c.playing.agent import Agent, load_agent
from mario_a3c.playing.evaluation import play_episodes
from mario_a3c.playing.match import Match, prepare
from mario_a3c.playing.player import RandomPlayer
from mario_a3c.reports.trails import Survey, drawable_stages, survey
from mario_a3c.settings.config import FIXED_SETTINGS, SETTINGS, Config
from mario_a3c.settings.conflicts import KEPT_ON_RESUME
from mario_a3c.settings.fields import parse_path
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.settings.presets import DEFAULTS
from mario_a3c.storage.agent_file import SUFFIX, Checkpoint
from mario_a3c.storage.jsonl import Row, read_rows
from mario_a3c.storage.library import RANDOM, find_checkpoint, shipped_agents
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.terminal import warn

Source = str | os.PathLike[str]

RANDOM_EPISODES = 30
RANDOM_LABEL = "random policy"

_MOST_SETTINGS_IN_A_LABEL = 3


class Run(NamedTuple):
    path: Path
    config: Config
    rows: list[Row]
    checkpoint: Checkpoint | None


@dataclasses.dataclass(eq=False)
class Variant:
    """Runs that differ only in their seed. An agent file and the random policy have no runs."""

    label: str
    name: str  # of the agent that plays for it, as the user gave it
    config: Config
    checkpoint: Checkpoint | None  # that agent's: the first run's best
    runs: list[Run] = dataclasses.field(default_factory=list)
    baseline: dict[str, float] = dataclasses.field(default_factory=dict)  # random play's means

    @property
    def is_random(self) -> bool:
        return not self.checkpoint and not self.runs

    @functools.cached_property
    def match(self) -> Match | None:
        """Its agent under the evaluation protocol, if that can play here."""
        if self.runs and not self.checkpoint:
            return None
        try:
            return prepare(Agent(self.config, self.checkpoint), emulator=_quickest(self.config))
        except InputError as error:  # curves and lineage need none of the user's code
            warn(f"{self.name} cannot play, so its scores and pictures are left out: {error}")
            return None

    @functools.cached_property
    def surveys(self) -> list[Survey]:
        stages = drawable_stages(find_game(self.config.env))
        if not stages or not self.match:
            return []
        return [survey(self.match._replace(game=stage)) for stage in stages]


def read_variants(
    sources: Iterable[Source], parts_for: Callable[[Source], Mapping[str, Any]]
) -> list[Variant]:
    """A file only names the user's parts, so `parts_for` has their code for each source."""
    groups: dict[Config, list[Run]] = defaultdict(list)
    agents: list[Variant] = []
    seen: set[Path] = set()
    for source in sources:
        if directories := _runs_in(parse_path("a run", source)):
            for directory in directories:
                if (place := directory.path.resolve()) not in seen:
                    seen.add(place)
                    run = _read_run(directory, parts_for(source))
                    groups[dataclasses.replace(run.config, seed=0)].append(run)
        elif (name := os.fspath(source)) == RANDOM:
            agents.append(Variant(RANDOM_LABEL, name, load_agent(RANDOM).config, None))
        else:
            checkpoint = find_checkpoint(source)
            label = Path(name).name.removesuffix(SUFFIX)
            config = parts.with_own_code(checkpoint.config, parts_for(source))
            agents.append(Variant(label, name, config, checkpoint))
    configs = sorted(groups, key=lambda config: config.curiosity == "none")
    varied, baseline = varied_settings(configs), functools.cache(_random_means)
    variants = []
    for config in configs:
        first, *_ = runs = groups[config]
        label, means = _label(first, varied), baseline(_random_settings(config))
        variants.append(
            Variant(label, str(first.path), first.config, first.checkpoint, runs, means)
        )
    return variants + agents


def varied_settings(configs: list[Config]) -> list[str]:
    """Leave out what differs only because each bonus has its own default."""

    def is_usual(config: Config, name: str) -> bool:
        usual = DEFAULTS.get(config.curiosity, {}).get(name, SETTINGS[name].default)
        return getattr(config, name) == usual

    return [
        name
        for name in SETTINGS
        if name != "seed"
        and any(getattr(c, name) != getattr(configs[0], name) for c in configs)
        and not all(is_usual(c, name) for c in configs)
    ]


def _label(run: Run, varied: list[str]) -> str:
    def words(name: str) -> str:
        value = getattr(run.config, name)
        if name != "curiosity":
            return f"{name}={value}"
        return "without curiosity" if value == "none" else f"with curiosity ({value})"

    if len(varied) > _MOST_SETTINGS_IN_A_LABEL:
        return run.path.resolve().name.removesuffix(f",seed={run.config.seed}")
    return ", ".join(map(words, varied or ["curiosity"]))


def _runs_in(path: Path) -> list[RunDirectory]:
    """Return the run, or those in the folder that have logged anything."""
    if (run := RunDirectory(path)).is_run:
        return [run]
    if not path.is_dir():
        return []
    inside = map(RunDirectory, sorted(path.iterdir()))
    runs = [run for run in inside if run.is_run and any(read_rows(run.metrics))]
    if not runs and str(path) not in (RANDOM, *shipped_agents()):
        raise InputError(f"{path} is not a run directory, and holds none that has logged anything")
    return runs


def _read_run(directory: RunDirectory, own_parts: Mapping[str, Any]) -> Run:
    if not (rows := list(read_rows(directory.metrics))):
        raise InputError(f"{directory.path} has logged nothing yet")
    settings = directory.settings()
    if saved := directory.best_or_newest():
        trained = dataclasses.asdict(saved.config)
        if edited := [n for n in (*FIXED_SETTINGS, *KEPT_ON_RESUME) if settings[n] != trained[n]]:
            warn(
                f"{directory.config} does not fit the run's checkpoint, in {', '.join(edited)}; "
                "the report gives the checkpoint's settings"
            )
            settings = trained
    return Run(directory.path, parts.with_own_code(Config(**settings), own_parts), rows, saved)


def _quickest(config: Config) -> str:
    game = find_game(config.env)
    return game.emulator if game.is_quick else config.emulator


def _random_settings(config: Config) -> MarioSettings:
    """Leave out what does not change a random player's score, so that runs can share a baseline."""
    return dataclasses.replace(config.game_settings, emulator=_quickest(config), noise=0)


def _random_means(settings: MarioSettings) -> dict[str, float]:
    game = find_game(settings.env).for_validation()  # as the curves are of training's stages
    try:
        player = RandomPlayer(game.spaces(settings))
    except InputError as error:  # the curves need no environment
        warn(f"the random policy is left out: {error}")
        return {}
    means = episode_means(list(play_episodes(Match(player, game, settings), RANDOM_EPISODES)))
    means.pop("coverage", None)  # it grows with time, so a few episodes are no match for a run
    return means

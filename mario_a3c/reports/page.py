"""One HTML page, with nothing to fetch, for runs and agents."""

import dataclasses
import functools
import itertools
import os
from collections import defaultdict
from collections.abc import Iterable
from html import escape
from pathlib import Path

from mario_a3c.config import FIXED_SETTINGS, KEPT_ON_RESUME, SETTINGS, Config
from mario_a3c.errors import InputError
from mario_a3c.games.episodes import episode_means
from mario_a3c.games.families import find_game
from mario_a3c.games.mario.game import MarioGame
from mario_a3c.games.settings import GameSettings
from mario_a3c.playing.evaluation import play_episodes
from mario_a3c.playing.match import Match
from mario_a3c.playing.player import RandomPlayer
from mario_a3c.reports import charts, sections
from mario_a3c.settings import parse_path
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.atomic import prepare_output, write_whole
from mario_a3c.storage.jsonl import Row, read_rows
from mario_a3c.storage.library import find_checkpoint, shipped_agents
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.terminal import warn

_RANDOM_EPISODES = 30
_COLUMNS = {
    "step": ("Steps", "{:,.0f}"),
    "minutes": ("Minutes", "{:.1f}"),
    "flag_rate": ("Flag rate", "{:.0%}"),
    "mean_distance": ("Distance", "{:,.0f}"),
    "mean_return": ("Game return", "{:.1f}"),
}
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1200px; margin: 2em auto; padding: 0 1em;
       color: #1c1e26; background: white; overflow-wrap: anywhere }
img { width: 100% }  p, small { color: #555b6b }
table { border-collapse: collapse; width: 100% }
th, td { padding: .35em .7em; border-bottom: 1px solid #dde; text-align: right }
tr > * { white-space: nowrap }
tr > :first-child { text-align: left; white-space: normal }
.stages td { text-align: left; width: 25% }
"""


@dataclasses.dataclass
class _Run:
    directory: RunDirectory
    config: Config
    rows: list[Row]
    checkpoint: Checkpoint | None


_Path = str | os.PathLike[str]


def report(runs: _Path | Iterable[_Path], path: _Path) -> Path:
    """Write the page for runs, folders of runs or agents, and return its path."""
    paths = [runs] if isinstance(runs, str | os.PathLike) else list(runs)
    if not paths:
        raise InputError("a report needs at least one run")
    output = parse_path("the report", path)
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"cannot write {output}: the name must end in .html")
    write_report(paths, output)
    return output


def write_report(paths: Iterable[_Path], output: Path, opening: str = "") -> None:
    groups: dict[Config, list[_Run]] = defaultdict(list)
    agents: dict[str, Checkpoint] = {}
    for source in paths:
        if not (directories := _runs_in(parse_path("a run", source))):
            agents[os.fspath(source)] = find_checkpoint(source)
        for run in map(_read_run, directories):
            groups[dataclasses.replace(run.config, seed=0)].append(run)
    prepare_output(output)
    suffixes = (f"-{number}" if number > 1 else "" for number in itertools.count(1))
    arrays = (output.with_name(f"{output.stem}{suffix}.npz") for suffix in suffixes)
    body = [opening, _runs_section(groups) if groups else ""]
    for first, *_ in groups.values():
        name = str(first.directory.path)
        body.append(sections.stages_table(name, first.config, first.rows))
        body.append(sections.pictures(name, first.checkpoint, next(arrays)))
    for name, agent in agents.items():
        body += [sections.scores(name, agent), sections.pictures(name, agent, next(arrays))]
    page = f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>mario-a3c report</title><style>{_STYLE}</style>
<h1>mario-a3c report</h1>
{"".join(body)}
</html>
"""
    write_whole(output, page.encode(errors="replace"))


def _runs_in(path: Path) -> list[RunDirectory]:
    """Return the run, or those in the folder that have logged anything."""
    if (run := RunDirectory(path)).is_run:
        return [run]
    if not path.is_dir():
        return []
    inside = map(RunDirectory, sorted(path.iterdir()))
    runs = [run for run in inside if run.is_run and any(read_rows(run.metrics))]
    if not runs and str(path) not in shipped_agents():
        raise InputError(f"{path} is not a run directory, and holds none that has logged anything")
    return runs


def _runs_section(groups: dict[Config, list[_Run]]) -> str:
    baseline = functools.cache(_random_means)
    baselines = [baseline(_game_settings(config)) for config in groups]
    metrics = [[charts.settled(run.rows, run.config) for run in own] for own in groups.values()]
    shared, labels = _labels(list(groups))
    curves = charts.learning_curves(list(map(charts.Group, labels, metrics, baselines)))
    return f"""<p>Figures are means of each run's last 100 training episodes. The random policy
played {_RANDOM_EPISODES} episodes with the same actions and cut-offs.</p>
<p>Settings: {escape(shared)}.</p>
{_table(groups, labels, baselines)}
<h2>Learning curves</h2>
<p>Runs that differ only in their seed share a colour: the line is their median and the band their
range. Dotted lines are the random policy, and triangles mark resumes. A curve starts once its games
have had time for three episodes, since the first to end are the short ones.</p>
{sections.chart(curves, "Learning curves")}"""


def _labels(configs: list[Config]) -> tuple[str, list[str]]:
    """Return what they all change from the defaults, and what sets each apart from the others."""

    def listed(config: Config, names: Iterable[str]) -> str:
        return ", ".join(f"{name}={getattr(config, name)}" for name in names)

    first, defaults = configs[0], Config()
    apart = [name for name in SETTINGS if len({getattr(config, name) for config in configs}) > 1]
    changed = (n for n in SETTINGS if n not in apart and getattr(first, n) != getattr(defaults, n))
    return listed(first, changed) or "the defaults", [listed(config, apart) for config in configs]


def _read_run(directory: RunDirectory) -> _Run:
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
    return _Run(directory, Config(**settings), rows, saved)


def _game_settings(config: Config) -> GameSettings:
    """Leave out what does not change a random player's score, so that runs can share a baseline."""
    is_mario = isinstance(find_game(config.env), MarioGame)
    emulator = "builtin" if is_mario else config.emulator
    return dataclasses.replace(config.only(GameSettings), emulator=emulator, noise=0)


def _random_means(settings: GameSettings) -> dict[str, float]:
    game = find_game(settings.env).for_validation()  # as the curves are of training's stages
    try:
        player = RandomPlayer(game.spaces(settings))
    except InputError as error:  # the curves need no environment
        warn(f"the random policy is left out: {error}")
        return {}
    return episode_means(list(play_episodes(Match(player, game, settings), _RANDOM_EPISODES)))


def _table(
    groups: dict[Config, list[_Run]], labels: list[str], baselines: list[dict[str, float]]
) -> str:
    logged = {"minutes"}.union(*(run.rows[-1] for runs in groups.values() for run in runs))
    columns = {key: column for key, column in _COLUMNS.items() if key in logged}

    def line(label: str, values: dict[str, float]) -> str:
        cells = (form.format(values[k]) if k in values else "" for k, (_, form) in columns.items())
        return f"<tr><td>{label}" + "".join(f"<td>{cell}" for cell in cells)

    lines = ["<tr><th>Run" + "".join(f"<th>{title}" for title, _ in columns.values())]
    for index, runs in enumerate(groups.values()):
        swatch = f'<span style="color:{charts.COLOURS[index % len(charts.COLOURS)]}">&#9632;</span>'
        if labels[index]:
            lines.append(f'<tr><td colspan="6">{swatch} {escape(labels[index])}')
        for run in runs:
            label = f"{escape(str(run.directory.path))} <small>seed {run.config.seed}</small>"
            lines.append(line(label, run.rows[-1] | {"minutes": run.rows[-1]["seconds"] / 60}))
        note = "" if baselines[index] else ": its environment could not be made"
        lines.append(line(f"<i>random policy{note}</i>", baselines[index]))
    return "<table>" + "\n".join(lines) + "</table>"

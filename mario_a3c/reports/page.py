"""One HTML page, with nothing to fetch, for one run or several."""

import base64
import dataclasses
import functools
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
from mario_a3c.games.mario.stages import stage_grid
from mario_a3c.games.settings import GameSettings
from mario_a3c.playing.evaluation import play_episodes
from mario_a3c.playing.match import Match, check_fit
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.playing.player import RandomPlayer
from mario_a3c.reports import charts
from mario_a3c.reports.panorama import survey
from mario_a3c.settings import parse_path
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.atomic import prepare_output, write_whole
from mario_a3c.storage.jsonl import Row, read_rows
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.terminal import warn

_RANDOM_EPISODES, _MAP_EPISODES = 30, 10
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
    """Write the page for one run directory or several, and return its path."""
    paths = [runs] if isinstance(runs, str | os.PathLike) else list(runs)
    if not paths:
        raise InputError("a report needs at least one run")
    output = parse_path("the report", path)
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"cannot write {output}: the name must end in .html")
    groups: dict[Config, list[_Run]] = defaultdict(list)
    for run in map(_read_run, paths):
        groups[dataclasses.replace(run.config, seed=0)].append(run)
    prepare_output(output)
    baseline = functools.cache(_random_means)
    baselines = [baseline(_game_settings(config)) for config in groups]
    metrics = [[run.rows for run in own] for own in groups.values()]
    curves = charts.learning_curves(list(zip(metrics, baselines, strict=True)))
    sections = [
        _sections(
            own[0], output.with_name(f"{output.stem}{f'-{number}' if number > 1 else ''}.npz")
        )
        for number, own in enumerate(groups.values(), 1)
    ]
    page = f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>mario-a3c report</title><style>{_STYLE}</style>
<h1>mario-a3c report</h1>
<p>Figures are means of each run's last 100 training episodes. The random policy played
{_RANDOM_EPISODES} episodes with the same actions and cut-offs.</p>
{_table(groups, baselines)}
<h2>Learning curves</h2>
<p>Runs that differ only in their seed share a colour: the line is their median and the band their
range. Dotted lines are the random policy.</p>
{_image(curves, "Learning curves")}
{"".join(sections)}
</html>
"""
    write_whole(output, page.encode(errors="replace"))
    return output


def _read_run(path: _Path) -> _Run:
    directory = RunDirectory(parse_path("a run", path))
    if not directory.is_run:
        raise InputError(f"{path} is not a run directory")
    if not (rows := list(read_rows(directory.metrics))):
        raise InputError(f"{path} has logged nothing yet")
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


def _image(png: bytes, description: str) -> str:
    return f'<img alt="{description}" src="data:image/png;base64,{base64.b64encode(png).decode()}">'


def _table(groups: dict[Config, list[_Run]], baselines: list[dict[str, float]]) -> str:
    logged = {"minutes"}.union(*(run.rows[-1] for runs in groups.values() for run in runs))
    columns = {key: column for key, column in _COLUMNS.items() if key in logged}

    def line(label: str, values: dict[str, float]) -> str:
        cells = (form.format(values[k]) if k in values else "" for k, (_, form) in columns.items())
        return f"<tr><td>{label}" + "".join(f"<td>{cell}" for cell in cells)

    lines = ["<tr><th>Run" + "".join(f"<th>{title}" for title, _ in columns.values())]
    defaults = Config()
    for index, (config, runs) in enumerate(groups.items()):
        swatch = f'<span style="color:{charts.COLOURS[index % len(charts.COLOURS)]}">&#9632;</span>'
        changed = [name for name in SETTINGS if getattr(config, name) != getattr(defaults, name)]
        settings = ", ".join(f"{name}={getattr(config, name)}" for name in changed) or "defaults"
        lines.append(f'<tr><td colspan="6">{swatch} <small>{escape(settings)}</small>')
        for run in runs:
            label = f"{escape(str(run.directory.path))} <small>seed {run.config.seed}</small>"
            lines.append(line(label, run.rows[-1] | {"minutes": run.rows[-1]["seconds"] / 60}))
        note = "" if baselines[index] else ": its environment could not be made"
        lines.append(line(f"<i>random policy{note}</i>", baselines[index]))
    return "<table>" + "\n".join(lines) + "</table>"


def _sections(run: _Run, arrays_path: Path) -> str:
    checkpoint, game = run.checkpoint, find_game(run.config.env)
    html = _stages_section(run, list(game.stages)) if game.stages else ""
    try:
        if checkpoint and (checkpoint.config.has_options or isinstance(game, MarioGame)):
            check_fit(checkpoint, game.id, game.spaces(checkpoint.config))
        if checkpoint and isinstance(game, MarioGame) and game.has_one_start:
            html += _map_section(run, checkpoint)
        if checkpoint and checkpoint.config.has_options:
            html += _options_section(run, checkpoint, arrays_path)
    except InputError as error:  # the curves need no user's part
        warn(f"the agent's own pictures are left out: {error}")
    return html


def _stages_section(run: _Run, stages: list[str]) -> str:
    def cell(stage: str) -> str:
        if not (logged := [row for row in run.rows if f"stages/{stage}/flag_rate" in row]):
            return f"<td>{stage}"
        rate, distance = (logged[-1][f"stages/{stage}/{k}"] for k in ("flag_rate", "mean_distance"))
        shade = f"background: rgb(0 158 115 / {0.6 * rate:.2f})"
        return f'<td style="{shade}">{stage} <b>{rate:.0%}</b> <small>{distance:,.0f}</small>'

    grid = stage_grid(stages)
    return f"""<h2>The stages of {escape(str(run.directory.path))}</h2>
<p>Flag rate and distance in the last training episodes that began at each stage's start.</p>
<table class="stages">{"".join("<tr>" + "".join(map(cell, row)) for row in grid)}</table>"""


def _options_section(run: _Run, checkpoint: Checkpoint, arrays_path: Path) -> str:
    from mario_a3c.reports.option_report import option_pictures

    if not (pictures := option_pictures(checkpoint, arrays_path)):
        return ""
    saved = f" Its successor features and eigenvectors are in {escape(arrays_path.name)}."
    is_eigen = checkpoint.config.algo == "eigenoption"
    return f"""<h2>The options of {escape(str(run.directory.path))}</h2>
<p>The agent from step {checkpoint.step:,}.{saved if is_eigen else ""}</p>
{"".join(_image(picture, description) for description, picture in pictures.items())}"""


def _map_section(run: _Run, checkpoint: Checkpoint) -> str:
    game = find_game(checkpoint.config.env)
    settings = dataclasses.replace(
        checkpoint.config.only(GameSettings), emulator="builtin", **game.protocol
    )
    picture, trails = survey(Match(NetworkPlayer(checkpoint), game, settings), _MAP_EPISODES)
    return f"""<h2>Where {escape(str(run.directory.path))} goes</h2>
<p>{len(trails)} episodes of the agent from step {checkpoint.step:,}:
{sum(trail.cleared for trail in trails)} cleared the stage, and
{sum(trail.died for trail in trails)} ended in a death (red crosses). White lines are its paths;
if it has curiosity, brighter dots are more curious steps. The picture is stitched from its own
frames, so it ends where the agent's best run did.</p>
{_image(charts.stage_map(picture, trails), "The stage, with the paths of the agent")}"""

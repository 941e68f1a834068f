"""One HTML page, with nothing to fetch, for one run or several."""

import base64
import contextlib
import dataclasses
import functools
import sys
from collections import defaultdict
from html import escape
from pathlib import Path

from mario_a3c.config import SETTINGS, Config, layered
from mario_a3c.errors import InputError
from mario_a3c.games.episodes import episode_means
from mario_a3c.games.mario.stages import parse_levels, stage_grid
from mario_a3c.playing.agent import PROTOCOL_NOOPS
from mario_a3c.playing.evaluation import EVALUATION, Arena
from mario_a3c.playing.network_player import Brain
from mario_a3c.reports import charts
from mario_a3c.reports.panorama import survey
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.atomic import prepare_output, write_whole
from mario_a3c.storage.config_file import read_settings
from mario_a3c.storage.jsonl import Row, read_rows
from mario_a3c.storage.run_directory import RunDirectory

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


def write_report(paths: list[Path], output: Path) -> None:
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"cannot write {output}: the name must end in .html")
    groups: dict[Config, list[_Run]] = defaultdict(list)
    for run in map(_read_run, paths):
        groups[dataclasses.replace(run.config, seed=0)].append(run)
    prepare_output(output)
    baseline = functools.cache(_random_means)
    baselines = [baseline(_game_settings(config)) for config in groups]
    metrics = [[run.rows for run in runs] for runs in groups.values()]
    curves = charts.learning_curves(list(zip(metrics, baselines, strict=True)))
    sections = [
        _sections(
            runs[0], output.with_name(f"{output.stem}{f'-{number}' if number > 1 else ''}.npz")
        )
        for number, runs in enumerate(groups.values(), 1)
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


def _read_run(path: Path) -> _Run:
    directory = RunDirectory(path)
    if not directory.is_run:
        raise InputError(f"{path} is not a run directory")
    if not (rows := list(read_rows(directory.metrics))):
        raise InputError(f"{path} has logged nothing yet")
    return _Run(directory, layered(read_settings(directory.config)), rows)


def _game_settings(config: Config) -> Config:
    """Keep what changes a random player's score, so that runs can share a baseline."""
    names = ("env", "reward", "actions", "frame_skip", "noops", "sticky", "episode_steps")
    kept = {name: getattr(config, name) for name in (*names, "stall_steps")}
    return Config(**kept, emulator="builtin" if parse_levels(config.env) else config.emulator)


def _random_means(config: Config) -> dict[str, float]:
    try:
        brain = Brain(Checkpoint(config, {}))
    except InputError as error:  # the curves need no environment
        print(f"warning: the random policy is left out: {error}", file=sys.stderr)
        return {}
    with contextlib.closing(Arena(config, _RANDOM_EPISODES)) as arena:
        return episode_means(list(arena.play(brain, 0, EVALUATION)))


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
    checkpoint, levels = run.directory.best_or_newest(), parse_levels(run.config.env)
    html = _stages_section(run) if len(levels) > 1 else ""
    if checkpoint and len(levels) == 1:
        html += _map_section(run, checkpoint)
    if checkpoint and run.config.has_options:
        html += _options_section(run, checkpoint, arrays_path)
    return html


def _stages_section(run: _Run) -> str:
    def cell(stage: str) -> str:
        if not (logged := [row for row in run.rows if f"stages/{stage}/flag_rate" in row]):
            return f"<td>{stage}"
        rate, distance = (logged[-1][f"stages/{stage}/{k}"] for k in ("flag_rate", "mean_distance"))
        shade = f"background: rgb(0 158 115 / {0.6 * rate:.2f})"
        return f'<td style="{shade}">{stage} <b>{rate:.0%}</b> <small>{distance:,.0f}</small>'

    grid = stage_grid([level.name for level in parse_levels(run.config.env)])
    return f"""<h2>The stages of {escape(str(run.directory.path))}</h2>
<p>Flag rate and distance in the last training episodes that began at each stage's start.</p>
<table class="stages">{"".join("<tr>" + "".join(map(cell, row)) for row in grid)}</table>"""


def _options_section(run: _Run, checkpoint: Checkpoint, arrays_path: Path) -> str:
    from mario_a3c.reports.option_report import option_pictures

    on_cpu = dataclasses.replace(checkpoint, config=Brain(checkpoint).config)
    if not (pictures := option_pictures(on_cpu, arrays_path)):
        return ""
    saved = f" Its successor features and eigenvectors are in {escape(arrays_path.name)}."
    return f"""<h2>The options of {escape(str(run.directory.path))}</h2>
<p>The agent from step {checkpoint.step:,}.{saved if run.config.algo == "eigenoption" else ""}</p>
{"".join(_image(picture, description) for description, picture in pictures.items())}"""


def _map_section(run: _Run, checkpoint: Checkpoint) -> str:
    config = dataclasses.replace(run.config, emulator="builtin", sticky=0, noops=PROTOCOL_NOOPS)
    picture, trails = survey(Brain(checkpoint), config, _MAP_EPISODES)
    return f"""<h2>Where {escape(str(run.directory.path))} goes</h2>
<p>{len(trails)} episodes of the agent from step {checkpoint.step:,}:
{sum(trail.cleared for trail in trails)} cleared the stage, and
{sum(trail.died for trail in trails)} ended in a death (red crosses). White lines are its paths;
if it has curiosity, brighter dots are more curious steps. The picture is stitched from its own
frames, so it ends where the agent's best run did.</p>
{_image(charts.stage_map(picture, trails), "The stage, with the paths of the agent")}"""

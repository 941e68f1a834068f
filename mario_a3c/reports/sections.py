"""The parts of the report that are about one run or one agent."""

import base64
import dataclasses
from html import escape
from pathlib import Path

from matplotlib.figure import Figure

from mario_a3c.config import Config
from mario_a3c.errors import InputError
from mario_a3c.games.families import find_game
from mario_a3c.games.mario.game import MarioGame
from mario_a3c.games.mario.stages import stage_grid
from mario_a3c.games.settings import GameSettings
from mario_a3c.playing.agent import Agent
from mario_a3c.playing.match import Match, check_fit, prepare
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.reports import charts
from mario_a3c.reports.panorama import survey
from mario_a3c.reports.scorecard import Table, lineage_table, score_table
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.jsonl import Row
from mario_a3c.terminal import warn

_MAP_EPISODES, _SCORED_EPISODES = 10, 30


def image(png: bytes, description: str) -> str:
    return f'<img alt="{description}" src="data:image/png;base64,{base64.b64encode(png).decode()}">'


def chart(figure: Figure, description: str) -> str:
    drawing = base64.b64encode(charts.saved_as(figure, "svg")).decode()
    link = f'<a download="chart.svg" href="data:image/svg+xml;base64,{drawing}">Save as SVG</a>'
    return f"{image(charts.png(figure), description)}<p>{link}</p>"


def html_table(table: Table) -> str:
    lines = (
        "<tr>" + "".join(f"<{'td' if number else 'th'}>{escape(cell)}" for cell in row)
        for number, row in enumerate(table)
    )
    return f"<table>{''.join(lines)}</table>"


def scores(name: str, agent: Checkpoint) -> str:
    html = (
        f"<h2>{escape(name)}</h2><p>{escape(agent.caption)}.</p>{html_table(lineage_table(agent))}"
    )
    try:
        match = prepare(Agent(agent.config, agent))
    except InputError as error:  # the lineage needs no user's part
        warn(f"the scores of {name} are left out: {error}")
        return html
    episodes = max(2, _SCORED_EPISODES // max(1, len(match.game.stages)))
    each = " a stage" * bool(match.game.stages)
    html += f"<p>Scores over {episodes} episodes{each}, with 95% intervals.</p>"
    return html + html_table(score_table(match, episodes))


def stages_table(name: str, config: Config, rows: list[Row]) -> str:
    def cell(stage: str) -> str:
        if not (logged := [row for row in rows if f"stages/{stage}/flag_rate" in row]):
            return f"<td>{stage}"
        rate, distance = (logged[-1][f"stages/{stage}/{k}"] for k in ("flag_rate", "mean_distance"))
        shade = f"background: rgb(0 158 115 / {0.6 * rate:.2f})"
        return f'<td style="{shade}">{stage} <b>{rate:.0%}</b> <small>{distance:,.0f}</small>'

    if not (grid := stage_grid(find_game(config.env).stages)):
        return ""
    return f"""<h2>The stages of {escape(name)}</h2>
<p>Flag rate and distance in the last training episodes that began at each stage's start.</p>
<table class="stages">{"".join("<tr>" + "".join(map(cell, row)) for row in grid)}</table>"""


def pictures(name: str, agent: Checkpoint | None, arrays_path: Path) -> str:
    if agent is None:
        return ""
    game, html = find_game(agent.config.env), ""
    has_map = isinstance(game, MarioGame) and game.has_one_start
    try:
        if has_map or agent.config.has_options:
            check_fit(agent, game.id, game.spaces(agent.config))
        if has_map:
            html += _map(name, agent)
        if agent.config.has_options:
            html += _options(name, agent, arrays_path)
    except InputError as error:  # the curves need no user's part
        warn(f"the agent's own pictures are left out: {error}")
    return html


def _options(name: str, agent: Checkpoint, arrays_path: Path) -> str:
    from mario_a3c.reports.option_report import option_pictures

    if not (drawn := option_pictures(agent, arrays_path)):
        return ""
    saved = f" Its successor features and eigenvectors are in {escape(arrays_path.name)}."
    return f"""<h2>The options of {escape(name)}</h2>
<p>The agent from step {agent.step:,}.{saved if agent.config.algo == "eigenoption" else ""}</p>
{"".join(image(picture, description) for description, picture in drawn.items())}"""


def _map(name: str, agent: Checkpoint) -> str:
    game = find_game(agent.config.env)
    settings = dataclasses.replace(
        agent.config.only(GameSettings), emulator="builtin", **game.protocol
    )
    picture, trails = survey(Match(NetworkPlayer(agent), game, settings), _MAP_EPISODES)
    return f"""<h2>Where {escape(name)} goes</h2>
<p>{len(trails)} episodes of the agent from step {agent.step:,}:
{sum(trail.cleared for trail in trails)} cleared the stage, and
{sum(trail.died for trail in trails)} ended in a death (red crosses). White lines are its paths;
if it has curiosity, brighter dots are more curious steps. The picture is stitched from its own
frames, so it ends where the agent's best run did.</p>
{image(charts.stage_map(picture, trails), "The stage, with the paths of the agent")}"""

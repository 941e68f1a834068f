"""An agent's scores beside the random policy's, and its lineage, as rows of plain text."""

import dataclasses
from typing import Any

from mario_a3c.playing.evaluation import score
from mario_a3c.playing.match import Match
from mario_a3c.playing.player import RandomPlayer
from mario_a3c.storage.agent_file import Checkpoint

STICKY_FRAMES = 0.25

Table = list[list[str]]  # the first row is the titles

FIGURES = {
    "flag_rate": ("Flag rate", ".0%"),
    "mean_distance": ("Mean distance", ",.0f"),
    "mean_return": ("Mean return", ",.2f"),
}


def _figure(summary: dict[str, Any], key: str) -> str:
    style, (low, high) = FIGURES[key][1], summary[f"{key}_ci95"]
    return f"{summary[key]:{style}} ({low:{style}} to {high:{style}})"


def headline(match: Match) -> Match:
    """Return it by the sticky protocol, if its game has one."""
    if "sticky_frames" not in match.game.reads:
        return match
    return match._replace(settings=dataclasses.replace(match.settings, sticky_frames=STICKY_FRAMES))


def score_table(match: Match, episodes: int) -> Table:
    """The random policy has the agent's actions and pace. Intervals are 95%."""
    protocols = {"plain": match.settings}
    if (sticky := headline(match).settings) != match.settings:
        protocols = {"sticky": sticky, **protocols}
    players = {"this agent": match.player, "random": RandomPlayer(match.player.spaces)}
    scores = {
        (protocol, who): score(match._replace(player=player, settings=settings), episodes)
        for protocol, settings in protocols.items()
        for who, player in players.items()
    }
    keys = [key for key in FIGURES if all(key in summary for summary in scores.values())]
    return [
        ["Protocol", "Player", *(FIGURES[key][0] for key in keys)],
        *([*names, *(_figure(own, key) for key in keys)] for names, own in scores.items()),
    ]


def lineage_table(agent: Checkpoint) -> Table:
    rows = [["Games", "Reward", "Curiosity", "Wrapper", "Teachers", "Steps", "Minutes", "Version"]]
    if agent.lineage[0].earlier_runs_unknown:
        rows.append(["perhaps others, not recorded", *[""] * (len(rows[0]) - 1)])
    for run in agent.lineage:
        parts = [run.wrapper or "none", ", ".join(run.teachers) or "none"]
        effort = [f"{run.steps:,}", f"{run.minutes:.1f}"]
        rows.append([run.env, run.reward, run.curiosity, *parts, *effort, run.version])
    return rows

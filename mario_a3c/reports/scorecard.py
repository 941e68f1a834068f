"""An agent's scores beside the random policy's, and its lineage, as rows of plain text."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from mario_a3c.playing.evaluation import score
from mario_a3c.playing.match import Match
from mario_a3c.playing.player import RandomPlayer
from mario_a3c.storage.agent_file import Checkpoint

Table = list[list[str]]  # the first row is the titles

FIGURES = {
    "flag_rate": ("Flag rate", ".0%"),
    "solved_rate": ("Solved", ".0%"),
    "mean_distance": ("Mean distance", ",.0f"),
    "mean_return": ("Mean return", ",.2f"),
    "coverage": ("Coverage", ",.0f"),
}


def with_interval(key: str, value: float, interval: Sequence[float] = ()) -> str:
    """An interval with no width says only that there was too little to measure one from."""
    text, *ends = (format(number, FIGURES[key][1]) for number in (value, *interval))
    return f"{text} ({ends[0]} to {ends[1]})" if len(set(ends)) == 2 else text


def score_cells(summary: dict[str, Any], keys: Sequence[str]) -> list[str]:
    return [
        with_interval(key, summary[key], summary.get(f"{key}_ci95", ())) if key in summary else ""
        for key in keys
    ]


def merged_alike(rows: dict[str, list[str]]) -> list[tuple[str, list[str]]]:
    """Return each distinct row once, with whose it is unless it is everyone's."""
    owners = defaultdict(list)
    for label, row in rows.items():
        owners[tuple(row)].append(label)
    if len(owners) == 1:
        return [("", list(row)) for row in owners]
    return [(f"as for {'; '.join(labels)}", list(row)) for row, labels in owners.items()]


def protocol(match: Match, episodes: int) -> str:
    text = f"{episodes} episodes"
    if match.game.stages:
        text += " a stage"
    if match.game.has_buttons:
        text += f", with sticky frames of {match.settings.sticky_frames:g}"
    return f"{text}. Intervals are 95%."


def score_table(match: Match, episodes: int) -> Table:
    """The random policy has the agent's actions and pace."""
    players = {} if isinstance(match.player, RandomPlayer) else {"this agent": match.player}
    players["random policy"] = RandomPlayer(match.player.spaces)
    scores = {who: score(match._replace(player=own), episodes) for who, own in players.items()}
    keys = [key for key in FIGURES if all(key in summary for summary in scores.values())]
    return [
        ["Player", *(FIGURES[key][0] for key in keys)],
        *([who, *score_cells(summary, keys)] for who, summary in scores.items()),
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

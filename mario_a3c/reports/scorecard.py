"""An agent's scores beside the random policy's, and its lineage, as rows of plain text."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from mario_a3c.playing.evaluation import score
from mario_a3c.playing.match import Match
from mario_a3c.playing.player import RandomPlayer
from mario_a3c.storage.agent_file import Checkpoint

Table = list[list[str]]  # the first row is the titles

# Each figure's title and number format.
FIGURES = {
    "flag_rate": ("Flag rate", ".0%"),
    "solved_rate": ("Solved", ".0%"),
    "mean_distance": ("Mean distance", ",.0f"),
    "mean_places": ("Mean places", ",.0f"),
    "mean_return": ("Mean return", ",.2f"),
    "coverage": ("Coverage", ",.0f"),
    "stages_found": ("Stages found", ".3g"),
}


def with_interval(key: str, value: float, interval: Sequence[float] | None) -> str:
    """Return such as "90% (82% to 95%)", in the number format of this figure."""
    return bracketed(value, interval, FIGURES[key][1])


def mean_and_range(key: str, seeds: Sequence[Mapping[str, Any]]) -> str:
    """Return the mean of a figure over the seeds that have it, with its range across them."""
    values = [figures[key] for figures in seeds if key in figures]
    if not values:
        return ""
    return with_interval(key, fmean(values), (min(values), max(values)))


def bracketed(value: float, interval: Sequence[float] | None, style: str) -> str:
    """Format a value and its interval. Ends that print alike would claim certainty, so go."""
    text = format(value, style)
    if not interval:
        return text
    low, high = (format(end, style) for end in interval)
    return text if low == high else f"{text} ({low} to {high})"


def score_cells(summary: Mapping[str, Any], keys: Sequence[str]) -> list[str]:
    """Return these figures of a score, each with its 95% interval."""
    return [
        with_interval(key, summary[key], summary.get(f"{key}_ci95")) if key in summary else ""
        for key in keys
    ]


def merged_alike(rows: dict[str, list[str]]) -> list[tuple[str, list[str]]]:
    """Return each distinct row once, after the labels that share it, or "" if all of them do."""
    owners = defaultdict(list)
    for label, row in rows.items():
        owners[tuple(row)].append(label)
    if len(owners) == 1:
        return [("", list(row)) for row in owners]
    return [(f"as for {'; '.join(labels)}", list(row)) for row, labels in owners.items()]


def protocol(match: Match, episodes: int) -> str:
    """Return how a score was measured, in two sentences."""
    text = f"{episodes} episodes"
    if match.game.stages:
        text += " a stage"
    if match.game.has_buttons:
        text += f", with sticky frames of {match.settings.sticky_frames:g}"
    if match.game.stages:
        return f"{text}. Intervals are 95%, for stages like these."
    return f"{text}. Intervals are 95%."


def score_table(match: Match, episodes: int) -> Table:
    """Score the player, and a random policy with the same actions and pace."""
    players = {} if isinstance(match.player, RandomPlayer) else {"this agent": match.player}
    players["random policy"] = RandomPlayer(match.player.spaces)
    scores = {
        who: score(match._replace(player=own), episodes, with_baseline=False)
        for who, own in players.items()
    }
    keys = [key for key in FIGURES if all(key in summary for summary in scores.values())]
    return [
        ["Player", *(FIGURES[key][0] for key in keys)],
        *([who, *score_cells(summary, keys)] for who, summary in scores.items()),
    ]


def lineage_table(agent: Checkpoint) -> Table:
    """Return a row for each run that the agent's weights went through."""
    rows = [["Games", "Reward", "Curiosity", "Wrapper", "Teachers", "Steps", "Minutes", "Version"]]
    if agent.lineage[0].earlier_runs_unknown:
        rows.append(["perhaps others, not recorded", *[""] * (len(rows[0]) - 1)])
    for run in agent.lineage:
        parts = [run.wrapper or "none", ", ".join(run.teachers) or "none"]
        effort = [f"{run.steps:,}", f"{run.minutes:.1f}"]
        rows.append([run.env, run.reward, run.curiosity, *parts, *effort, run.version])
    return rows

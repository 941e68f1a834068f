"""The part of a score that the docs show, which is all that the results keep."""

from statistics import median
from typing import Any


def published(score: dict[str, Any]) -> dict[str, Any]:
    """Return the headline figures of what `evaluate` gave."""
    kept = {
        "episodes": score["episodes"],
        "flag_rate": round(score["flag_rate"], 4),
        "flag_rate_ci95": [round(end, 4) for end in score["flag_rate_ci95"]],
        "mean_distance": round(score["mean_distance"], 1),
    }
    if "games" in score:
        finished = [game for game in score["games"] if game["finished"]]
        kept["finished"] = len(finished)
        kept["finished_with_a_warp"] = sum(game["warped"] for game in finished)
        kept["median_deaths"] = median(game["deaths"] for game in score["games"])
    return kept


def cells(score: dict[str, Any]) -> dict[str, str]:
    """Return a published score as the cells of a table."""
    low, high = score["flag_rate_ci95"]
    return {
        "Flag rate": f"{score['flag_rate']:.0%} ({low:.0%} to {high:.0%})",
        "Mean distance": f"{score['mean_distance']:,.0f}",
    }

"""A row for each step that a player takes."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from mario_a3c.games.episodes import Episode, facts_in
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.playing.evaluation import Scored, by_stage
from mario_a3c.playing.match import Match, parse_episodes, prepare
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.storage.spreadsheet import writing_rows

COLUMNS = (
    "episode",
    "step",
    "x",
    "y",
    "action",
    "value",
    "reward",
    "bonus",
    "action_name",
    "stage",
    "surprise",
    "guess",
    "guess_probability",
    "nearest",
)

_PLACE = {"x": float, "y": float, "stage": str}


def _traced(
    match: Match, episodes: int, keep: Callable[[dict[str, Any]], Any]
) -> Iterator[Episode]:
    with contextlib.closing(WatchedGame(match, filmed=False)) as game:
        for record in game.steps(episodes):
            row = {name: getattr(record, name, None) for name in COLUMNS}
            for name, kind in _PLACE.items():
                row |= facts_in(record.info, {name: kind})
            if reading := record.reading:
                row |= {name: getattr(reading, name) for name in ("bonus", "surprise", "nearest")}
            if isinstance(record.action, int):
                row["action_name"] = game.action_names[record.action]
                if reading and reading.guess is not None:
                    row["guess"] = int(reading.guess.argmax())
                    row["guess_probability"] = float(reading.guess[record.action])
            keep(row)
        return iter(game.episodes)


def trace(agent: Any = None, *, episodes: int = 1, **options: Any) -> list[dict[str, Any]]:
    """Play as `evaluate` does, and return the rows that `mario-a3c eval --trace` writes."""
    rows: list[dict[str, Any]] = []
    episodes = parse_episodes(episodes)
    match = prepare(agent, **options)
    with seeded_globals(match.seed):
        for stage in by_stage(match):
            _traced(stage, episodes, rows.append)
    return rows


@contextlib.contextmanager
def tracing(path: Path) -> Iterator[Callable[[Match, int], Scored]]:
    """Yield a way to play episodes that also writes their steps to a CSV file."""
    with writing_rows(path, COLUMNS) as write:
        yield lambda match, episodes: (
            (place, episode)
            for place, stage in enumerate(by_stage(match))
            for episode in _traced(stage, episodes, write)
        )

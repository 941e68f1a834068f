"""A trace: a row for each step that a player takes."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from mario_a3c.games.episodes import Episode, facts_in
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.playing.evaluation import Scored, by_stage
from mario_a3c.playing.match import Match, parse_episodes, prepare
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.storage.spreadsheet import writing_rows

Row = dict[str, Any]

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

_FROM_INFO = {"x": float, "y": float, "stage": str}


def trace(agent: Any = None, *, episodes: int = 1, **options: Any) -> list[Row]:
    """Play as `evaluate` does, and return the rows that `mario-a3c eval --trace` writes.

    Args:
        agent: anything that `evaluate` takes.
        episodes: how many to play on each stage.
        options: those of `evaluate`, such as `env` and `seed`.

    Returns:
        A dict for each step, with the keys `COLUMNS`. A value that does not apply is None.
    """
    rows: list[Row] = []
    episodes = parse_episodes(episodes)
    match = prepare(agent, **options)
    with seeded_globals(match.seed):
        for stage in by_stage(match):
            _play(stage, episodes, rows.append)
    return rows


@contextlib.contextmanager
def tracing(path: Path) -> Iterator[Callable[[Match, int], Scored]]:
    """Yield a function for `score` to play episodes with, which writes their steps as CSV."""
    with writing_rows(path, COLUMNS, kind="trace") as write_row:

        def play_stages(match: Match, episodes: int) -> Scored:
            for stage_index, stage in enumerate(by_stage(match)):
                for episode in _play(stage, episodes, write_row):
                    yield stage_index, episode

        yield play_stages


def _play(match: Match, episodes: int, keep: Callable[[Row], None]) -> list[Episode]:
    """Hand each step's row to `keep`, and return the episodes."""
    with contextlib.closing(WatchedGame(match, filmed=False)) as game:
        for record in game.steps(episodes):
            keep(_row(record, game.action_names))
        return game.episodes


def _row(record: Any, action_names: Sequence[str]) -> Row:
    """`record` is one of `WatchedGame.steps`."""
    row = {name: getattr(record, name, None) for name in COLUMNS}
    for name, kind in _FROM_INFO.items():  # one by one, because a game may have only some
        row |= facts_in(record.info, {name: kind})
    is_discrete = isinstance(record.action, int)
    if is_discrete:
        row["action_name"] = action_names[record.action]
    curiosity = record.reading
    if curiosity:
        row["bonus"] = curiosity.bonus
        row["surprise"] = curiosity.surprise
        row["nearest"] = curiosity.nearest
        if is_discrete and curiosity.guess is not None:  # the inverse model's guess at the action
            row["guess"] = int(curiosity.guess.argmax())
            row["guess_probability"] = float(curiosity.guess[record.action])
    return row

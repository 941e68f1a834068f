"""The same start at several ages of one run, side by side."""

import contextlib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.games.episodes import Episode
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.playing.match import prepare
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.settings import parse_path
from mario_a3c.storage.atomic import prepare_output
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.viewing.composer import BANNER_HEIGHT, draw_banner
from mario_a3c.viewing.video import at_speed, write_video

_SHARES = (0, 0.25, 0.5, 1)  # of the run's steps
_HEIGHT, _GAP = 240, 4
_LEAST_SECONDS = 20  # a young agent may idle for minutes, so the film ends with the oldest


def film_learning(source: Any, path: Path, speed: float, options: dict[str, Any]) -> list[Episode]:
    is_path = isinstance(source, str | os.PathLike)
    if not is_path or not (run := RunDirectory(parse_path("the run", source))).is_run:
        raise InputError("a learning film needs a run directory")
    if len(ages := run.at_ages(_SHARES)) < 2:
        raise InputError(f"{run.path} has saved only one age so far")
    match = prepare(source, **options)
    prepare_output(path)
    with seeded_globals(match.seed), contextlib.ExitStack() as stack:
        players = [NetworkPlayer(age, match.player.greedy) for age in ages]
        games = [WatchedGame(match._replace(player=player)) for player in players]
        for game in games:
            stack.callback(game.close)
        labels = [f"{age.step:,} steps" + f", {speed:g}x speed" * (speed != 1) for age in ages]
        moments = at_speed(_together(games), speed)
        pictures = (_side_by_side(screens, labels, games) for screens in moments)
        write_video(path, pictures, games[0].frames_per_second)
        return [_outcome(game) | {"age": age.step} for game, age in zip(games, ages, strict=True)]


def _together(games: list[WatchedGame]) -> Iterator[list[np.ndarray]]:
    """A game that is over keeps its last screen."""
    screens: list[Any] = [None] * len(games)
    least = _LEAST_SECONDS * games[0].frames_per_second
    for number, frames in enumerate(itertools.zip_longest(*(game.frames(1) for game in games))):
        if frames[-1] is None and number >= least:
            return
        screens = [new[0] if new else old for new, old in zip(frames, screens, strict=True)]
        yield screens


def _side_by_side(
    screens: list[np.ndarray], labels: list[str], games: list[WatchedGame]
) -> np.ndarray:
    width = max(round(screens[0].shape[1] * _HEIGHT / len(screens[0]) / 2) * 2, _HEIGHT // 2)
    picture = np.zeros((_HEIGHT + BANNER_HEIGHT, len(screens), width + _GAP, 3), np.uint8)
    for place, (screen, label, game) in enumerate(zip(screens, labels, games, strict=True)):
        scaled = cv2.resize(screen, (width, _HEIGHT), interpolation=cv2.INTER_AREA)
        strip = np.empty((BANNER_HEIGHT, width, 3), np.uint8)
        draw_banner(strip, ": ".join([label, *(episode["ending"] for episode in game.episodes)]))
        picture[:, place, :width] = np.vstack([scaled, strip])
    return picture.reshape(len(picture), -1, 3)


def _outcome(game: WatchedGame) -> Episode:
    if game.episodes:
        return {key: value for key, value in game.episodes[0].items() if key != "episode"}
    return game.env.get_wrapper_attr("episode_so_far")() | {"ending": "still playing"}

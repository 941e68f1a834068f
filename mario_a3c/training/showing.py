"""`--show`: replays a person's route, so that the archive has the places along it."""

import contextlib
import dataclasses

import numpy as np

from mario_a3c.curiosity.archive.archive import Archive
from mario_a3c.curiosity.archive.going_back import GoingBack
from mario_a3c.errors import InputError
from mario_a3c.games.batch import Batch, BatchWrapper, Outcome
from mario_a3c.games.families import find_game
from mario_a3c.games.routes import Route
from mario_a3c.games.spaces import Spaces
from mario_a3c.settings.config import Config
from mario_a3c.settings.fields import parse_path
from mario_a3c.settings.groups.curiosity import CuriositySettings
from mario_a3c.storage.route_file import read_route
from mario_a3c.storage.run_directory import RunDirectory


def find_route(config: Config, run: RunDirectory | None) -> Route | None:
    """Return the route that `show` names, or refuse one that this run cannot go on from."""
    if not config.show:
        return None
    path = parse_path("the route", config.show)
    was_shown = run and run.archive.exists() and run.settings()["show"] == config.show
    if was_shown and not path.exists():
        return None  # its places are in the archive, so a resume does without the file
    route = read_route(path)
    game = find_game(config.env)
    states = game.saved_states(config)
    if not (states and states.fits(route.env)):
        theirs = find_game(route.env).short_id
        raise InputError(f"{path} is a route through {theirs}, which is not in {game.short_id}")
    return route


def show(route: Route, archive: Archive, config: Config, spaces: Spaces) -> None:
    """Play the route as the agent would see it, and tell the archive as a worker would."""
    exact = dataclasses.replace(
        config.game_settings,
        env=route.env,
        actions=route.action_set,
        frame_skip=route.frame_skip,
        sticky=0.0,
        sticky_frames=0.0,
        episode_steps=len(route.actions),
        lead_in="",
        stall_steps=0,
    )
    states = find_game(config.env).saved_states(config)
    assert states
    with contextlib.closing(find_game(route.env).batch(exact, 1)) as game:
        replay = _Replay(game, route, config.frame_skip)
        generator = np.random.default_rng(config.seed)
        watched = GoingBack(replay, spaces, states, archive, CuriositySettings(), generator)
        watched.reset(0, options={"wait": route.waits[0]})
        only = np.zeros(1, int)
        while not replay.is_over:
            watched.step(only, only)
        watched.tell_archive()


class _Replay(BatchWrapper):
    """One game that ignores its actions and follows a route, at about the agent's pace."""

    def __init__(self, game: Batch, route: Route, frame_skip: int) -> None:
        super().__init__(game)
        self._actions = list(reversed(route.actions))
        self._actions_in_a_step = max(1, round(frame_skip / route.frame_skip))
        self.is_over = False

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        for _ in range(self._actions_in_a_step):
            outcome = self._games.step(np.array([self._actions.pop()]), slots)
            self.is_over = not self._actions or outcome.terminated[0] or outcome.truncated[0]
            if self.is_over:
                break
        return outcome

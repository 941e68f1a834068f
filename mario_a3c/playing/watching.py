"""One game at a time, with all that the player saw, chose and felt at each step."""

import itertools
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mario_a3c.games.batch import EnvBatch
from mario_a3c.games.episodes import Episode
from mario_a3c.games.spaces import Spaces
from mario_a3c.networks.distributions import distribution_for
from mario_a3c.playing.episodes import play
from mario_a3c.playing.match import Match

RECENT_BONUSES = 144

_USUAL_FRAMES_PER_SECOND = 60


@dataclass(frozen=True, eq=False)
class StepRecord:
    episode: int
    step: int
    observation: np.ndarray  # standardised
    action: int | list[float]
    levels: np.ndarray  # each action's probability, or if they are continuous, its value
    value: float | None
    note: str
    reward: float
    total_reward: float
    bonuses: tuple[float, ...]  # the latest, in deviations, newest last; none without curiosity
    info: dict[str, Any]  # after the step
    is_last: bool


Frame = tuple[np.ndarray, StepRecord]


class Playthrough:
    """Episode n is the one that has that number in an evaluation with the same seed."""

    def __init__(self, match: Match, filmed: bool = True) -> None:
        self.match, self._screens, self._goes_on = match, list[np.ndarray](), False
        self.env = match.game.make_env(match.settings, self._screens.append if filmed else None)
        self.action_names = Spaces.of(self.env).action_names
        # Not the outer wrappers' rate, which is that of the agent's steps.
        rate = self.env.unwrapped.metadata.get("render_fps")
        if self.env.has_wrapper_attr("pictures_per_second"):
            rate = self.env.get_wrapper_attr("pictures_per_second")
        self.frames_per_second = max(1, round(rate or _USUAL_FRAMES_PER_SECOND))
        self.episodes: list[Episode] = []

    def close(self) -> None:
        self.env.close()

    def frames(self, episodes: int | None) -> Iterator[Frame]:
        """Play this many episodes, or for ever. A game with lives left goes on with them."""
        for record in self.steps(episodes):
            if record.is_last:
                self._goes_on = self.match.game.play_out(self.env)
            screens, self._screens[:] = list(self._screens), []
            yield from ((screen, record) for screen in screens)

    def steps(self, episodes: int | None) -> Iterator[StepRecord]:
        player, games = self.match.player, EnvBatch([self.env])
        numbers = itertools.count() if episodes is None else range(episodes)
        step, total, bonuses = 0, 0.0, deque[float](maxlen=RECENT_BONUSES)
        for turn in play(player, games, numbers, self.match.seed, goes_on=lambda: self._goes_on):
            seen, (actions, levels, values, notes) = player.standardize(turn.seen[0]), turn.choices
            if meter := player.meter:
                if not step:
                    meter.reset()
                encoded = distribution_for(player.spaces).encode(actions[0])
                bonuses.append(meter.read(seen, encoded, player.standardize(games.observations[0])))
            number, reward = len(self.episodes), float(turn.rewards[0])
            self.episodes += turn.finished
            yield StepRecord(
                episode=number,
                step=step,
                observation=seen,
                action=actions[0].tolist(),
                levels=levels[0],
                value=None if values is None else float(values[0]),
                note="".join(notes),
                reward=reward,
                total_reward=(total := total + reward),
                bonuses=tuple(bonuses),
                info=games.info(0),
                is_last=bool(turn.finished),
            )
            step += 1
            if turn.finished:
                step, total = 0, 0.0
                bonuses.clear()

"""One game at a time, with all that the player saw, chose and felt at each step."""

import functools
import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mario_a3c.games.batch import EnvBatch
from mario_a3c.games.episodes import Episode
from mario_a3c.games.filming import FrameListener
from mario_a3c.games.game import Rectangle
from mario_a3c.games.spaces import Spaces
from mario_a3c.networks.distributions import distribution_for
from mario_a3c.playing.episodes import play
from mario_a3c.playing.match import Match
from mario_a3c.playing.saliency import Explanation

RECENT_STEPS = 144

_USUAL_FRAMES_PER_SECOND = 60


@dataclass(frozen=True, eq=False)
class StepRecord:
    episode: int
    step: int
    observation: np.ndarray  # standardised
    action: int | list[float]
    levels: np.ndarray  # each action's probability, or if they are continuous, its value
    note: str
    reward: float
    total_reward: float
    values: tuple[float, ...]  # the latest, newest last; none without a critic
    bonuses: tuple[float, ...]  # likewise, in deviations; none without curiosity
    explanations: dict[str, Explanation]  # of the "action" and the "curiosity", where there are any
    view: Rectangle | None  # the part of the screen that they cover
    info: dict[str, Any]  # after the step
    is_last: bool

    @property
    def value(self) -> float | None:
        return self.values[-1] if self.values else None


Frame = tuple[np.ndarray, StepRecord]
Episodes = int | Iterable[int] | None  # the first so many, these numbers, or for ever


class WatchedGame:
    """Episode n is the one that has that number in an evaluation with the same seed."""

    def __init__(self, match: Match, filmed: bool = True) -> None:
        self.match, self._screens, self._goes_on = match, list[np.ndarray](), False
        self.env = match.game.make_env(match.settings, self._keep if filmed else None)
        self.action_names = Spaces.of(self.env).action_names
        # Not the outer wrappers' rate, which is that of the agent's steps.
        rate = self.env.unwrapped.metadata.get("render_fps")
        if self.env.has_wrapper_attr("pictures_per_second"):
            rate = self.env.get_wrapper_attr("pictures_per_second")
        self.frames_per_second = max(1, round(rate or _USUAL_FRAMES_PER_SECOND))
        self.episodes: list[Episode] = []
        self.clock = 0  # frames since the episode began
        self.on_frame: FrameListener | None = None  # may draw on each frame as it is made

    def close(self) -> None:
        self.env.close()

    def _keep(self, screen: np.ndarray, sound: np.ndarray | None = None) -> None:
        if self.on_frame:
            self.on_frame(screen)
        self._screens.append(screen)
        self.clock += 1

    def frames(self, episodes: Episodes) -> Iterator[Frame]:
        """A game with lives left goes on with them, unless the episodes were picked by number."""
        for record in self.steps(episodes):
            if record.is_last:
                has_lives = self.match.game.play_out(self.env)
                self._goes_on = has_lives and not (
                    self.match.lives or isinstance(episodes, Iterable)
                )
            screens, self._screens[:] = list(self._screens), []
            yield from ((screen, record) for screen in screens)

    def steps(self, episodes: Episodes) -> Iterator[StepRecord]:
        player, games = self.match.player, self.match.counting_lives(EnvBatch([self.env]))
        numbers = range(episodes) if isinstance(episodes, int) else episodes or itertools.count()
        step, total = 0, 0.0
        values, bonuses = deque[float](maxlen=RECENT_STEPS), deque[float](maxlen=RECENT_STEPS)
        for turn in play(player, games, numbers, self.match.seed, goes_on=lambda: self._goes_on):
            seen, choices = player.standardize(turn.seen[0]), turn.choices
            explanations = dict(zip(["action"], choices.explanations, strict=False))
            values.extend(() if choices.values is None else choices.values.tolist())
            if meter := player.meter:
                if not step:
                    meter.reset()
                action = distribution_for(player.spaces).encode(choices.actions[0])
                after = player.standardize(games.observations[0].copy())
                bonuses.append(meter.read(seen, action, after))
                if explanations:
                    explanations["curiosity"] = functools.partial(
                        meter.explain, seen, action, after
                    )
            number, reward, info = len(self.episodes), float(turn.rewards[0]), games.info(0)
            for episode in turn.finished:
                ending = _ending(episode, info, turn.terminated[0])
                self.episodes.append(episode | {"ending": ending, "frames": self.clock})
            yield StepRecord(
                episode=number,
                step=step,
                observation=seen,
                action=choices.actions[0].tolist(),
                levels=choices.levels[0],
                note="".join(choices.notes),
                reward=reward,
                total_reward=(total := total + reward),
                values=tuple(values),
                bonuses=tuple(bonuses),
                explanations={name: functools.cache(f) for name, f in explanations.items()},
                view=self.match.game.view_of(self.env),
                info=info,
                is_last=bool(turn.finished),
            )
            step += 1
            if turn.finished:
                step, total, self.clock = 0, 0.0, 0
                values.clear()
                bonuses.clear()


def _ending(episode: Episode, info: dict[str, Any], terminated: bool) -> str:
    if "deaths" in episode:
        outcome = "finished the game" if episode["finished"] else "ran out of lives"
        return (
            f"{outcome} (stages cleared: {episode['stages_cleared']}, deaths: {episode['deaths']})"
        )
    if not terminated:
        return "ran out of time"
    if info.get("dead") is True:
        return "died"
    return "cleared" if episode.get("flag") else "ended by the game"


Playthrough = WatchedGame

"""One game at a time, with all that the player saw, chose and was paid at each step."""

import functools
import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np

from mario_a3c.curiosity.reading import Reading
from mario_a3c.games.batch import EnvBatch
from mario_a3c.games.episodes import Episode
from mario_a3c.games.game import Rectangle
from mario_a3c.games.maps import Position
from mario_a3c.games.spaces import Spaces
from mario_a3c.networks.distributions import distribution_for
from mario_a3c.playing.episodes import play
from mario_a3c.playing.match import Match
from mario_a3c.playing.saliency import Explanation

RECENT_STEPS = 96

_USUAL_FRAMES_PER_SECOND = 60
_REMEMBERED_STEPS = 512  # as far back as a `Reading` can point
_THUMBNAIL_SIDE = 160


@dataclass(frozen=True, eq=False)
class StepRecord:
    episode: int
    step: int
    observation: np.ndarray  # standardised
    action: int | list[float]
    levels: np.ndarray  # each action's probability, or if they are continuous, its value
    note: str
    total_reward: float
    reading: Reading | None  # of the curiosity module, if there is one
    # Up to RECENT_STEPS of each, newest last. Empty where the player has no such thing.
    rewards: tuple[float, ...]
    values: tuple[float, ...]
    bonuses: tuple[float, ...]  # in the rewards' unit
    surprises: tuple[float, ...]
    lookalikes: tuple[np.ndarray, np.ndarray] | None  # the screen now, and at `reading.nearest`
    explanations: dict[str, Explanation]  # of the "action" and the "curiosity", where there are any
    view: Rectangle | None  # the part of the screen that they cover
    info: dict[str, Any]  # after the step
    is_last: bool

    @property
    def reward(self) -> float:
        return self.rewards[-1]

    @property
    def value(self) -> float | None:
        return self.values[-1] if self.values else None


class Frame(NamedTuple):
    screen: np.ndarray
    record: StepRecord  # of the step that it is part of
    sound: np.ndarray | None
    clock: int  # 1 on an episode's first frame
    rate: float  # frames a second
    position: Position | None
    result: Episode | None  # from the frame on which the episode ends


Episodes = int | Iterable[int] | None  # the first so many, these numbers, or for ever


class _Shot(NamedTuple):
    """A frame whose step is not over yet."""

    screen: np.ndarray
    sound: np.ndarray | None
    clock: int
    position: Position | None


class WatchedGame:
    """Episode n is the one that has that number in an evaluation with the same seed."""

    def __init__(self, match: Match, filmed: bool = True) -> None:
        self.match = match
        self.env = match.game.scored_env(match.settings, self._keep if filmed else None)
        self.action_names = Spaces.of(self.env).action_names
        self.episodes: list[Episode] = []
        self.tracker = match.game.tracker(self.env)
        self._shots: list[_Shot] = []
        self._thumbnails = deque[np.ndarray](maxlen=_REMEMBERED_STEPS + 1)
        self._clock, self._goes_on = 0, False

    def close(self) -> None:
        self.env.close()

    @property
    def frames_per_second(self) -> float:
        """Of the game now in play, and not of the agent's steps."""
        rate = self.env.unwrapped.metadata.get("render_fps")
        if self.env.has_wrapper_attr("pictures_per_second"):
            rate = self.env.get_wrapper_attr("pictures_per_second")
        return max(1, float(rate or _USUAL_FRAMES_PER_SECOND))

    def episode_so_far(self) -> Episode:
        totals = self.env.get_wrapper_attr("episode_so_far")()
        return totals | self._facts("still playing")

    def frames(self, episodes: Episodes) -> Iterator[Frame]:
        """A game with lives left goes on with them, unless the episodes were picked by number."""
        for record in self.steps(episodes):
            yield from self._take_frames(record)
            if record.is_last and self.tracker:
                for _ in self.tracker.play_ending():
                    yield from self._take_frames(record)
                starts_anew = self.match.lives or isinstance(episodes, Iterable)
                self._goes_on = self.tracker.has_next_life and not starts_anew

    def steps(self, episodes: Episodes) -> Iterator[StepRecord]:
        player, games = self.match.player, self.match.counting_lives(EnvBatch([self.env]))
        numbers = range(episodes) if isinstance(episodes, int) else episodes or itertools.count()
        step, total = 0, 0.0
        recent = rewards, values, bonuses, surprises = [
            deque[float](maxlen=RECENT_STEPS) for _ in range(4)
        ]
        for turn in play(player, games, numbers, self.match.seed, goes_on=lambda: self._goes_on):
            seen, choices, reading = player.standardize(turn.seen[0]), turn.choices, None
            explanations = dict(zip(["action"], choices.explanations, strict=False))
            rewards.append(float(turn.rewards[0]))
            values.extend(() if choices.values is None else choices.values.tolist())
            if meter := player.meter:
                if not step:
                    meter.reset()
                action = distribution_for(player.spaces).encode(choices.actions[0])
                after = player.standardize(games.observations[0].copy())
                reading = meter.read(seen, action, after)
                bonuses.append(reading.bonus)
                surprises.extend(() if reading.surprise is None else [reading.surprise])
                if explanations and meter.has_errors:
                    explanations["curiosity"] = functools.partial(
                        meter.explain, seen, action, after
                    )
            number, info = len(self.episodes), games.info(0)
            for episode in turn.finished:
                ending = _ending(episode, info, turn.terminated[0])
                self.episodes.append(episode | self._facts(ending))
            yield StepRecord(
                episode=number,
                step=step,
                observation=seen,
                action=choices.actions[0].tolist(),
                levels=choices.levels[0],
                note="".join(choices.notes),
                total_reward=(total := total + rewards[-1]),
                reading=reading,
                rewards=tuple(rewards),
                values=tuple(values),
                bonuses=tuple(bonuses),
                surprises=tuple(surprises),
                lookalikes=self._lookalikes(reading) if reading and self._shots else None,
                explanations={name: functools.cache(f) for name, f in explanations.items()},
                view=self.match.game.view_of(self.env),
                info=info,
                is_last=bool(turn.finished),
            )
            step += 1
            if turn.finished:
                step, total, self._clock = 0, 0.0, 0
                self._thumbnails.clear()
                for series in recent:
                    series.clear()

    def _facts(self, ending: str) -> Episode:
        facts = {"ending": ending, "frames": self._clock}
        if self.match.game.has_buttons:
            facts["sticky_frames"] = self.match.settings.sticky_frames
        return facts

    def _keep(self, screen: np.ndarray, sound: np.ndarray | None = None) -> None:
        self._clock += 1
        position = self.tracker.position() if self.tracker else None
        self._shots.append(_Shot(screen, sound, self._clock, position))

    def _take_frames(self, record: StepRecord) -> Iterator[Frame]:
        shots, self._shots, rate = self._shots, [], self.frames_per_second
        for screen, sound, clock, position in shots:
            is_over = record.is_last and clock >= self.episodes[-1]["frames"]
            result = self.episodes[-1] if is_over else None
            yield Frame(screen, record, sound, clock, rate, position, result)

    def _lookalikes(self, reading: Reading) -> tuple[np.ndarray, np.ndarray] | None:
        kept = self._thumbnails
        if not kept:
            kept.append(_thumbnail(self._shots[0].screen))  # before the first step
        kept.append(_thumbnail(self._shots[-1].screen))
        return None if reading.nearest is None else (kept[-1], kept[-1 - reading.nearest])


def _thumbnail(screen: np.ndarray) -> np.ndarray:
    scale = min(1, _THUMBNAIL_SIDE / max(screen.shape))
    size = [max(1, round(side * scale)) for side in screen.shape[1::-1]]
    return cv2.resize(screen, size)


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


def standing(episode: Episode) -> tuple[bool, int]:
    """Of a watched episode of Mario: the sooner clear is higher, or else the greater distance."""
    return episode["flag"], -episode["frames"] if episode["flag"] else episode["distance"]

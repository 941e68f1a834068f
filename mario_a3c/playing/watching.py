"""Plays one game at a time, and hands a watcher each of its steps and frames."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from mario_a3c.curiosity.reading import Reading
from mario_a3c.games.batch import Batch, EnvBatch
from mario_a3c.games.episodes import Episode
from mario_a3c.games.spaces import Spaces
from mario_a3c.networks.distributions import distribution_for
from mario_a3c.playing.endings import describe_ending
from mario_a3c.playing.episodes import Turn, play
from mario_a3c.playing.frames import Frame, StepRecord
from mario_a3c.playing.history import History
from mario_a3c.playing.match import Match
from mario_a3c.playing.nearest_place import NearestPlace, PlaceFinder
from mario_a3c.playing.saliency import Explanation

_USUAL_FRAMES_PER_SECOND = 60
_STEPS_BETWEEN_LOOKUPS = 4  # in the archive: a search is slow, and a picture needs time to be seen

Episodes = int | Iterable[int] | None  # the first so many, those with these numbers, or for ever


class WatchedGame:
    """One player in one game. Episode n is the same as in an evaluation with the same seed.

    With `filmed` off, nothing is drawn, so there are `steps` but no `frames`.
    """

    def __init__(self, match: Match, filmed: bool = True) -> None:
        self.match = match
        self.env = match.game.scored_env(match.settings, self._keep_frame if filmed else None)
        self.action_names = Spaces.of(self.env).action_names
        self.tracker = match.game.tracker(self.env)
        self.episodes: list[Episode] = []  # those that have ended
        # The frames of the step in play. They are finished once the step has a record.
        self._unfinished: list[functools.partial[Frame]] = []
        self._clock = 0
        self._has_next_life = False
        self._age = 0  # steps since power-on, through all the lives of a whole game
        self._nearest_place: Callable[[], NearestPlace | None] = lambda: None
        self._place_finder = _place_finder_for(match)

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
        """Yield every frame, with the scene that follows each episode, such as a fall.

        A game with lives left goes on with them, unless the episodes were picked by number.
        """
        starts_anew = self.match.lives or isinstance(episodes, Iterable)
        for record in self.steps(episodes):
            yield from self._finish_frames(record)
            if record.is_last and self.tracker:
                for _ in self.tracker.play_ending():
                    yield from self._finish_frames(record)
                self._has_next_life = self.tracker.has_next_life and not starts_anew

    def steps(self, episodes: Episodes) -> Iterator[StepRecord]:
        """Yield the record of every step."""
        match = self.match
        games = match.counting_lives(EnvBatch([self.env]))
        numbers = range(episodes) if isinstance(episodes, int) else episodes or itertools.count()
        turns = play(match.player, games, numbers, match.seed, goes_on=lambda: self._has_next_life)
        history = History()
        for turn in turns:
            yield self._record_of(turn, games, history)
            if turn.finished:
                history = History()
                self._clock = 0

    def _record_of(self, turn: Turn, games: Batch, history: History) -> StepRecord:
        """Take note of the step that has just been played."""
        choices = turn.choices
        number = len(self.episodes)
        step = history.steps
        seen = self.match.player.standardize(turn.seen[0])
        info = games.info(0)

        explanations = {"action": choices.explanations[0]} if choices.explanations else {}
        reading, explain_surprise = self._read_curiosity(seen, turn, games, is_first=step == 0)
        if explain_surprise:
            explanations["curiosity"] = explain_surprise

        self._follow_in_the_archive(games, step)

        value = None if choices.values is None else float(choices.values[0])
        screens = [frame.keywords["screen"] for frame in self._unfinished]
        history.add_step(float(turn.rewards[0]), value, reading, screens)
        for episode in turn.finished:
            ending = describe_ending(episode, info, turn.terminated[0])
            self.episodes.append(episode | self._facts(ending))

        return StepRecord(
            episode=number,
            step=step,
            observation=seen,
            action=choices.actions[0].tolist(),
            levels=choices.levels[0],
            note="".join(choices.notes),
            total_reward=history.total_reward,
            reading=reading,
            rewards=tuple(history.rewards),
            values=tuple(history.values),
            bonuses=tuple(history.bonuses),
            surprises=tuple(history.surprises),
            baselines=tuple(history.baselines),
            nearest_place=self._nearest_place,
            explanations={name: functools.cache(make) for name, make in explanations.items()},
            view=self.match.game.view_of(self.env),
            info=info,
            is_last=bool(turn.finished),
            recap=tuple(history.recap) if turn.finished else (),
        )

    def _follow_in_the_archive(self, games: Batch, step: int) -> None:
        """Every few steps, prepare a search for the nearest place. It runs only if it is shown."""
        if step == 0 and not self._has_next_life:
            self._age = 0
        self._age += 1
        if self._place_finder and step % _STEPS_BETWEEN_LOOKUPS == 0:
            self._nearest_place = functools.cache(self._place_finder.search_for(games, self._age))

    def _read_curiosity(
        self, seen: np.ndarray, turn: Turn, games: Batch, is_first: bool
    ) -> tuple[Reading | None, Explanation | None]:
        """Return what the player's curiosity makes of the step, and a map of what surprised it."""
        player = self.match.player
        meter = player.meter
        if not meter:
            return None, None
        if is_first:
            meter.reset()
        action = distribution_for(player.spaces).encode(turn.choices.actions[0])
        after = player.standardize(games.observations[0].copy())
        reading = meter.read(seen, action, after)
        sees_pictures = bool(turn.choices.explanations)
        if sees_pictures and meter.has_errors:
            return reading, functools.partial(meter.explain, seen, action, after)
        return reading, None

    def _facts(self, ending: str) -> Episode:
        facts = {"ending": ending, "frames": self._clock}
        if self.match.game.has_buttons:
            facts["sticky_frames"] = self.match.settings.sticky_frames
        return facts

    def _keep_frame(self, screen: np.ndarray, sound: np.ndarray | None = None) -> None:
        self._clock += 1
        position = self.tracker.position() if self.tracker else None
        self._unfinished.append(
            functools.partial(
                Frame, screen=screen, sound=sound, clock=self._clock, position=position
            )
        )

    def _finish_frames(self, record: StepRecord) -> Iterator[Frame]:
        unfinished = self._unfinished
        self._unfinished = []
        rate = self.frames_per_second
        for finish in unfinished:
            frame = finish(record=record, rate=rate, result=None)
            if record.is_last and frame.clock >= self.episodes[-1]["frames"]:
                frame = frame._replace(result=self.episodes[-1])
            yield frame


def _place_finder_for(match: Match) -> PlaceFinder | None:
    if not match.archive:
        return None
    # An archive's states are of the built-in console, whichever plays now.
    settings = dataclasses.replace(match.settings, emulator="builtin")
    states = match.game.saved_states(settings)
    return PlaceFinder(match.archive, match.player.spaces, states) if states else None

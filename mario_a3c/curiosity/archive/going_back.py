"""Starts a worker's episodes at places of the archive, and tells the archive what they see."""

import itertools

import numpy as np

from mario_a3c.curiosity.archive.keys import ZONE_KEYS, sights_of
from mario_a3c.curiosity.archive.places import Leg, Place, SharedArchive, Sightings
from mario_a3c.curiosity.archive.retries import Failure
from mario_a3c.curiosity.archive.staleness import STALEST, staleness_after
from mario_a3c.curiosity.archive.starts import Plan, Starts, random_id
from mario_a3c.curiosity.archive.tries import Moment, Try
from mario_a3c.games.batch import Batch, BatchWrapper, Outcome
from mario_a3c.games.episodes import Episode
from mario_a3c.games.saved_states import NO_ZONE, SavedStates
from mario_a3c.games.spaces import Spaces
from mario_a3c.settings.groups.curiosity import CuriositySettings
from mario_a3c.wrappers.base import Options

_STEPS_BETWEEN_SIGHTINGS = 4
# A moment is offered only once its episode has gone on for so many more, so few states are doomed.
_STEPS_TO_SURVIVE = 12
_STEPS_BETWEEN_EXCHANGES = 16
# A scene ends an episode, as it is most often a death. But it may be a win, so some are played out.
_SCENE_FRAMES_PER_STEP = 1  # the time that this gets


class GoingBack(BatchWrapper):
    """Games in which `go_back` of the episodes start from a saved state. Those have no record."""

    def __init__(
        self,
        games: Batch,
        spaces: Spaces,
        states: SavedStates,
        archive: SharedArchive,
        settings: CuriositySettings,
        generator: np.random.Generator,
    ) -> None:
        super().__init__(games)
        self._spaces = spaces
        self._states = states
        self._archive = archive
        self._generator = generator
        self._tries: dict[int, Try] = {}
        self._steps = 0
        self._scene_frames = 0  # that may be played out now; below 0 after a long scene
        self._survived: list[Moment] = []  # since the last exchange with the archive
        self._starts = Starts(spaces, states, archive, settings, generator, 1 + len(games) // 4)

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        last = self._tries.get(slot)
        if last:
            last.forget_moments()
        if last and not last.plan.start and self._games.is_in_mid_game(slot):
            self._games.reset(slot)  # a game from power-on is played to its end, to have a score
            return
        plan = self._starts.choose() if last else Plan()
        staleness = plan.start.staleness if plan.start else 0
        self._tries[slot] = Try(random_id(self._generator), plan, staleness)
        if plan.start:
            self._games.reset(slot, seed, {"state": plan.start.state})
            return
        if seed is None and self._states.needs_seeds:
            seed = random_id(self._generator)
        self._games.reset(slot, seed, options)

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        episodes = [self._tries[slot] for slot in slots.tolist()]
        actions = self._with_random_starts(actions, episodes)
        rewards, terminated, truncated = self._games.step(actions, slots)
        self._steps += 1
        is_sighting = self._steps % _STEPS_BETWEEN_SIGHTINGS == 0
        tries_buttons = is_sighting and self._states.is_unknown
        in_scenes = self._try_buttons(slots[~truncated]) if tries_buttons else []
        self._scene_frames += _SCENE_FRAMES_PER_STEP * len(slots)
        for row, slot in enumerate(slots.tolist()):
            episode = episodes[row]
            episode.steps += 1
            if slot in in_scenes:
                terminated[row] = True
                self._play_out_scene(slot)
            if terminated[row]:
                self._note_ending(slot)
            elif episode.steps >= episode.plan.most_steps:
                truncated[row] = True
                if episode.plan.retried:
                    self._starts.retries.judge(episode.plan.retried, episode.steps)
        if is_sighting:
            self._look_around(slots[~(terminated | truncated)])
        if self._steps % _STEPS_BETWEEN_EXCHANGES == 0:
            self.tell_archive()
        return Outcome(rewards, terminated, truncated)

    def episode(self, slot: int) -> Episode | None:
        return None if self._tries[slot].plan.start else self._games.episode(slot)

    def tell_archive(self) -> None:
        """Report the moments that were survived, and hand over the states that are wanted."""
        moments, self._survived = self._survived, []
        if not moments:
            return
        sights = sights_of(np.array([moment.observation for moment in moments]), self._spaces)
        keys = sights.keys + ZONE_KEYS[[moment.zone for moment in moments]]
        sightings = Sightings(
            keys=keys,
            occupied=sights.occupied,
            ages=np.array([moment.age for moment in moments]),
            episodes=np.array([moment.episode.id for moment in moments]),
        )
        if self._states.is_unknown:
            self._update_staleness(moments, sights.keys)
        wanted, oddness = self._archive.visit(sightings)
        wanted = [row for row in wanted if moments[row].episode.staleness <= STALEST]
        if wanted:
            self._archive.add([self._as_place(moments[row], keys[row]) for row in wanted])
        for row in self._starts.oddities.are_odd(oddness):
            self._starts.oddities.add(oddness[row], moments[row].as_start())

    def _update_staleness(self, moments: list[Moment], sceneries: np.ndarray) -> None:
        for moment, first_age in zip(moments, self._archive.first_ages(sceneries), strict=True):
            episode = moment.episode
            episode.staleness = staleness_after(
                episode.staleness, _STEPS_BETWEEN_SIGHTINGS, moment.age - first_age
            )

    def _as_place(self, moment: Moment, key: np.ndarray) -> Place:
        state = self._states.pack(moment.state)
        staleness = moment.episode.staleness
        return Place(key.copy(), moment.age, state, moment.legs, staleness, moment.zone)

    def _with_random_starts(self, actions: np.ndarray, episodes: list[Try]) -> np.ndarray:
        """As with sticky actions, the learner is not told: its choice just has no effect."""
        actions = actions.copy()
        for row, episode in enumerate(episodes):
            if episode.steps < len(episode.plan.random_start):
                actions[row] = episode.plan.random_start[episode.steps]
        return actions

    def _try_buttons(self, slots: np.ndarray) -> list[int]:
        """Note where each player is. Return the slots whose episodes a scene ends here."""
        states = {slot: self._games.save_state(slot) for slot in slots.tolist()}
        has_control, zones = self._states.find_players(list(states.values()))
        # On the blank between two screens, the player would make many places out of nothing.
        is_blank = np.ptp(self.observations[slots, ..., -1], (1, 2)) == 0
        zones[is_blank] = NO_ZONE
        in_doubt = []
        for row, slot in enumerate(states):
            episode = self._tries[slot]
            episode.has_control = bool(has_control[row])
            episode.zone = int(zones[row])
            if not episode.has_control and episode.plan.start:  # one from power-on is scored whole
                in_doubt.append(slot)
        are_in_scenes = self._states.are_in_scenes([states[slot] for slot in in_doubt])
        return list(itertools.compress(in_doubt, are_in_scenes))

    def _play_out_scene(self, slot: int) -> None:
        """If there is time for it, the next episode starts after the scene, and is no older."""
        if self._scene_frames < 0:
            return
        start = self._moment(slot).as_start()
        state, presses = self._states.past_scene(start.state)
        self._scene_frames -= len(presses)
        legs = *start.legs, Leg.after(start.legs[-1].id, presses)
        self._starts.after_scenes.append(start._replace(state=state, legs=legs))

    def _note_ending(self, slot: int) -> None:
        episode = self._tries[slot]
        retried = episode.plan.retried
        is_new_failure = not retried or self._starts.retries.judge(retried, episode.steps)
        if is_new_failure and episode.survived:
            moment = episode.survived[self._generator.integers(len(episode.survived))]
            self._starts.retries.add(Failure(moment.as_start(), episode.steps - moment.steps))
        if self._states.is_victory(self._games.save_state(slot)):
            (key,) = sights_of(self.observations[[slot]], self._spaces).keys
            self._archive.keep_victory(self._as_place(self._moment(slot), key))

    def _look_around(self, slots: np.ndarray) -> None:
        for slot in slots.tolist():
            episode = self._tries[slot]
            if episode.has_control and episode.steps + _STEPS_TO_SURVIVE < episode.plan.most_steps:
                episode.unproven.append(self._moment(slot))
            if episode.unproven and episode.unproven[0].steps + _STEPS_TO_SURVIVE <= episode.steps:
                moment = episode.unproven.popleft()
                episode.survived.append(moment)
                if self._states.may_recur(moment.state):
                    self._survived.append(moment)

    def _moment(self, slot: int) -> Moment:
        episode = self._tries[slot]
        episode.presses += self._games.take_presses(slot)
        state = self._games.save_state(slot)
        observation = self.observations[slot].copy()
        frames = len(episode.presses)
        return Moment(observation, state, episode, episode.steps, frames, episode.zone)

"""Mario's rules: what counts as progress, a clear and a death, and what each pays."""

import copy

from mario_a3c.games.mario import ram as game

REWARD_PER_PIXEL = 1 / 40
REWARD_PER_FRAME = -0.0025
REWARD_FOR_DEATH = -1.0
REWARD_FOR_CLEAR = 2.0

# Mario moves at most a few pixels a frame. More is a pipe or a maze loop, and is not paid.
_LARGEST_STRIDE = 16


class Referee:
    """Follows one life, frame by frame."""

    def __init__(self, ram: memoryview, earlier_distance: int = 0) -> None:
        self._ram = ram
        self.clears = 0
        self.dead = False
        self.out_of_time = False
        self.frames_without_progress = 0
        self.earlier_distance = earlier_distance  # covered in the stages before this one
        self._enter_stage()

    def _enter_stage(self) -> None:
        self.stage = game.stage(self._ram)
        self.x = game.player_x(self._ram)
        self._cleared = False
        self._area = game.area(self._ram)
        self._furthest = {self._area: self.x}

    def copy_for(self, ram: memoryview) -> "Referee":
        """Return a referee who knows all that this one does, for a console in the same state."""
        twin = copy.copy(self)
        twin._ram, twin._furthest = ram, dict(self._furthest)
        return twin

    @property
    def distance(self) -> int:
        return self.earlier_distance + max(self._furthest.values())

    def judge_frame(self) -> float:
        """Return the reward for a frame that the player controlled."""
        reward = REWARD_PER_FRAME + REWARD_PER_PIXEL * self._progress()
        if game.at_goal(self._ram):
            return reward + self._clear()
        if game.is_dying(self._ram):
            if self._ram[game.CLOCK_EXPIRED]:
                self.out_of_time = True
                return reward
            self.dead = True
            return reward + REWARD_FOR_DEATH
        return reward

    def judge_cutscene(self, follow: bool) -> float:
        """Return the reward for where a cutscene led; `follow` goes on into a new stage."""
        if game.stage(self._ram) == self.stage:
            self._progress()
            return 0.0
        reward = self._clear()  # a warp pipe leaves the stage with no flag
        if follow:
            self.earlier_distance = self.distance
            self._enter_stage()
        return reward

    def _clear(self) -> float:
        if self._cleared:
            return 0.0
        self._cleared = True
        self.clears += 1
        self.frames_without_progress = 0
        return REWARD_FOR_CLEAR

    def _progress(self) -> int:
        """Return the pixels walked beyond the furthest point in this area. A lap gains none."""
        x, area = game.player_x(self._ram), game.area(self._ram)
        walked = area == self._area and x - self.x <= _LARGEST_STRIDE
        self.x, self._area = x, area
        gain = x - self._furthest.get(area, x - 1)
        if gain <= 0:
            self.frames_without_progress += 1
            return 0
        self._furthest[area] = x
        self.frames_without_progress = 0
        return gain if walked else 0

"""Mario's rules: what counts as progress, a clear and a death, and what each pays.

`MarioEnv` calls these functions with a `Referee`. The batch compiles the same functions, and passes
a NumPy record with the same fields, so the two cannot disagree. That is why they are not methods.
"""

from array import array
from dataclasses import dataclass, field

from mario_a3c.mario.rules import ram

REWARD_PER_PIXEL = 1 / 40
REWARD_PER_FRAME = -0.0025
REWARD_FOR_DEATH = -1.0
REWARD_FOR_CLEAR = 2.0

# Frames after which a game is taken to have frozen.
LONGEST_CUTSCENE = 5000
LONGEST_STALL = 20_000  # without progress; twice what the game's clock allows

# Mario moves at most a few pixels a frame. More is a pipe or a maze loop, and is not paid.
_LARGEST_STRIDE = 16
_UNVISITED = -(2**16)
LAST_STAGE = 4


@dataclass
class Referee:
    """The running account of one life, which the functions below keep up to date."""

    clears: int = 0
    dead: bool = False
    out_of_time: bool = False
    frozen: bool = False  # the game itself has stopped, which also counts as out of time
    frames_without_progress: int = 0
    earlier_distance: int = 0  # covered in the stages before this one
    distance: int = 0  # that, plus the furthest x in this stage
    world: int = 0
    stage: int = 0
    is_stage_cleared: bool = False
    x: int = 0
    area: int = 0
    # x, by area. It is copied with every saved state, which for a list would be the slowest part.
    furthest: array = field(default_factory=lambda: array("i", [_UNVISITED]) * ram.AREAS)

    @classmethod
    def starting(cls, memory: memoryview, earlier_distance: int = 0) -> "Referee":
        """Return the referee of a life that starts where the game now is."""
        referee = cls(earlier_distance=earlier_distance)
        enter_stage(referee, memory)
        return referee

    def copy(self) -> "Referee":
        twin = Referee(**vars(self))
        twin.furthest = self.furthest[:]
        return twin


def enter_stage(referee: Referee, memory: memoryview) -> None:
    """Start measuring progress from where Mario stands."""
    referee.world, referee.stage = ram.stage(memory)
    referee.x = ram.player_x(memory)
    referee.area = ram.area(memory)
    referee.distance = referee.earlier_distance + referee.x
    referee.is_stage_cleared = False
    for area in range(ram.AREAS):
        referee.furthest[area] = _UNVISITED
    referee.furthest[referee.area] = referee.x


def judge_frame(referee: Referee, memory: memoryview) -> float:
    """Return the reward for a frame that the player controlled."""
    reward = REWARD_PER_FRAME + REWARD_PER_PIXEL * progress(referee, memory)
    if ram.at_goal(memory):
        return reward + clear(referee)
    if ram.is_dying(memory):
        if memory[ram.CLOCK_EXPIRED]:
            referee.out_of_time = True
            return reward
        referee.dead = True
        return reward + REWARD_FOR_DEATH
    if referee.frames_without_progress >= LONGEST_STALL:
        judge_freeze(referee)
    return reward


def judge_cutscene(referee: Referee, memory: memoryview, whole_game: bool) -> float:
    """Return the reward for where a cutscene led. The whole game goes on into a new stage."""
    if ram.stage(memory) == (referee.world, referee.stage):
        progress(referee, memory)
        return 0.0
    reward = clear(referee)  # a warp pipe leaves the stage with no flag
    if whole_game:
        referee.earlier_distance = referee.distance
        enter_stage(referee, memory)
    return reward


def judge_freeze(referee: Referee) -> None:
    """The console has jammed, or the game will never go on. The life ends, and its clears stand."""
    referee.frozen = True
    referee.out_of_time = True


def has_won(referee: Referee, memory: memoryview, whole_game: bool, last_world: int) -> bool:
    """Whether the episode's goal is reached: any clear, or in the whole game the last axe."""
    if not whole_game:
        return referee.clears > 0
    return referee.world == last_world and referee.stage == LAST_STAGE and ram.at_goal(memory)


def clear(referee: Referee) -> float:
    """Count the stage as cleared, and return the reward for that, which is paid once."""
    if referee.is_stage_cleared:
        return 0.0
    referee.is_stage_cleared = True
    referee.clears += 1
    referee.frames_without_progress = 0
    return REWARD_FOR_CLEAR


def progress(referee: Referee, memory: memoryview) -> int:
    """Return the pixels gained on the furthest point in this area. A maze's loop gains none."""
    x = ram.player_x(memory)
    area = ram.area(memory)
    walked = area == referee.area and x - referee.x <= _LARGEST_STRIDE
    referee.x = x
    referee.area = area
    gain = x - referee.furthest[area]
    if gain <= 0:
        referee.frames_without_progress += 1
        return 0
    referee.furthest[area] = x
    referee.distance = max(referee.distance, referee.earlier_distance + x)
    referee.frames_without_progress = 0
    return gain if walked else 0

"""The benchmark's fixed tasks and its search, in two sizes."""

import importlib.util
from dataclasses import dataclass, replace

from mario_a3c.settings.table import Settings

# Settings of every run. More workers learn less from a step, so their number must not follow the
# machine. With no validation, the last checkpoint is scored and nothing picks it.
SHARED_SETTINGS = {"threads": 2, "validate_every": 0}

SEARCH_SEED = 100  # which is never scored
# The values that the search tries. The first stays, unless another beats it by the margin.
BOREDOMS = (0.15, 0.0, 0.4, 0.8)
WEIGHT_FACTORS = (1.0, 0.3, 3.0)
SEARCH_MARGIN = 0.05

_FLAG_OF_1_1 = 3161
_MODULE_OF_EXTRA = {"minigrid": "minigrid", "doom": "vizdoom"}


@dataclass(frozen=True)
class Task:
    """A game with its settings and its budget, and how a run on it is measured."""

    name: str  # for folders and JSON
    title: str
    settings: Settings
    metric: str
    solved: float  # the metric's value that scores 1
    steps: int
    episodes: int = 100  # that score a run
    preset: str | None = None
    extra: str | None = None  # of our package, if the game needs one

    @property
    def is_installed(self) -> bool:
        return not self.extra or bool(importlib.util.find_spec(_MODULE_OF_EXTRA[self.extra]))


@dataclass(frozen=True)
class Size:
    """The whole benchmark, or a shorter one. Only results of one size can be compared."""

    name: str
    seeds: tuple[int, ...]
    tasks: tuple[Task, ...]
    boredom_search: Task  # with no reward, where boredom decides between dawdling and dying
    weight_search: Task  # with a reward, which the weight sets the bonus against


# With no archive, the bonus alone has to get the agent on.
_BONUS_ALONE = {"env": "1-1", "reward": "none", "go_back": 0}
_MARIO = Task(
    name="mario",
    title="Mario with no reward",
    settings=_BONUS_ALONE,
    metric="mean_distance",
    solved=_FLAG_OF_1_1,
    steps=1_000_000,
)
_VIDEO = replace(
    _MARIO,
    name="video",
    title="Mario under the video",
    settings=_BONUS_ALONE | {"noise": 0.4, "noise_kind": "video"},
    steps=2_000_000,
)
_WHOLE_GAME = Task(
    name="whole-game",
    title="The whole game",
    preset="explorer",
    settings={},
    metric="stages_found",
    solved=32,
    steps=1_000_000,  # with more, any fair bonus would find them all
)
_MINIGRID = Task(
    name="minigrid",
    title="MiniGrid's DoorKey",
    settings={"env": "MiniGrid-DoorKey-8x8-v0"},
    metric="solved_rate",
    solved=1,
    steps=1_000_000,
    extra="minigrid",
)
_DOOM = Task(
    name="doom",
    title="Doom's maze",
    preset="doom",
    settings={"env": "doom-very-sparse"},
    metric="mean_return",  # only the goal pays, and it pays 1
    solved=1,
    steps=600_000,
    extra="doom",
)
_SMALL_MINIGRID = replace(_MINIGRID, settings={"env": "MiniGrid-DoorKey-6x6-v0"})

FULL = Size(
    name="full",
    seeds=(0, 1, 2),
    tasks=(_MARIO, _VIDEO, _WHOLE_GAME, _MINIGRID, _DOOM),
    boredom_search=replace(_MARIO, steps=300_000),
    weight_search=replace(_MINIGRID, steps=400_000),
)
QUICK = Size(
    name="quick",
    seeds=(0,),
    tasks=(
        replace(_MARIO, steps=300_000),
        replace(_VIDEO, steps=300_000),
        replace(_WHOLE_GAME, steps=300_000),
        replace(_SMALL_MINIGRID, steps=120_000),
        replace(_DOOM, steps=30_000, episodes=8),
    ),
    boredom_search=replace(_MARIO, steps=100_000),
    weight_search=replace(_SMALL_MINIGRID, steps=60_000),
)

import functools
import importlib.util
import subprocess
import sys

import av
import gymnasium as gym
import numpy as np
import pytest

from mario_a3c import Config, make_env, parts, record, train
from mario_a3c.errors import InputError
from mario_a3c.games import registered
from mario_a3c.games.families import find_game
from mario_a3c.games.spaces import Spaces
from tests.conftest import rows

minigrid = pytest.importorskip("minigrid")
views = minigrid.wrappers
things = minigrid.core.world_object

LEFT, RIGHT, FORWARD = range(3)
WAIT = 6
# One size of each task. Those of wave function collapse need pictures that the package lacks.
TASKS = {
    spec.entry_point: name
    for name, spec in gym.registry.items()
    if name.startswith("MiniGrid-") and "WFC" not in name
}


@pytest.mark.parametrize("task", [*TASKS.values(), "BabyAI-GoToRedBall-v0", "BabyAI-Open-v0"])
def test_the_view_is_minigrids_own_one_hot_view(task):
    ours = make_env(task)
    theirs = views.OneHotPartialObsWrapper(gym.make(task))
    generator = np.random.default_rng(0)
    has_ended = True
    for step in range(150):
        if has_ended:
            seen, _ = ours.reset(seed=step)
            expected, _ = theirs.reset(seed=step)
            has_ended = False
        else:
            action = generator.choice([0, 1, 2, 2, 2, 3, 3, 4, 5, 6]) % ours.action_space.n
            seen, *outcome, _ = ours.step(action)
            expected, *their_outcome, _ = theirs.step(action)
            assert outcome == their_outcome
            has_ended = any(outcome[1:])
        assert seen in ours.observation_space
        assert np.array_equal(seen, 128 * expected["image"].transpose(1, 0, 2))


def test_an_episode_says_whether_it_was_solved():
    game = find_game("MiniGrid-Empty-5x5-v0")
    assert game.spaces(Config.plain()) == Spaces((7, 7, 20), 7, planes=True)
    games = game.batch(Config.plain(), 1)
    records = []
    for actions in ([FORWARD, FORWARD, RIGHT, FORWARD, FORWARD], [LEFT] * 100):
        games.reset(0, 0)
        for action in actions:
            _, terminated, truncated = games.step(np.array([action]), np.array([0]))
        records.append((terminated[0], truncated[0], games.episode(0)["solved"]))
    assert records == [(True, False, True), (False, True, False)]


def test_a_users_own_task_needs_no_wrapper_either():
    class Mine(minigrid.envs.EmptyEnv):
        pass

    gym.register("toys/Mine-v0", Mine, kwargs={"agent_view_size": 5})
    assert make_env("toys/Mine-v0").reset(seed=0)[0].shape == (5, 5, 20)


def small_room(**options):
    return minigrid.envs.EmptyEnv(size=5, **options)


@pytest.mark.parametrize(
    "factory",
    [
        small_room,
        f"{__name__}:small_room",
        functools.partial(small_room, max_steps=50),
        lambda: views.FullyObsWrapper(small_room()),
    ],
)
def test_a_task_that_a_function_makes_is_minigrids_too(factory):
    gym.registry.pop("toys/Made-v0", None)
    gym.register("toys/Made-v0", factory)
    game = find_game("toys/Made-v0")
    assert game.spaces(Config.plain()).shape[-1] == 20
    games = game.batch(Config.plain(), 1)
    games.reset(0, 0)
    for action in (FORWARD, FORWARD, RIGHT, FORWARD, FORWARD):
        games.step(np.array([action]), np.array([0]))
    assert games.episode(0)["solved"]

    gym.registry.pop("toys/Made-v0")
    gym.register("toys/Made-v0", lambda: gym.make("CartPole-v1"))
    assert type(find_game("toys/Made-v0")) is registered.RegisteredGame


def test_ids_are_known_before_minigrid_is_imported(tmp_path):
    (tmp_path / "yard.py").write_text("import minigrid\nclass Yard(minigrid.envs.EmptyEnv): pass")
    program = """
import gymnasium as gym
from mario_a3c import make_env
from mario_a3c.games.families import find_game

gym.register("Yard-v0", "yard:Yard")
for name in ("BabyAI-GoToRedBall-v0", "minigrid:BabyAI-GoToRedBall-v0", "Yard-v0"):
    assert "solved" in find_game(name).facts, name
assert make_env("Yard-v0").reset(seed=0)[0].shape == (7, 7, 20)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def seen_with(thing, wrapper=None):
    """Return what the agent sees in a large room, with this thing two cells ahead of it."""
    config = Config.plain(env="MiniGrid-Empty-16x16-v0", **parts.trust(inner_wrapper=wrapper))
    env = make_env(config)
    env.reset(seed=0)
    env.unwrapped.grid.set(3, 1, thing)
    observation = env.step(WAIT)[0]
    assert observation in env.observation_space
    return observation


def bare_full_view(env):
    return views.ImgObsWrapper(views.FullyObsWrapper(env))


@pytest.mark.parametrize(
    ("wrapper", "side", "cell"),
    [
        (None, 7, (4, 3)),
        (views.OneHotPartialObsWrapper, 7, (4, 3)),
        (functools.partial(views.ViewSizeWrapper, agent_view_size=15), 15, (12, 7)),
        (views.FullyObsWrapper, 16, (1, 3)),
        (bare_full_view, 16, (1, 3)),
    ],
)
def test_each_view_of_codes_becomes_the_same_planes(wrapper, side, cell):
    planes = seen_with(things.Key("yellow"), wrapper)
    assert planes.shape == (side, side, 20)
    key, yellow, first_state = 5, 11 + 4, 17
    assert np.flatnonzero(planes[cell]).tolist() == [key, yellow, first_state]


@pytest.mark.parametrize(
    ("wrapper", "shape"),
    [
        (views.RGBImgObsWrapper, (42, 42, 4)),
        (views.RGBImgPartialObsWrapper, (42, 42, 4)),
        (views.SymbolicObsWrapper, (16 * 16 * 3 + 4,)),
        (views.DirectionObsWrapper, (7 * 7 * 3 + 4 + 1,)),
    ],
)
def test_other_views_become_frames_or_a_vector(wrapper, shape):
    with_key = seen_with(things.Key("yellow"), wrapper)
    assert with_key.shape == shape
    assert not np.array_equal(with_key, seen_with(things.Wall(), wrapper))


def test_the_full_view_shows_each_way_that_the_agent_can_face():
    config = Config.plain(env="MiniGrid-Empty-5x5-v0", inner_wrapper=views.FullyObsWrapper)
    env = make_env(config)
    env.reset(seed=0)
    assert len({env.step(LEFT)[0].tobytes() for _ in range(4)}) == 4


def test_every_state_of_a_users_object_looks_different():
    class Dial(things.Ball):
        state = 0

        def encode(self):
            return *super().encode()[:2], self.state

    dial = Dial()
    env = make_env("MiniGrid-Empty-16x16-v0")
    env.reset(seed=0)
    env.unwrapped.grid.set(3, 1, dial)
    seen = set()
    for state in range(256):
        dial.state = state
        seen.add(env.step(WAIT)[0].tobytes())
    assert len(seen) == 256


def test_an_object_that_a_user_adds_to_minigrids_table_gets_a_plane(monkeypatch):
    assert seen_with(None).shape == (7, 7, 20)
    monkeypatch.setitem(minigrid.core.constants.OBJECT_TO_IDX, "gem", 11)
    planes = seen_with(things.WorldObj("gem", "red"))
    assert planes.shape == (7, 7, 21) and planes[4, 3, 11] == 128


def test_a_tasks_own_time_limit_may_be_longer_than_ours(monkeypatch):
    monkeypatch.setattr(registered, "LONGEST_EPISODE", 7)
    env = make_env("MiniGrid-Empty-5x5-v0")
    env.reset(seed=0)
    assert [env.step(LEFT)[3] for _ in range(100)].index(True) == 99


def test_a_task_whose_pattern_is_missing_says_so():
    with pytest.raises(InputError, match="which the installed MiniGrid package lacks"):
        make_env("MiniGrid-WFC-MazeSimple-v0")


def test_it_trains_logs_the_share_solved_and_is_filmed():
    small = {"steps": 800, "threads": 1, "envs_per_thread": 4, "validate_every": 0}
    config = Config(env="MiniGrid-Empty-5x5-v0", curiosity="none", lstm=False, **small)
    run = train(config, quiet=True)
    solved = [episode["solved"] for episode in rows(run / "episodes.jsonl")]
    assert 0 < rows(run / "metrics.jsonl")[-1]["solved_rate"] == np.mean(solved)
    record(run, "grid.mp4", panel=False)
    with av.open("grid.mp4") as video:
        pictures = np.stack([frame.to_ndarray(format="gray") for frame in video.decode()])
    assert pictures[0].std() > 10 and np.ptp(pictures, axis=0).max() > 40


def test_without_the_extra_one_line_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    status, _, errors = cli("train", "--env", "MiniGrid-DoorKey-8x8-v0")
    assert status == 2 and errors.count("\n") == 1 and ".[minigrid]" in errors

import importlib.util

import av
import gymnasium as gym
import numpy as np
import pytest

from mario_a3c import Config, make_env, record, train
from mario_a3c.games.families import find_game
from mario_a3c.games.spaces import Spaces
from tests.conftest import rows

minigrid = pytest.importorskip("minigrid")

LEFT, RIGHT, FORWARD = range(3)
# One size of each task. Those of wave function collapse need more packages.
TASKS = {
    spec.entry_point: name
    for name, spec in gym.registry.items()
    if name.startswith("MiniGrid-") and "WFC" not in name
}


@pytest.mark.parametrize("task", TASKS.values())
def test_the_view_is_minigrids_own_one_hot_view(task):
    ours, theirs = make_env(task), minigrid.wrappers.OneHotPartialObsWrapper(gym.make(task))
    generator, has_ended = np.random.default_rng(0), True
    for step in range(150):
        if has_ended:
            seen, expected, has_ended = ours.reset(seed=step)[0], theirs.reset(seed=step)[0], False
        else:
            action = generator.choice([0, 1, 2, 2, 2, 3, 3, 4, 5, 6]) % ours.action_space.n
            (seen, *outcome, _), (expected, *their_outcome, _) = (
                ours.step(action),
                theirs.step(action),
            )
            assert outcome == their_outcome
            has_ended = any(outcome[1:])
        assert seen in ours.observation_space
        assert np.array_equal(seen, 128 * expected["image"].transpose(1, 0, 2))


def test_an_episode_says_whether_it_was_solved():
    game = find_game("MiniGrid-Empty-5x5-v0")
    assert game.spaces(Config.plain()) == Spaces((7, 7, 20), 7, planes=True)
    games, records = game.batch(Config.plain(), 1), []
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

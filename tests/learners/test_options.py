"""Option-critic and eigenoptions, and the four rooms that they are measured on."""

import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

import mario_a3c
from mario_a3c.games import four_rooms
from mario_a3c.games.four_rooms import CELLS, GOALS, distances_to, moved
from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.options.policy import OptionPolicy
from mario_a3c.maths import losses
from mario_a3c.maths.spectrum import Spectrum, cosine
from mario_a3c.playing.match import prepare
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.runtime import tf
from mario_a3c.settings.config import Config
from tests.conftest import newest, rows
from tests.toys import register, toy_config

ALGOS = ["option-critic", "eigenoption"]
# The number of the cell that each move leads to, [cells, moves].
FOLLOWING = np.array([[CELLS.index(moved(cell, move)) for move in range(4)] for cell in CELLS])


class Bandit(gym.Env):
    """An episode is one step, and one of three moves pays 1."""

    BEST = 2
    observation_space = gym.spaces.Box(-1, 1, (1,))
    action_space = gym.spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.np_random.uniform(-1, 1, 1).astype(np.float32), {}

    def step(self, action):
        return np.zeros(1, np.float32), float(action == self.BEST), True, False, {}


def test_four_rooms_is_a_gymnasium_environment_of_104_connected_cells():
    check_env(gym.make(four_rooms.ID, render_mode="rgb_array").unwrapped)
    assert len(CELLS) == len(distances_to(GOALS[0])) == 104


def test_gymnasium_alone_can_make_it():
    program = "import gymnasium; print(gymnasium.make('mario_a3c:FourRooms-v0').action_space)"
    assert "Discrete(4)" in subprocess.check_output([sys.executable, "-c", program], text=True)


def test_the_goal_pays_once_is_not_shown_and_moves_on_time():
    env = gym.make(four_rooms.ID, goal_episodes=2)
    goals = []
    pictures = set()
    for episode in range(6):
        picture, info = env.reset(seed=None if episode else 0, options={"cell": (1, 1)})
        pictures.add(picture.tobytes())
        goal = GOALS[episode // 2]
        cell = (1, 1)
        outcomes = []
        while cell != goal:
            move = min(range(4), key=lambda m: distances_to(goal)[moved(cell, m)])
            cell = moved(cell, move)
            outcomes.append(env.step(move)[1:3])
        assert outcomes == [(0, False)] * (info["shortest"] - 1) + [(1, True)]
        goals.append(info["goal_moves"])
    assert goals == [0, 0, 1, 1, 2, 2]
    assert len(pictures) == 1


def test_successor_features_of_a_random_walk_match_the_closed_form():
    gamma = 0.9
    size = len(CELLS)
    updates = 2000
    one_hot = np.eye(size, dtype=np.float32)
    generator = np.random.default_rng(0)
    exact = np.linalg.inv(np.eye(size) - gamma * one_hot[FOLLOWING].mean(1))
    table = tf.Variable(np.zeros_like(one_hot))

    @tf.function(autograph=False)
    def update(here, there, rate):
        with tf.GradientTape() as tape:
            errors = losses.successor_loss(here @ table, here, there @ table, gamma)
            loss = tf.reduce_mean(errors)
        table.assign_sub(rate * size * tape.gradient(loss, table))

    walkers = generator.integers(size, size=1000)
    for step in range(updates):
        following = FOLLOWING[walkers, generator.integers(4, size=len(walkers))]
        update(one_hot[walkers], one_hot[following], tf.constant(0.4 * (1 - step / updates) ** 3))
        walkers = following

    learned = table.numpy()
    assert np.linalg.norm(learned - exact) < 0.03 * np.linalg.norm(exact)
    # Four rooms have three slow directions after the first, and then a gap in the spectrum.
    found = Spectrum(np.zeros_like(learned), np.zeros((3, size))).merged(learned).directions
    angles = np.linalg.svd(found @ np.linalg.svd(exact).Vh[1:4].T, compute_uv=False)
    assert angles.min() > 0.99


@given(st.integers(0, 1000))
def test_directions_skip_the_first_and_keep_their_signs(seed):
    generator = np.random.default_rng(seed)
    spectrum = Spectrum.blank(2)
    scales = np.array([27, 9, 3, 1, 1, 1, 1, 1])
    for update in range(4):
        earlier = spectrum.directions
        spectrum = spectrum.merged(generator.normal(size=(200, 8)) * scales)
        assert np.abs(spectrum.directions).argmax(1).tolist() == [1, 2]
        if update > 0:
            assert ((earlier * spectrum.directions).sum(1) > 0.9).all()
    assert spectrum.merged(np.full((1, 8), np.nan)) is spectrum


def test_the_cosine_of_no_change_is_zero():
    changes = np.array([[3.0, 0], [-1, 1], [0, 0]])
    assert cosine(changes, np.eye(2)[:1])[:, 0] == pytest.approx([1, -(0.5**0.5), 0], abs=1e-5)


@pytest.mark.parametrize(("value", "ends_more"), [(0.5, True), (0.99, False)])
def test_an_option_learns_to_end_only_where_it_is_worse_by_the_margin(value, ends_more):
    ending = tf.Variable(0.5)
    with tf.GradientTape() as tape:
        loss = losses.termination_loss(ending, tf.constant(value), tf.constant(1.0), 0.05)
    assert (tape.gradient(loss, ending) < 0) == ends_more


@pytest.mark.parametrize(("algo", "choices"), [("option-critic", 3), ("eigenoption", 7)])
def test_a_running_option_goes_on_unless_it_ends_and_then_the_critic_chooses(algo, choices):
    config = Config(algo=algo, options=3, option_epsilon=0.21, lstm=False)
    policy = OptionPolicy(config, Spaces((2,), 4), seed=0, singles=choices - 3)
    seen = np.ones((2, 2), np.float32)
    # The first game is in option 2, which a new network ends half the time. The other is starting.
    previous = policy.distribution.as_previous(np.array([2 * 4, 0]))
    previous[1] = 0
    outputs = policy.decide(seen, previous, policy.blank_memory(2)).outputs
    running, fresh = np.exp(outputs).reshape(2, choices, 4).sum(2)
    assert sorted(fresh) == pytest.approx(
        [0.21 / choices] * (choices - 1) + [0.79 + 0.21 / choices]
    )
    assert running == pytest.approx(0.5 * np.eye(choices)[2] + 0.5 * fresh, abs=0.01)


@pytest.mark.parametrize("algo", ALGOS)
def test_the_options_themselves_learn_the_move_that_pays(algo):
    """An eigenoption agent's critic could solve a task with single moves, and hide bad options."""
    config = toy_config(register("Bandit", Bandit), algo=algo, options=2, lstm=False, steps=9600)
    policy = NetworkPlayer(newest(mario_a3c.train(config, quiet=True))).policy
    # The options may share the states out between them, so each state counts its best one.
    seen = policy.view(np.linspace(-1, 1, 20, dtype=np.float32)[:, None])
    previous = policy.distribution.no_previous(len(seen))[None]
    heads, _ = policy.heads(seen, tf.constant(previous), policy.blank_memory(len(seen)))
    chances = tf.nn.softmax(heads.moves[0]).numpy()  # [states, options, moves]
    assert chances[..., Bandit.BEST].max(1).mean() > 0.8
    assert heads.task_values.numpy().max(-1).mean() == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("algo", ALGOS)
def test_it_learns_the_way_resumes_and_reports(algo, cli, tmp_path):
    flags = ["--env", four_rooms.ID, "--algo", algo, "--threads", 1, "--validate-every", 0]
    flags += ["--envs-per-thread", 96, "--learning-rate", 3e-3]
    steps = 450_000 if algo == "eigenoption" else 160_000
    for seed in (0, 1):  # each must learn, with no second try
        run = tmp_path / f"seed-{seed}"
        assert cli("train", *flags, "--seed", seed, "--run-dir", run, "--steps", steps)[0] == 0
        assert mario_a3c.evaluate(run)["mean_return"] >= 0.85
    assert mario_a3c.evaluate("random", env=four_rooms.ID)["mean_return"] < 0.4

    assert cli("train", "--run-dir", run, "--steps", steps + 5000)[0] == 0
    assert newest(run).step >= steps + 5000
    assert "termination_rate" in rows(run / "metrics.jsonl")[-1]
    assert cli("report", run, "-o", "report.html")[0] == 0
    page = (tmp_path / "report.html").read_text()
    arrays = list(tmp_path.glob("*.npz"))
    assert "The options" in page
    assert ("The eigenvectors" in page) == bool(arrays) == (algo == "eigenoption")
    for path in arrays:
        with np.load(path) as saved:
            overlaps = saved["eigenvectors"] @ np.linalg.svd(saved["matrix"], False).Vh[1:5].T
        assert np.abs(overlaps) == pytest.approx(np.eye(4), abs=1e-3)


@pytest.mark.parametrize("algo", ALGOS)
def test_it_plays_mario_and_says_which_option_acts(algo, cli):
    assert cli("train", "--preset", "debug", "--algo", algo, "--run-dir", "run")[0] == 0
    steps = WatchedGame(prepare("run"), filmed=False).steps(None)
    notes = {next(steps).note for _ in range(20)}
    assert notes and notes <= {"single move", *(f"option {n}" for n in range(1, 5))}
    agent = mario_a3c.load_agent("run")
    assert agent.act(np.zeros(agent.config.frame_shape, np.uint8)) in range(7)

"""How any bonus becomes a reward, and how it is trained."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c import Curiosity, load_agent, train
from mario_a3c.curiosity.base import Transitions
from mario_a3c.curiosity.normalizer import normalized
from mario_a3c.curiosity.replay import Replay
from mario_a3c.games.families import find_game
from mario_a3c.maths.statistics import Moments
from mario_a3c.settings.groups.curiosity import BUILT_IN
from mario_a3c.training.parameter_server import ParameterServer
from mario_a3c.training.weights import first_checkpoint
from mario_a3c.training.worker import Job, build_worker
from tests.conftest import newest, rows
from tests.curiosity.bench import CONTINUOUS, FRAMES, TILES, VECTORS, Bench, noise
from tests.toys import Cue, Walk, register, toy_config


@pytest.mark.parametrize(
    ("kind", "spaces"),
    [
        *((kind, FRAMES) for kind in BUILT_IN),
        *((kind, CONTINUOUS) for kind in ("icm", "paper", "pixels")),
        ("icm", TILES),
    ],
)
def test_a_step_across_a_reset_is_neither_paid_nor_learned_from(kind, spaces):
    bench = Bench(kind, spaces, curiosity_learning_rate=0)
    observations = noise(spaces, 4, 2)
    ended = np.array([[False, False], [False, False], [True, False]])
    actions = np.ones((3, 2, 2), np.float32) if spaces.continuous else None
    rewards, metrics = bench.learn(observations, actions, ended)
    assert np.array_equal(rewards != 0, ~ended)
    assert metrics["intrinsic_reward"] == rewards.mean()

    views = np.float32(bench.reward.scorer.view(observations))
    other_views = views.copy()
    other_views[3, 0] = 0  # the first observation after the reset
    actions = np.full((3, 2, spaces.action_size), 0.5, np.float32)
    bench.curiosity.contrastive_weight = 0  # that loss has every frame as a candidate
    gradient, _ = bench.reward.trainer._gradient(Transitions.of(views, actions, ended))
    other_gradient, _ = bench.reward.trainer._gradient(Transitions.of(other_views, actions, ended))
    np.testing.assert_allclose(gradient, other_gradient, atol=1e-6)


def test_replay_gives_each_game_whole_from_one_of_the_latest_rollouts():
    games = np.arange(50)
    replay = Replay(3 * 4 * len(games), np.random.default_rng(0))
    for number in range(10):
        observations = np.tile(100 * number + games, (5, 1))
        drawn_observations, drawn_numbers = replay.mixed(observations, np.full((4, 50), number))
    assert set(drawn_numbers.ravel()) == {7, 8, 9}
    assert (drawn_observations == 100 * drawn_numbers[0] + games).all()


@given(st.integers(-60, 60), st.sampled_from([-1e6, -3, -1, 0, 1, 3, 1e6]))
def test_no_scale_or_offset_flattens_a_bonus(exponent, offset):
    pattern = np.random.default_rng(0).exponential(size=500)
    bonus = 10.0**exponent * (pattern + offset)
    paid = normalized(bonus, Moments().merged(Moments.of(bonus)))
    assert np.sqrt(np.mean(paid**2)) == pytest.approx(1)
    assert paid.std() > 0.44
    assert np.corrcoef(paid, pattern)[0, 1] == pytest.approx(1)
    assert np.sign(paid.mean()) == np.sign(bonus.mean())


def test_a_bonus_that_shrinks_a_thousandfold_soon_varies_again():
    class Shrinking(Curiosity):
        size = 1000

        def bonus(self, steps):
            return self.size * np.random.default_rng(0).random(steps.ended.shape)

    bench = Bench(Shrinking)
    observations = noise(VECTORS, 33, 32)
    bench.learn(observations)
    bench.curiosity.size = 1
    for _ in range(100):
        _, metrics = bench.learn(observations)
    assert metrics["bonus_variation"] > 0.4


@pytest.mark.parametrize("boredom", [0, 0.5])
def test_only_a_bored_agent_leaves_a_place_where_nothing_is_new(boredom):
    """After the cue the screen stays blank, and action 1 ends the episode."""
    unpaid = {"reward": "none", "curiosity": "episodic", "curiosity_weight": 1, "lstm": False}
    config = toy_config(register("Wait", Cue, delay=30), steps=4000, boredom=boredom, **unpaid)
    length = rows(train(config, quiet=True) / "metrics.jsonl")[-1]["mean_length"]
    assert (length < 2.3) == bool(boredom), length


@pytest.mark.parametrize("runs_on", [False, True])
def test_a_death_is_worth_the_next_start_only_to_a_bonus_that_runs_on(runs_on):
    class Constant(Curiosity):
        is_normalized = False
        runs_past_deaths = runs_on

        def bonus(self, steps):
            return np.ones(steps.ended.shape)

    class Keeper:
        def learn(self, rollout, client):
            rollouts.append(rollout)
            return {}

    env = register("Wait", Cue, delay=3)  # action 1 is a death
    config = toy_config(env, curiosity=Constant, reward="none", curiosity_weight=1, gamma=0.5)
    game = find_game(env)
    spaces = game.spaces(config)
    server = ParameterServer(first_checkpoint(config, spaces))
    worker = build_worker(Job(config, spaces), game.training_batch(config, 8), server)
    (learner,) = worker.learners
    rollouts = []
    for _ in range(2):  # nothing is learned, so the second goes on with the first's critic
        worker._replace(learners=[Keeper()]).train_on_rollout(6)

    first, second = rollouts
    deaths = first.ended
    next_starts = np.concatenate([first.values[1:], second.values[:1]])[deaths]
    assert deaths[-1].any() and next_starts.all()
    returns = learner.steps_of(first).returns[deaths]
    np.testing.assert_allclose(returns, 0.5 * next_starts * runs_on, atol=1e-6)


def test_a_resume_gets_its_normalisers_back_and_load_takes_only_the_same_bonus():
    env = register("Walk", Walk)

    def config(curiosity, steps):
        small = {"lstm": False, "conv_layers": "4x4x4", "optimizer": "muon"}
        return toy_config(env, curiosity=curiosity, steps=steps, **small)

    run = train(config("rnd", steps=96), quiet=True)
    before = newest(run)
    train(config("rnd", steps=144), run_dir=run, quiet=True)
    after = newest(run)
    for name in ("bonus", "surprise", "whitening"):
        assert after.statistics[name].weight == pytest.approx(1.5 * before.statistics[name].weight)

    first = load_agent(run / "ages/step-000000000000.safetensors").checkpoint
    for name, weights in after.part("curiosity").items():
        assert np.array_equal(weights, first.part("curiosity")[name]) == ("target" in name)

    same = first_checkpoint(config("rnd", steps=96), after.spaces, after)
    assert np.array_equal(same.tensors["curiosity/copy/bias"], after.tensors["curiosity/copy/bias"])
    other = first_checkpoint(config("e3b", steps=96), after.spaces, after)
    assert not other.tensors["curiosity/conv1/bias"].any()
    assert not other.bonus_moments.weight

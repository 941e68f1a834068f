"""Each 95% interval against known values, and against many samples of a known truth."""

import math

import numpy as np
import pytest

from mario_a3c.maths.intervals import mean_interval, rate_interval
from mario_a3c.playing.evaluation import summarize

TRIALS = 400
LEAST_COVERAGE = 0.925  # 95%, less 2.3 standard errors of so many trials


def coverage(intervals, truth):
    """Giving no interval claims nothing, so it is not a miss."""
    return np.mean([not ends or ends[0] <= truth <= ends[1] for ends in intervals])


def wins_of(wins, episodes):
    return [1] * wins + [0] * (episodes - wins)


@pytest.mark.parametrize(
    ("wins", "episodes", "expected"),
    [(95, 100, (0.8872, 0.9836)), (0, 3, (0, 0.7076)), (100, 100, (0.9638, 1)), (1, 1, (0.025, 1))],
)
def test_wins_get_the_interval_of_clopper_and_pearson(wins, episodes, expected):
    assert rate_interval(wins_of(wins, episodes)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("episodes", [1, 2, 3, 10, 100])
def test_every_rate_is_covered(episodes):
    intervals = [rate_interval(wins_of(wins, episodes)) for wins in range(episodes + 1)]
    for rate in np.linspace(0, 1, 201):
        chance = sum(
            math.comb(episodes, wins) * rate**wins * (1 - rate) ** (episodes - wins)
            for wins, (low, high) in enumerate(intervals)
            if low <= rate <= high
        )
        assert chance >= 0.95


def distances(generator, shape):
    """Nine in ten reach the flag, as a good agent's episodes do."""
    return np.where(generator.random(shape) < 0.9, 3161, generator.uniform(0, 3000, shape))


SCORES = {
    "normal": (lambda generator, shape: generator.normal(5, 2, shape), 5),
    "normal about 0": (lambda generator, shape: generator.normal(0, 1, shape), 0),
    "distances": (distances, 0.9 * 3161 + 0.1 * 1500),
    "rare arrivals": (lambda generator, shape: generator.random(shape) < 0.05, 0.05),
    "long tail": (lambda generator, shape: generator.exponential(1, shape), 1),
}


@pytest.mark.parametrize("kind", SCORES)
def test_a_mean_is_covered(kind):
    draw, truth = SCORES[kind]
    generator = np.random.default_rng(0)
    for episodes in (2, 3, 10, 30, 100):
        samples = draw(generator, (TRIALS, episodes))
        assert coverage(map(mean_interval, samples), truth) >= LEAST_COVERAGE, episodes


def test_a_means_interval_is_not_needlessly_wide():
    values = np.random.default_rng(0).normal(5, 2, 400)
    margin = 1.96 * values.std() / 20
    expected = (values.mean() - margin, values.mean() + margin)
    assert mean_interval(values) == pytest.approx(expected, abs=0.03)
    assert mean_interval([1, 3]) == pytest.approx((2 - 63.657, 2 + 63.657), abs=1e-2)  # t, 99%


def test_episodes_that_agree_do_not_make_a_mean_certain():
    assert mean_interval([7]) is None
    assert mean_interval([0, 0, 0]) is None
    assert mean_interval([1, 1, 1]) == pytest.approx(rate_interval([1, 1, 1]))


@pytest.mark.parametrize("stages", [2, 3, 16])
def test_a_score_over_stages_that_differ_is_covered(stages):
    generator = np.random.default_rng(0)

    def stage():
        wins = generator.random(10) < generator.beta(0.6, 0.2)  # most are easy, and some hopeless
        return [
            {"episode": number, "flag": won, "distance": 3000 if won else 1000}
            for number, won in enumerate(wins)
        ]

    scores = [summarize("", [stage() for _ in range(stages)]) for _ in range(TRIALS)]
    for key, truth in (("flag_rate_ci95", 0.75), ("mean_distance_ci95", 2500)):
        assert coverage([score[key] for score in scores], truth) >= LEAST_COVERAGE

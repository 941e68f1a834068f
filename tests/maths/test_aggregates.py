"""The benchmark's statistics against worked cases, and against many samples of a known truth."""

import numpy as np
import pytest

from mario_a3c.maths.aggregates import (
    interquartile_interval,
    interquartile_mean,
    probability_of_improvement,
)
from tests.maths.test_intervals import LEAST_COVERAGE, TRIALS, coverage

TASKS = 5
LEVELS = np.array([0.1, 0.3, 0.5, 0.8, 0.9])[:, np.newaxis]


def alike(generator, seeds):
    return generator.normal(0.5, 0.15, (TASKS, seeds))


def easy_and_hard(generator, seeds):
    return np.clip(generator.normal(LEVELS, 0.1, (TASKS, seeds)), 0, 1)


def skewed(generator, seeds):
    return generator.beta(3 * LEVELS, 3 * (1 - LEVELS), (TASKS, seeds))


def two_all_or_nothing(generator, seeds):
    """As in a maze, where a run finds the goal or never does."""
    scores = easy_and_hard(generator, seeds)
    scores[3:] = generator.random((2, seeds)) < 0.7
    return scores


def far_apart(generator, seeds):
    """One task alone decides the middle half, so three values are all that there is to go by."""
    scores = np.repeat([[0.0], [0.0], [0.5], [1.0], [1.0]], seeds, axis=1)
    scores[2] = generator.normal(0.5, 0.1, seeds)
    return scores


def coverage_of(draw):
    generator = np.random.default_rng(0)
    truth = interquartile_mean(draw(generator, 100_000))
    return coverage([interquartile_interval(draw(generator, 3)) for _ in range(TRIALS)], truth)


def test_the_interquartile_mean_leaves_out_a_quarter_at_each_end():
    assert interquartile_mean([[-50, 1, 2, 3], [4, 5, 0, 99]]) == pytest.approx(2.5)
    assert interquartile_mean([[9], [0], [1], [2], [6]]) == pytest.approx((0.75 + 2 + 4.5) / 2.5)


@pytest.mark.parametrize("draw", [alike, easy_and_hard, skewed])
def test_three_seeds_cover_the_true_score_if_scores_vary_smoothly(draw):
    assert coverage_of(draw) >= LEAST_COVERAGE


@pytest.mark.parametrize(("draw", "share"), [(two_all_or_nothing, 0.86), (far_apart, 0.74)])
def test_the_bad_cases_are_as_the_manual_says(draw, share):
    assert coverage_of(draw) == pytest.approx(share, abs=0.02)


def test_the_interval_is_of_the_seeds_and_not_of_the_tasks():
    low, high = interquartile_interval(LEVELS + np.array([-0.01, 0, 0.01]))
    assert low < interquartile_mean(LEVELS) < high <= low + 0.021


def test_too_few_seeds_or_no_spread_give_no_interval():
    assert interquartile_interval(LEVELS) is None
    assert interquartile_interval(LEVELS + np.array([0, 0.1])) is None
    assert interquartile_interval(LEVELS + np.zeros(3)) is None


def test_improvement_compares_each_pair_of_runs_within_a_task():
    ours = [[1, 3], [10, 10]]
    theirs = [[0, 2, 3], [20, 20, 10]]
    assert probability_of_improvement(ours, theirs) == pytest.approx((3.5 / 6 + 1 / 6) / 2)
    assert probability_of_improvement(theirs, ours) == pytest.approx(1 - (3.5 / 6 + 1 / 6) / 2)


def test_equal_methods_seldom_beat_each_other_by_more_than_the_manual_says():
    generator = np.random.default_rng(0)
    pairs = ((alike(generator, 3), alike(generator, 3)) for _ in range(2000))
    chances = np.array([probability_of_improvement(*pair) for pair in pairs])
    assert np.mean(np.abs(chances - 0.5) < 0.22) == pytest.approx(0.95, abs=0.015)

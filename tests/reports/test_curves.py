"""What a curve shows, from logs whose truth is known."""

from pathlib import Path

import numpy as np
import pytest

from mario_a3c import Config
from mario_a3c.games.episodes import episode_means
from mario_a3c.reports import charts, curves
from mario_a3c.reports.episode_means import with_unbiased_means
from mario_a3c.reports.history import Phase, Run
from mario_a3c.reports.runs import Variant

GAMES = 256
ROLLOUT = 32
TIME_LIMIT = 640
CONFIG = Config(threads=4, envs_per_thread=GAMES // 4)


def variant_of(*logs):
    runs = [Run(Path("run"), [Phase(0, CONFIG)], rows) for rows in logs]
    return Variant("mine", "run", CONFIG, None, runs)


def maze_logs(win_rate, steps_each, start=0):
    """Return the rows and episodes of a maze in which a win is quick, and a loss takes all day."""
    generator = np.random.default_rng(0)
    episodes = []
    for _ in range(GAMES):
        clock = 0
        while clock <= steps_each:
            solved = generator.random() < win_rate
            length = int(generator.integers(10, 100)) if solved else TIME_LIMIT
            clock += length
            step = start + GAMES * ROLLOUT * int(np.ceil(clock / ROLLOUT))
            episodes.append({"step": step, "length": length, "solved": solved})
    episodes.sort(key=lambda episode: episode["step"])
    rows = []
    for clock in range(ROLLOUT, steps_each + 1, ROLLOUT):
        ended = [each for each in episodes if each["step"] <= start + GAMES * clock]
        rows.append({"step": start + GAMES * clock, "entropy": 1, **episode_means(ended[-100:])})
    if start:
        rows[0]["resumed_at"] = start
    return rows, ended


def solved_rates(rows):
    return [row["solved_rate"] for row in rows if "solved_rate" in row]


@pytest.mark.parametrize("win_rate", [0.05, 0.5])
@pytest.mark.parametrize("steps_each", [704, 1504])
def test_a_curve_shows_the_true_rate_though_wins_end_first(win_rate, steps_each):
    rows, episodes = maze_logs(win_rate, steps_each)
    assert solved_rates(rows)[0] == 1
    shown = with_unbiased_means(rows, episodes, {0: CONFIG})
    assert solved_rates(shown) and solved_rates(shown) == pytest.approx(
        [win_rate] * len(solved_rates(shown)), abs=0.1
    )
    assert all("entropy" in row for row in shown)


@pytest.mark.parametrize("win_rate", [0.05, 0.5, 0.8])
def test_a_run_in_which_only_wins_have_had_time_to_end_has_no_rate(win_rate):
    rows, episodes = maze_logs(win_rate, 608)
    assert set(solved_rates(rows)) == {1}
    assert not solved_rates(with_unbiased_means(rows, episodes, {0: CONFIG}))


def test_a_resume_does_not_bring_the_early_wins_back():
    rows, episodes = maze_logs(0.3, 1024)
    later_rows, later_episodes = maze_logs(0.3, 1024, start=rows[-1]["step"])
    shown = with_unbiased_means(rows + later_rows, episodes + later_episodes, {0: CONFIG})
    assert solved_rates(shown[len(rows) :]) and max(solved_rates(shown)) < 0.4


def test_a_long_run_has_a_curve_to_its_end_even_without_its_episodes():
    rows, episodes = maze_logs(0.05, 2560)
    for logged in (episodes, []):
        shown = with_unbiased_means(rows, logged, {0: CONFIG})
        assert "solved_rate" in shown[-1] and max(solved_rates(shown)) < 0.25


def test_a_short_seed_does_not_cut_the_others_and_its_length_shows():
    logs = [[{"step": step, "loss": step * k} for step in (0, 10, 10 * k)] for k in (2, 3, 7)]
    variant = variant_of(*logs)
    curve = curves.curve(variant, "loss")
    assert list(curve.steps) == [0, 10, 20, 30, 70]
    assert list(curve.median) == [0, 30, 60, 150, 490]
    assert list(curve.low) == [0, 20, 40, 90, 490]
    assert list(curve.high) == [0, 70, 140, 210, 490]
    figure = charts.curve_grid(["loss"], charts.palette([variant]))
    assert figure.legends[0].get_texts()[0].get_text() == "mine; runs of 20, 30, 70 steps"
    assert figure.axes[0].get_xlim()[1] >= 70


def test_a_long_log_is_averaged_down_and_text_gets_no_curve():
    noisy = [{"step": step, "loss": step % 2, "note": "text"} for step in range(3000)]
    assert curves.curve(variant_of(noisy), "loss").median == pytest.approx(0.5)
    assert curves.curve(variant_of(noisy), "note") is None

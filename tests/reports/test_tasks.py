"""A report on several tasks has a chart for each, and one name and colour for each method."""

import json
from pathlib import Path

import pytest

from mario_a3c import Config, report
from mario_a3c.reports import charts
from mario_a3c.reports.history import Phase, Run
from mario_a3c.reports.labels import methods_of, task_of
from mario_a3c.reports.runs import by_task, read_variants
from mario_a3c.reports.tasks import methods_table
from mario_a3c.storage.config_file import write_config
from mario_a3c.storage.run_directory import RunDirectory
from tests.reports.test_report import Page
from tests.toys import Corridor, Cue, register


def logged_run(name, level, **settings):
    run = RunDirectory(Path("runs", name))
    run.checkpoints.mkdir(parents=True)
    write_config(run.config, Config(**settings))
    rows = ({"step": step, "mean_return": level * step, "entropy": 1} for step in (100, 200))
    run.metrics.write_text("\n".join(map(json.dumps, rows)))


@pytest.fixture
def games():
    return register("Corridor", Corridor), register("Cue", Cue)


def test_methods_are_set_against_tasks(games):
    for number, game in enumerate(games, 1):
        logged_run(f"{number}a", number, env=game)
        logged_run(f"{number}b", 3 * number, env=game, seed=1)
        logged_run(f"{number}c", 0, env=game, curiosity="none")
    page = Page(report("runs", "page.html").read_text())
    assert page.rows[:3] == [
        ["Method", *(f"{game}: mean return" for game in games)],
        ["icm", "400.00 (200.00 to 600.00)", "800.00 (400.00 to 1,200.00)"],
        ["no curiosity", "0.00", "0.00"],
    ]
    assert page.rows[3][0] == "random policy"
    texts = page.chart_texts()[0]
    assert [texts.count(text) for text in (*games, "icm", "no curiosity")] == [1] * 4
    assert f"More curves: {games[1]}" in page.text
    colours = charts.palette(read_variants(["runs"], lambda _: {}))
    assert {(variant.method, colour) for variant, colour in colours.items()} == {
        ("icm", charts.COLOURS[0]),
        ("no curiosity", charts.COLOURS[1]),
    }


def test_noise_alone_is_compared_in_one_chart(games):
    logged_run("clean", 1, env=games[1])
    logged_run("noisy", 1, env=games[1], noise=0.4)
    assert not by_task(read_variants(["runs"], lambda _: {}))
    logged_run("other", 1, env=games[1], curiosity="rnd")
    assert len(by_task(read_variants(["runs"], lambda _: {}))) == 2


def test_a_games_own_defaults_are_not_part_of_a_methods_name():
    runs = [
        Run(Path(), [Phase(0, Config(env=env, algo=algo, gamma=gamma))], [])
        for env in ("1-2", "CartPole-v1")
        for algo, gamma in (("a3c", 0.5), ("appo", 0.6))
    ]
    assert methods_of(runs) == ["a3c, gamma 0.5", "appo, gamma 0.6"] * 2
    noisy = Run(Path(), [Phase(0, Config(env="1-2", noise=0.4, noise_kind="video"))], [])
    assert task_of(noisy) == "World 1-2 under 40% video"


def test_many_tasks_go_in_several_tables():
    page = Page(methods_table({f"task {n}": {"mine": str(n)} for n in range(9)}))
    assert [len(row) for row in page.rows] == [8, 8, 3, 3]
    assert page.rows[-1] == ["mine", "7", "8"]


def test_compare_scores_each_method_on_each_task(games, cli):
    flags = "--preset debug --no-lstm --curiosity none --steps 40 --seeds 0 --episodes 3 -o out"
    other = register("Passage", Corridor)
    assert cli("compare", "--vary", f"env={games[0]},{other}", *flags.split())[0] == 0
    page = Page(Path("out/report.html").read_text())
    assert page.rows[0] == ["Method", f"{games[0]}: mean return", f"{other}: mean return"]
    assert [row[0] for row in page.rows[1:3]] == ["no curiosity", "random policy"]

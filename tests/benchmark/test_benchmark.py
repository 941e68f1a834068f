"""The whole command on tiny tasks, and its real tasks as far as their plans."""

import dataclasses
import json
import shutil
from pathlib import Path

import bonuses
import pytest

from mario_a3c import evaluate
from mario_a3c.benchmark import results, tasks
from mario_a3c.benchmark.page import write_report
from mario_a3c.benchmark.results import Result, Search, TaskResult
from mario_a3c.benchmark.running import BonusBenchmark, pick
from mario_a3c.benchmark.summary import summarize
from mario_a3c.benchmark.tasks import FULL, QUICK, Size, Task
from mario_a3c.cli.benchmark import bonus_names
from mario_a3c.curiosity.episodic import Episodic
from mario_a3c.reports import charts
from mario_a3c.settings.groups.curiosity import BUILT_IN
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.training.run import Training
from tests.conftest import files_in, newest
from tests.reports.test_report import Page
from tests.toys import Corridor, register

MINE = f"{__name__}:Mine"


class Mine(Episodic):
    pass


@pytest.fixture
def tiny(monkeypatch, tmp_path):
    """Make `--quick` two tiny tasks, with a search of three runs, and nothing shipped."""
    settings = {"env": register("Corridor", Corridor), "lstm": False, "curiosity_weight": 0.5}
    corridor = Task("corridor", "A corridor", settings, "mean_return", 1, 200, 4, "debug")
    settings = {"env": "SuperMarioBros-v0", "reward": "none", "lstm": False, "go_back": 0.5}
    game = Task("game", "The game", settings, "stages_found", 32, 60, 1, "debug")
    size = Size("quick", (0,), (corridor, game), corridor, corridor)
    monkeypatch.setattr(tasks, "QUICK", size)
    monkeypatch.setattr(tasks, "BOREDOMS", (0.3, 0.6))
    monkeypatch.setattr(tasks, "WEIGHT_FACTORS", (3.0,))
    monkeypatch.setitem(tasks.SHARED_SETTINGS, "threads", 1)
    monkeypatch.setattr(results, "SHIPPED", tmp_path / "shipped")
    return size


def test_a_users_bonus_is_searched_scored_and_resumed(tiny, cli, monkeypatch):
    command = ("benchmark", "--quick", "--curiosity", MINE, "-o", "out")
    status, output, errors = cli(*command, "--json")
    assert status == 0 and "No results ship for the quick benchmark" in errors
    summary = json.loads(output)
    assert (summary["score_interval"], summary["beats"], summary["missing"]) == (None, {}, [])
    corridor = summary["tasks"]["corridor"]
    game = summary["tasks"]["game"]
    assert summary["score"] == pytest.approx((corridor["score"] + game["score"]) / 2)
    assert (game["values"], game["random"], game["score"]) == ([1], 1, 0)

    (folder,) = Path("out/quick").iterdir()
    searched = [newest(run).config for run in sorted(folder.glob("boredom-search/*"))]
    assert [(config.boredom, config.seed) for config in searched] == [(0.3, 100), (0.6, 100)]
    (with_reward,) = folder.glob("corridor/*")
    (without,) = folder.glob("game/*")
    config = newest(with_reward).config
    assert (config.boredom, config.seed) == (summary["boredom"]["picked"], 0)
    assert config.curiosity_weight == 1.5
    assert newest(without).config.boredom == config.boredom and "weight" not in without.name
    assert RunDirectory(without).archive.exists()
    score = evaluate(with_reward, episodes=4, curiosity=MINE)
    assert corridor["values"] == [score["mean_return"]]
    page = Page(Path("out/report.html").read_text())
    assert ["Method", "Overall score", "A corridor", "The game"] in page.rows
    assert "No results ship" in page.text and "One seed gives no interval" in page.text

    # As if it had been stopped between a run's last step and its scoring, and then moved.
    (with_reward / "benchmark.json").unlink()
    checkpoints = files_in(without)
    assert json.loads(cli(*command, "--json")[1]) == summary
    assert files_in(without) == checkpoints
    shutil.move("out", "moved")

    monkeypatch.setitem(tasks._MODULE_OF_EXTRA, "doom", "a_module_that_is_not_installed")
    maze = dataclasses.replace(tiny.tasks[0], name="doom", title="A maze", extra="doom")
    monkeypatch.setattr(tasks, "QUICK", dataclasses.replace(tiny, tasks=(*tiny.tasks, maze)))
    status, output, errors = cli(*command[:-1], "moved", "--json")
    partial = json.loads(output)
    assert (status, partial["score"], partial["missing"]) == (0, None, ["doom"])
    assert partial["tasks"] == summary["tasks"] and "Training" not in errors
    assert "A maze is left out" in errors and ".[doom]" in errors
    assert "A maze is left out" in Page(Path("moved/report.html").read_text()).text


def test_what_the_script_ships_is_drawn_beside_a_run(tiny, cli, monkeypatch):
    monkeypatch.setattr(tasks, "QUICK", dataclasses.replace(tiny, tasks=tiny.tasks[:1]))
    monkeypatch.setattr(tasks, "BOREDOMS", (0.3,))
    bonuses.main(["--quick", "episodic", "-o", "out/runs"])
    shutil.move("out/runs/quick", "out/quick")
    status, output, _ = cli("benchmark", "--quick", "--curiosity", "episodic", "-o", "out")
    assert status == 0 and "It beats episodic (shipped) with a probability of 0.50" in output
    assert "No quick results ship for icm, " in output
    page = Page(Path("out/report.html").read_text())
    assert {"episodic", "episodic (shipped)", "A corridor"} <= set(page.chart_texts()[0])

    longer = dataclasses.replace(tiny.tasks[0], steps=999)
    assert results.shipped_results(dataclasses.replace(tiny, tasks=(longer,))) == []


def made_up(name, shares, **more):
    """Return a result whose seeds got these shares of the way from random play to solved."""
    by_task = {}
    for task in FULL.tasks:
        random = 0.2 * task.solved
        values = [random + 0.8 * task.solved * share for share in shares]
        curves = [[[0, random], [task.steps, value]] for value in values]
        by_task[task.name] = TaskResult(task.steps, random, task.solved, values, curves, "")
    search = Search(0.4, [[0.15, 0.1], [0.4, 0.7]])
    return Result(name, "full", [0, 1, 2], search, Search(1.0), by_task, [], **more)


def test_three_seeds_give_an_interval_and_chances_and_a_name_stays_text(tmp_path):
    mine = made_up("a:B(c='<script>$x$')", [0.4, 0.5, 0.6])
    shipped = made_up("rnd", [-0.1, 0.1, 0.45], machine={"processor": "a toaster"})
    assert Result.from_json(shipped.as_json()) == shipped
    summary = summarize(mine, [mine, shipped])
    low, high = summary["score_interval"]
    assert 0.39 < low < summary["score"] == pytest.approx(0.5) and 0.5 < high < 0.61
    assert summary["beats"] == {"rnd (shipped)": pytest.approx(8 / 9)}

    page = Page(write_report(tmp_path, FULL, [mine], [shipped])[0].read_text())
    assert "script" not in page.tags and "a toaster" in page.text
    assert page.rows[1][0] == mine.curiosity and page.rows[1][2:] == ["0.50 (0.40 to 0.60)"] * 5
    assert ["rnd (shipped)", "0.89"] in page.rows
    assert [
        "rnd (shipped)",
        "0.4",
        "0.15 gave 0.10; 0.4 gave 0.70",
        "1x",
        "not searched",
    ] in page.rows
    assert {task.title for task in FULL.tasks} <= set(page.chart_texts()[0])
    assert charts.COLOURS[2].encode() not in page.files("svg+xml")[0]  # one colour for each


def test_the_search_keeps_its_first_value_unless_another_is_clearly_better():
    assert pick([[0.15, 0.5], [0, 0.52], [0.4, 0.1]]) == 0.15
    assert pick([[0.15, 0.5], [0, 0.6], [0.4, 0.7]]) == 0.4


class _StartedError(Exception):
    pass


@pytest.mark.parametrize(
    ("bonus", "size", "first_run"),
    [("rnd", FULL, "boredom-search, boredom=0.15"), ("paper", QUICK, "weight-search, curiosity")],
)
def test_the_real_tasks_can_be_trained(bonus, size, first_run, tmp_path, monkeypatch):
    def start(*_, **__):
        raise _StartedError

    monkeypatch.setattr(Training, "run", start)
    said = []
    with pytest.raises(_StartedError):
        BonusBenchmark(bonus, size, tmp_path, said.append).run()
    assert said[0].startswith(f"{bonus}, {first_run}")
    assert len(size.tasks) == 5 and tasks.SEARCH_SEED not in size.seeds


def test_every_built_in_bonus_ships_both_results_of_todays_tasks():
    in_use = [result for size in (FULL, QUICK) for result in results.shipped_results(size)]
    assert len(in_use) == len(list(results.SHIPPED.glob("*.json"))) == 2 * len(BUILT_IN)


def test_names_are_parted_at_commas_outside_their_arguments():
    assert bonus_names("ICM, a:B(x=(1, 2),y=3),rnd") == ["icm", "a:B(x=(1, 2), y=3)", "rnd"]


@pytest.mark.parametrize(
    ("names", "complaint"),
    [
        ("icm,none", "nothing to learn from"),
        ("icm,icm", "differ from each other"),
        ("icn", "icm"),
        ("icm,", "curiosity must be"),
        ("nowhere:Idea", "cannot import 'nowhere'"),
    ],
)
def test_a_bonus_that_cannot_run_is_refused_with_nothing_written(names, complaint, cli, tmp_path):
    status, _, errors = cli("benchmark", "--curiosity", names, "-o", "out")
    assert status == 2 and complaint in errors and not list(tmp_path.iterdir())

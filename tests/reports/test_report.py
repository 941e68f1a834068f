import base64
import csv
import dataclasses
import io
import json
import shutil
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image

from mario_a3c import evaluate, report
from mario_a3c.games import drawings as drawn_stages
from mario_a3c.games.families import find_game
from mario_a3c.mario.pictures.panorama import MarioMap
from mario_a3c.mario.stages.levels import parse_level
from mario_a3c.playing.match import prepare
from mario_a3c.reports import charts, curves, scorecard, trails
from mario_a3c.storage.agent_file import write_checkpoint
from mario_a3c.storage.config_file import write_config
from mario_a3c.storage.library import find_checkpoint
from mario_a3c.storage.run_directory import RunDirectory
from tests.conftest import ROOT

ODD_NAME = "<script>alert(1)<&> é"
ODD_METRIC = "=my $\\odd$ <metric>"


class Page(HTMLParser):
    """A report's page, taken apart."""

    def __init__(self, html):
        super().__init__()
        self.tags = set()
        self.text = ""
        self.sources = []  # all that a browser would fetch or link to
        self.rows = []  # of all the tables
        self._in_cell = False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]
        if tag == "small":  # a part of its cell
            return
        self._in_cell = tag in ("td", "th")
        if tag == "tr":
            self.rows.append([])
        elif self._in_cell:
            self.rows[-1].append("")

    def handle_endtag(self, tag):
        self._in_cell = False

    def handle_data(self, data):
        self.text += data
        if self._in_cell:
            self.rows[-1][-1] += data

    def files(self, kind):
        start = f"data:image/{kind};base64,"
        return [base64.b64decode(s[len(start) :]) for s in self.sources if s.startswith(start)]

    def chart_texts(self):
        return [list(ElementTree.fromstring(svg).itertext()) for svg in self.files("svg+xml")]


def logged(step, **more):
    played = {"mean_distance": step, "flag_rate": 0, "coverage": step / 10, "mean_length": 1}
    return {"step": step, "seconds": step / 100, **played, **more}


@pytest.fixture(scope="module")
def runs(debug_run, tmp_path_factory):
    """Two seeds with curiosity, logged as older releases did, and one without."""
    folder = tmp_path_factory.mktemp("runs")
    agent = RunDirectory(debug_run).best_or_newest()
    inverse = {"inverse_loss": 1.5, "inverse_baseline_loss": 2, "forward_loss": 0.1}
    inverse |= {"inverse_accuracy": 0.55, "inverse_baseline_accuracy": 0.55, ODD_METRIC: 7}
    for name, changes, metrics in (
        ("a-plain", {"curiosity": "none"}, {}),
        (ODD_NAME, {"seed": 1}, inverse),
        ("curious", {}, inverse),
    ):
        run = RunDirectory(folder / name)
        config = dataclasses.replace(agent.config, **changes)
        run.checkpoints.mkdir(parents=True)
        write_config(run.config, config)
        lineage = (dataclasses.replace(agent.lineage[-1], curiosity=config.curiosity),)
        best = dataclasses.replace(agent.without_optimizer(), config=config, lineage=lineage)
        write_checkpoint(run.best, best)
        lines = (json.dumps(logged(step, **metrics)) for step in (100, 200, 300))
        run.metrics.write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="module")
def page(runs):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trails, "EPISODES", 2)
        return Page(report(runs, runs / "page.html", csv=runs / "curves.csv").read_text())


def test_the_page_opens_on_what_curiosity_changed(page):
    texts = page.chart_texts()[0]
    assert {"What did curiosity change?", "Distance", curves.PLAY["coverage"]} <= set(texts)
    for label in ("with curiosity (icm)", "without curiosity", "random policy"):
        assert texts.count(label) == 2  # as a curve, and as paths
    assert sum("of 2 episodes" in text for text in texts) == 3
    pixels = np.array(Image.open(io.BytesIO(page.files("png")[0])).convert("RGB"))
    assert pixels.shape[1] == 1920 and pixels.shape[0] == pytest.approx(1080, abs=20)
    for colour in charts.COLOURS[:2]:
        assert (pixels[600:] == list(bytes.fromhex(colour[1:]))).all(-1).any()


def test_the_page_is_offline_and_names_stay_text(page):
    assert all(source.startswith("data:") for source in page.sources)
    assert f"{ODD_NAME}, seed 1" in page.text and "script" not in page.tags
    assert len(page.files("png")) == 5  # the figure, two sets of curves, and two maps


def test_a_table_has_one_row_for_the_random_policy(page):
    assert [row[0] for row in page.rows].count("random policy") == 1
    assert scorecard.merged_alike({"a": ["1"], "b": ["2"], "c": ["1"]}) == [
        ("as for a; c", ["1"]),
        ("as for b", ["2"]),
    ]


def test_it_charts_what_the_inverse_model_adds_and_a_users_metric(page):
    _, of_curiosity, others = page.chart_texts()
    titles = [curves.TITLES[n] for n in ("inverse_gain", "inverse_accuracy_gain", "forward_loss")]
    assert set(titles) <= set(of_curiosity) and "without curiosity" not in of_curiosity
    assert ODD_METRIC in others


def test_the_csv_has_every_line_of_every_log(page, runs):
    with (runs / "curves.csv").open(newline="", encoding="utf-8") as file:
        table = list(csv.DictReader(file))
    assert [(row["seed"], row["step"], row["coverage"]) for row in table] == [
        (seed, f"{n}00", f"{n}0") for seed in "100" for n in (1, 2, 3)
    ]
    curious = table[0]
    plain = table[-1]
    assert (curious["inverse_gain"], curious["inverse_accuracy_gain"]) == ("0.5", "0")
    assert curious[f"'{ODD_METRIC}"] == "7" and plain["inverse_gain"] == ""
    assert plain["variant"] == "without curiosity"


def test_an_interval_with_no_width_is_left_out():
    assert scorecard.with_interval("flag_rate", 0, (0, 0.001)) == "0%"
    assert scorecard.with_interval("flag_rate", 0, (0, 0.04)) == "0% (0% to 4%)"


def test_the_panorama_is_the_whole_stage_without_its_enemies():
    level = parse_level("1-1")
    picture = MarioMap(level).picture
    sky = picture[0, 0]
    ground = picture[-4]
    assert np.flatnonzero((ground == sky).all(1))[0] == 69 * 16  # the first pit is 69 blocks in
    where_the_first_enemy_walks = picture[162:175, 330:368]
    assert (where_the_first_enemy_walks == (228, 92, 16)).all(-1).mean() < 0.02
    assert MarioMap(level).goal_x == 198 * 16 + 8 < picture.shape[1] < 3400
    assert (picture[100, MarioMap(level).goal_x] != sky).any()


@pytest.mark.parametrize(("stage", "blocks"), [("1-2", 172), ("2-2", 192), ("4-4", 174)])
def test_an_area_with_no_flagpole_ends_at_its_exit_even_in_a_maze(stage, blocks):
    stage_map = MarioMap(parse_level(stage))
    assert stage_map.picture.shape[1] // 16 == blocks
    assert not stage_map.goal_x


def test_the_paths_are_those_of_an_evaluation():
    survey = trails.survey(prepare("random", env="1-3"))
    score = evaluate("random", env="1-3", episodes=trails.EPISODES)
    assert np.mean([trail.distance for trail in survey.trails]) == score["mean_distance"]
    for trail in survey.trails:
        assert trail.points[:, 0].max() - 8 == pytest.approx(trail.distance, abs=8)
        assert trail.ending == trails.DIED and trail.points[-1, 1] > len(survey.picture)  # a fall


def test_a_clear_ends_at_the_flagpole(monkeypatch):
    monkeypatch.setattr(trails, "EPISODES", 3)
    survey = trails.survey(prepare("1-1"))
    ends = [trail.points[-1, 0] for trail in survey.trails if trail.ending == trails.CLEARED]
    assert ends and ends == pytest.approx([MarioMap(parse_level("1-1")).goal_x] * len(ends), abs=12)


def test_the_random_policy_has_a_report(cli, tmp_path):
    assert cli("report", "random", "-o", "page.html")[0] == 0
    page = Page((tmp_path / "page.html").read_text())
    assert [row[0] for row in page.rows] == ["Player", "random policy"]
    assert "sticky frames of 0.25" in page.text and len(page.files("png")) == 2


def test_an_agent_and_a_folder_of_runs_are_reported(cli, tmp_path):
    for name in ("runs/a", "runs/b"):
        shutil.copytree(ROOT / "tests/fixtures/release-0.1/continuous", tmp_path / name)
    shutil.copy(tmp_path / "runs/a/checkpoints/best.safetensors", "gift.safetensors")
    assert cli("report", "runs", "runs/a", "gift.safetensors", "-o", "page.html")[0] == 0
    text = Page((tmp_path / "page.html").read_text()).text
    assert all(words in text for words in ("runs/b", "this agent", "not recorded"))
    assert text.count("runs/a, seed") == 1
    assert cli("report", "runs", "-o", "figure.PNG")[0] == 0
    assert Image.open("figure.PNG").width == 1920


class Unchanged(gym.Wrapper):
    pass


def test_a_run_with_a_part_of_the_users_plays_only_once_that_is_named(cli, tmp_path):
    agent = find_checkpoint(ROOT / "tests/fixtures/release-0.1/continuous")
    config = dataclasses.replace(agent.config, wrapper=Unchanged)
    write_checkpoint(tmp_path / "mine.safetensors", dataclasses.replace(agent, config=config))
    for flags in ((), ("--wrapper", f"{__name__}:Unchanged")):
        status, _, errors = cli("report", "mine.safetensors", "-o", "page.html", *flags)
        is_scored = "this agent" in (tmp_path / "page.html").read_text()
        assert (status, is_scored, "--wrapper" in errors) == (0, bool(flags), not flags)


def test_a_drawn_stage_is_drawn_after_its_file_is_gone(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(trails, "EPISODES", 2)
    agent = find_checkpoint(ROOT / "tests/fixtures/release-0.1/feed-forward")
    stage = Path(shutil.copy(ROOT / "examples/stages/gauntlet.txt", tmp_path))
    config = dataclasses.replace(agent.config, env=find_game(str(stage)).id)
    write_checkpoint(tmp_path / "mine.safetensors", dataclasses.replace(agent, config=config))
    stage.unlink()
    monkeypatch.setattr(drawn_stages, "_known", {})  # as in a new process
    texts = list(ElementTree.parse(report("mine.safetensors", "a.svg")).getroot().itertext())
    assert "gauntlet" in texts and sum("of 2 episodes" in text for text in texts) == 2


def test_an_agent_is_scored_and_drawn_on_the_stage_that_was_asked_for(cli, monkeypatch):
    monkeypatch.setattr(trails, "EPISODES", 2)
    shutil.copy(ROOT / "examples/stages/gauntlet.txt", "mine.txt")
    assert cli("report", "1-1", "--env", "mine.txt", "-o", "page.html")[0] == 0
    page = Page(Path("page.html").read_text())
    assert "On mine@" in page.text and "mine: cleared in" in page.text
    assert "mine" in page.chart_texts()[0]
    assert "World 1-1" not in page.text + "".join(page.chart_texts()[0])


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("random", "-o or --csv"),
        ("random -o a.pdf", ".png"),
        ("random --csv a.xls", ".csv"),
        ("random -o a.html --csv a.csv", "only a run has curves"),
        ("BipedalWalker-v3 -o a.png", "nothing to draw"),
        ("1-1 --env missing.txt -o a.png", "missing.txt"),
        ("1-1 --env CartPole-v1 -o a.html", "cannot play CartPole-v1"),
        ("1-1 --env 1-2 --env 1-3 -o a.png", "one --env"),
    ],
)
def test_what_cannot_be_written_is_refused(command, complaint, cli, tmp_path):
    status, _, errors = cli("report", *command.split())
    assert status == 2 and complaint in errors and not list(tmp_path.iterdir())

import shutil
from pathlib import Path

import pytest

from mario_a3c import Config, record, report, train
from mario_a3c.games.families import find_game
from mario_a3c.playing.match import prepare
from mario_a3c.storage.archive_file import read_archive
from mario_a3c.storage.route_file import read_route
from tests.conftest import ROOT, newest, rows

TINY = {"threads": 1, "envs_per_thread": 8, "hidden_size": 8, "conv_layers": "4x6x6"}
TINY |= {"curiosity": "episodic"}
MAZE = ROOT / "tests/fixtures/mazes/7-4.route"


@pytest.fixture(scope="module")
def explored(tmp_path_factory):
    config = Config(preset="explorer", steps=4096, **TINY)
    return train(config, run_dir=tmp_path_factory.mktemp("explorer") / "run", quiet=True)


@pytest.fixture
def run(explored):
    return Path(shutil.copytree(explored, "run"))


def test_a_resume_gets_the_archive_back(run, cli):
    before = read_archive(run / "archive.safetensors")
    row = rows(run / "metrics.jsonl")[-1]
    assert row["archive_size"] == len(before.places) > 10 and row["stages_found"] == 1
    status, output, _ = cli("train", "--run-dir", run, "--steps", 4352)
    after = read_archive(run / "archive.safetensors")
    assert status == 0 and f"stages 1  places {len(after.places)}" in output
    assert "Found 1-1" not in output
    assert (after.visits[: len(before.visits)] >= before.visits).all()


def test_a_damaged_archive_stops_a_resume_and_is_left_as_it_is(run, cli):
    (run / "archive.safetensors").write_bytes(b"cut short")
    status, _, errors = cli("train", "--run-dir", run, "--steps", 5000)
    assert status == 2 and "archive.safetensors is damaged" in errors
    assert (run / "archive.safetensors").read_bytes() == b"cut short"


def test_a_shown_route_is_trained_from_and_named_in_the_lineage(run, cli):
    shutil.copy(MAZE, "mine.route")
    status, output, _ = cli("train", "--run-dir", run, "--steps", 12288, "--show", "mine.route")
    assert status == 0 and "Found 7-4" in output
    states = find_game("SuperMarioBros-v0").saved_states(Config())
    places = read_archive(run / "archive.safetensors").places
    assert max(states.progress(states.unpack(place.state)) for place in places) > (2500,)
    assert newest(run).caption.endswith("with the route mine.route")
    assert {episode["stage"] for episode in rows(run / "episodes.jsonl")} <= {"1-1"}
    Path("mine.route").unlink()
    assert cli("train", "--run-dir", run, "--steps", 12544)[0] == 0


def test_the_journey_is_saved_and_filmed_and_says_what_it_is(run, cli):
    assert cli("record", run, "--journey", "-o", "way.route")[0] == 0
    assert read_route(Path("way.route")).is_journey
    states = find_game("SuperMarioBros-v0").saved_states(Config())
    places = read_archive(run / "archive.safetensors").places
    furthest = max(states.unpack(place.state).referee.distance for place in places)
    (filmed,) = record(run, "way.png", journey=True)
    assert filmed["distance"] >= furthest > 250 and Path("way.png").stat().st_size > 5000
    assert "pieced together from many tries" in prepare("way.route").player.caption


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--env CartPole-v1 --go-back 0.5", "whose states cannot be saved"),
        ("--retry-share 0.5", "no effect while go_back is off"),
        (f"--show {MAZE}", "needs go_back"),
        (f"--go-back 0.5 --show {MAZE}", "a route through 7-4, which is not in 1-1"),
        ("--preset explorer --show absent.route", "cannot read absent.route"),
    ],
)
def test_what_cannot_go_back_is_refused_before_a_run_is_made(flags, cause, cli):
    status, _, errors = cli("train", *flags.split())
    assert status == 2 and cause in errors and not Path("runs").exists()


def test_the_report_shows_when_each_stage_was_found(run):
    page = report(run, "report.html").read_text()
    assert "Stages found" in page and "<td>1-1 <small>256</small>" in page

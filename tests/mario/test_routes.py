import json

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mario_a3c.wrappers.actions import ACTION_SETS

import mario_a3c
from mario_a3c.errors import InputError
from mario_a3c.games.batch import Batch, Outcome
from mario_a3c.games.routes import Route
from mario_a3c.mario.coaching.curriculum import Curriculum
from mario_a3c.mario.search import explorer
from mario_a3c.mario.search.replay import wins
from mario_a3c.mario.stages.levels import STAGES, Level, parse_levels
from mario_a3c.settings.config import Config
from mario_a3c.storage.route_file import read_route, write_route
from tests.conftest import ROOT, needs_nes_py

FIXTURE = ROOT / "tests/fixtures/format-1.route"
CASTLE = Level(False, 1, 4)


def test_explore_solves_a_maze_and_the_route_is_recorded_as_a_route(cli, tmp_path):
    status, output, _ = cli("explore", "--env", "4-4", "--json")
    found = json.loads(output)["stages"]["4-4"]
    assert status == 0 and found["cleared"]
    assert wins(read_route(tmp_path / found["route"]))
    status, _, error = cli("eval", found["route"])
    assert status == 2 and "not an agent" in error


def test_a_search_that_runs_out_of_time_says_so_and_writes_nothing(cli, tmp_path):
    status, output, error = cli("explore", "--env", "8-4", "--minutes", 0.001, "--json")
    assert status == 1 and "no route for 8-4" in error
    assert not json.loads(output)["stages"]["8-4"]["cleared"]
    assert not list(tmp_path.rglob("*.route"))


def test_explore_keeps_the_better_of_two_routes(cli, tmp_path):
    (tmp_path / "flat.txt").write_text("--M-------------------F\n" + "X" * 23)
    [level] = parse_levels("flat.txt")
    path = tmp_path / "routes/flat.route"
    names = ACTION_SETS["paper"]

    def explore_after(*presses):
        actions = b"".join(bytes([names.index(name)]) * frames for name, frames in presses)
        played = Route(level.id, "paper", 1, actions)
        write_route(path, played)
        status, output, _ = cli("explore", "--env", "flat.txt", "--json")
        assert status == 0
        is_kept = read_route(path) == played
        assert json.loads(output)["stages"]["flat"]["saved"] != is_kept
        return is_kept

    assert not explore_after(("right", 5))  # which does not clear it
    found = read_route(path)
    same_presses = [(ACTION_SETS[found.action_set][action], 4) for action in found.actions]
    assert not explore_after(("noop", 100), *same_presses)
    assert explore_after(*same_presses)

    (tmp_path / "flat.txt").write_text("--M------F\n" + "X" * 10)
    status, _, error = cli("explore", "--env", "flat.txt")
    assert status == 2 and "was played through flat@" in error
    write_route(path, Route(level.id, "complex", 4, bytes(1)))  # as a search leaves it
    assert cli("explore", "--env", "flat.txt")[0] == 0
    assert read_route(path).env != level.id


def test_the_number_of_cores_does_not_change_the_route(monkeypatch):
    found = set()
    for cores in (1, 3):
        monkeypatch.setattr(explorer, "usable_cores", lambda cores=cores: cores)
        search = explorer.Explorer(CASTLE, "simple", 4, [0])
        found.add(search.search(search.for_rounds(1000)))
    assert len(found) == 1 and None not in found


def test_the_first_route_format_still_plays_to_the_axe(tmp_path):
    [episode] = mario_a3c.record(FIXTURE, "route.mp4", panel=False, speed=8)
    assert episode["flag"] and episode["stage"] == "1-4"
    with av.open(tmp_path / "route.mp4") as video:
        assert video.streams.video[0].frames > 4 / 8 * episode["length"]


@needs_nes_py
def test_a_route_wins_on_nes_py_and_half_of_it_does_not():
    route = read_route(FIXTURE)
    assert wins(route, "nes-py")
    assert not wins(route._replace(actions=route.actions[:40]), "nes-py")


@given(st.sampled_from(STAGES), st.lists(st.integers(0, 11), min_size=1), st.integers(0, 600))
def test_a_route_file_holds_the_whole_route(tmp_path_factory, level, actions, wait):
    path = tmp_path_factory.getbasetemp() / "any.route"
    write_route(path, route := Route(level.id, "complex", 4, bytes(actions), (wait,)))
    assert read_route(path) == route


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "upgrade"),
        ({"format": "other"}, "not a mario-a3c route"),
        ({"env": "CartPole-v1"}, "one stage"),
        ({"env": 7}, "damaged"),
        ({"presses": [["right", 10**12]]}, "length"),
        ({"presses": [["start", 1]]}, "damaged"),
        ({"presses": []}, "at least one"),
        ({"waits": []}, "at least one"),
        ({"waits": [-1]}, "from 0 to 600"),
    ],
)
def test_a_bad_route_is_refused(tmp_path, change, cause):
    (tmp_path / "bad.route").write_text(json.dumps(json.loads(FIXTURE.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        read_route(tmp_path / "bad.route")


@pytest.mark.parametrize(("reward", "share"), [("game", 0.1), ("none", 0.5)])
def test_a_mastered_stage_is_played_less_unless_that_would_tell_of_the_flag(reward, share):
    class OneStepStages(Batch):
        def __init__(self):
            self.observations = np.zeros(1)
            self.starts = []

        def reset(self, slot, seed=None, options=None):
            self.starts.append(options["level"].name)

        def step(self, actions, slots):
            return Outcome(np.zeros(1), np.ones(1, bool), np.zeros(1, bool))

        def episode(self, slot):
            return {"flag": self.starts[-1] == "1-1"}

        info = episode

    curriculum = Curriculum(stages := OneStepStages(), Config(reward=reward), STAGES[:2])
    for episode in range(1500):
        curriculum.reset(0, seed=None if episode else 0)
        curriculum.step(np.zeros(1), np.array([0]))
    assert stages.starts[500:].count("1-1") / 1000 == pytest.approx(share, abs=0.05)

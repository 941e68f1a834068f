import json

import av
import numpy as np
import pytest
from conftest import ROOT, needs_nes_py, rows
from hypothesis import given
from hypothesis import strategies as st

import mario_a3c
from mario_a3c.config import Config
from mario_a3c.errors import InputError
from mario_a3c.games.batch import Batch
from mario_a3c.games.families import find_game
from mario_a3c.games.mario.curriculum import Curriculum
from mario_a3c.games.mario.search import explorer
from mario_a3c.games.mario.search.replay import Replay, replay, states_along
from mario_a3c.games.mario.search.rescue import rescue
from mario_a3c.games.mario.search.routes import Route
from mario_a3c.games.mario.search.sturdy import play_route, sturdy_route
from mario_a3c.games.mario.search.views import contradicts, start_alike
from mario_a3c.games.mario.stages import STAGES, Level, parse_level
from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.examples import Examples
from mario_a3c.storage.route_file import read_route, write_route
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.training.route_finding import find_routes

FIXTURE = ROOT / "tests/fixtures/format-1.route"
CASTLE = Level(False, 1, 4)


def test_explore_solves_a_maze_and_the_route_is_recorded_as_a_route(cli, tmp_path):
    status, output, _ = cli("explore", "--env", "4-4", "--json")
    found = json.loads(output)["stages"]["4-4"]
    assert status == 0 and found["cleared"]
    assert play_route(read_route(tmp_path / found["route"]), 0)[0]
    status, _, error = cli("eval", found["route"])
    assert status == 2 and "not an agent" in error


def test_a_search_that_runs_out_of_time_says_so_and_writes_nothing(cli, tmp_path):
    status, output, error = cli("explore", "--env", "8-4", "--minutes", 0.001, "--json")
    assert status == 1 and "no route for 8-4" in error
    assert not json.loads(output)["stages"]["8-4"]["cleared"]
    assert not list(tmp_path.rglob("*.route"))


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
    assert play_route(route, route.waits[0], "nes-py")[0]
    assert not play_route(route._replace(actions=route.actions[:40]), route.waits[0], "nes-py")[0]


def test_a_rescue_wins_a_start_that_the_route_loses():
    route = read_route(FIXTURE)
    lost = min(set(range(31)) - set(route.waits))
    rescued = rescue(Config(actions="complex", noops=lost), [route], 0)
    assert not play_route(route, lost)[0] and play_route(rescued, lost)[0]
    assert rescued.waits == (lost,)
    assert rescue(Config(actions="complex", noops=lost), [route, rescued], 0) is None


@given(st.sampled_from(STAGES), st.lists(st.integers(0, 11), min_size=1), st.integers(0, 600))
def test_a_route_file_holds_the_whole_route(tmp_path_factory, level, actions, wait):
    path = tmp_path_factory.getbasetemp() / "any.route"
    write_route(path, route := Route(level, "complex", 4, bytes(actions), (wait,)))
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


def test_a_guide_leads_the_search_to_the_axe_in_a_few_rounds():
    route = read_route(FIXTURE)

    def search(guided):
        searcher = explorer.Explorer(*route[:3], [0], route.waits[:1], route.actions[:-60])
        if guided:
            searcher.take_as_guide(route)
        return searcher.search(searcher.for_rounds(2))

    assert play_route(search(guided=True), route.waits[0])[0] and not search(guided=False)


def test_a_route_contradicts_another_only_by_acting_otherwise_on_the_same_view():
    config, route = Config(actions="complex"), read_route(FIXTURE)
    route = route._replace(waits=route.waits[:1])
    changed = route._replace(actions=route.actions[:20] + bytes([(route.actions[20] + 1) % 12]))
    assert contradicts(config, changed, route.waits[0], [route])
    assert not contradicts(config, route, route.waits[0], [route])


def test_stages_that_open_on_the_same_picture_get_routes_that_agree(tmp_path):
    config = Config(env="1-4,6-4", actions="complex", noops=0, routes=1, route_starts=1)
    run, twin = RunDirectory(tmp_path), parse_level("6-4")
    run.routes.mkdir()
    first = read_route(FIXTURE)._replace(waits=(0,))
    first = first._replace(actions=bytes(1) + first.actions)  # no search would begin by idling
    write_route(run.routes / "1-4-0.route", first)
    assert contradicts(config, sturdy_route(config, twin, 0), 0, [first])
    _, found = find_routes(config, run, say=print)
    assert play_route(found, 0)[0] and not contradicts(config, found, 0, [first])
    assert not start_alike(config, CASTLE, parse_level("1-1"))


def test_examples_are_what_the_agent_sees_along_the_route():
    config, route = Config(env="1-4", actions="complex"), read_route(FIXTURE)
    route, wait = route._replace(actions=route.actions[:12]), route.waits[-1]
    examples, env = Examples(Spaces(config.frame_shape, 12), 24), mario_a3c.make_env(config)
    for _ in range(2):
        examples.add(replay(config, route, wait))
    seen = [env.reset(options={"wait": wait})[0], *(env.step(a)[0] for a in route.actions[:-1])]
    steps = np.arange(24)
    assert np.array_equal(examples.observations(steps), seen + seen)
    assert examples.actions(steps).tolist() == 2 * list(route.actions)
    assert np.flatnonzero(examples.are_first(steps)).tolist() == [0, 12]


def test_the_worst_known_step_gets_half_of_the_draws_and_no_step_is_left_out():
    examples = Examples(Spaces((42, 42, 4), 12), 200)
    examples.add(Replay(np.zeros((100, 42, 42), np.uint8), np.zeros(100, np.uint8)))
    examples.note_losses(np.arange(100), np.where(np.arange(100) == 7, np.nan, 0))
    drawn = examples.draw((5000,), np.random.default_rng(0))
    assert (drawn == 7).mean() == pytest.approx(0.5, abs=0.03) and set(drawn) == set(range(100))
    examples.note_losses(np.array([7, 8]), np.array([0, 0.9]))  # 7 is right, but only once
    drawn = examples.draw((5000,), np.random.default_rng(0))
    assert (drawn == 7).mean() == pytest.approx(0.25, abs=0.03)


def test_too_much_to_imitate_is_refused_before_the_search(cli, tmp_path):
    status, _, error = cli("train", "--preset", "all-stages", "--frame-size", 128)
    assert status == 2 and "frame_size" in error and not list(tmp_path.rglob("*.route"))


def test_one_command_takes_a_stage_from_nothing_to_the_axe(cli, tmp_path):
    flags = ["--preset", "stage", "--env", "1-4", "--threads", 1, "--steps", 512, "--noops", 3]
    status, _, warnings = cli("train", *flags, "--run-dir", "run")
    assert status == 0 and "entropy" not in warnings
    assert rows(tmp_path / "run/metrics.jsonl")[-1]["imitation_loss"] < 0.05
    assert mario_a3c.evaluate("run", episodes=10, noops=3)["flag_rate"] >= 0.5
    assert mario_a3c.evaluate("random", env="1-4", episodes=10)["flag_rate"] == 0


@pytest.mark.parametrize("start", ["route_starts", "rewind_starts"])
def test_an_episode_with_a_head_start_begins_inside_the_stage_and_is_not_logged(start):
    config = Config(env="1-4", actions="complex", routes=int(start == "route_starts"), **{start: 1})
    game, outcomes = find_game(config.env), []
    game.head_starts = states_along(config, [read_route(FIXTURE)])
    games = game.training_batch(config, 1)
    for episode in range(4):
        games.reset(0, seed=None if episode else 0)
        first = games.info(0)["x"]
        while not np.any(games.step(np.array([3]), np.array([0]))[1:]):  # runs into the lava
            pass
        outcomes.append((first, games.episode(0) is not None))
    assert max(outcomes)[0] > 45 and not any(logged for _, logged in outcomes[1:])
    assert outcomes[0][1] == (start == "rewind_starts")  # there is no failure to go back to yet


@pytest.mark.parametrize(("reward", "share"), [("game", 0.1), ("none", 0.5)])
def test_a_mastered_stage_is_played_less_unless_that_would_tell_of_the_flag(reward, share):
    class OneStepStages(Batch):
        observations, starts = np.zeros(1), []

        def reset(self, slot, seed=None, options=None):
            self.starts.append(options["level"].name)

        def step(self, actions, slots):
            return np.zeros(1), np.ones(1, bool), np.zeros(1, bool)

        def episode(self, slot):
            return {"flag": self.starts[-1] == "1-1"}

        info = episode

    curriculum = Curriculum(stages := OneStepStages(), Config(reward=reward), STAGES[:2], {})
    for episode in range(1500):
        curriculum.reset(0, seed=None if episode else 0)
        curriculum.step(np.zeros(1), np.array([0]))
    assert stages.starts[500:].count("1-1") / 1000 == pytest.approx(share, abs=0.05)


def test_a_policy_with_memory_imitates_too(cli, tmp_path):
    (tmp_path / "run/routes").mkdir(parents=True)
    write_route(tmp_path / "run/routes/1-4-0.route", read_route(FIXTURE)._replace(waits=(0,)))
    flags = "--preset stage --env 1-4 --lstm --hidden-size 32 --routes 1 --threads 1 --steps 256"
    assert cli("train", *flags.split(), "--run-dir", "run")[0] == 0
    agent, env = (
        mario_a3c.load_agent("run"),
        mario_a3c.make_env(Config(env="1-4", actions="complex")),
    )
    observation, agreed = env.reset(options={"wait": 0})[0], []
    for action in read_route(FIXTURE).actions[:40]:
        agreed.append(agent.act(observation, greedy=True) == action)
        observation = env.step(action)[0]
    assert np.mean(agreed) > 0.8


def test_several_stages_are_trained_scored_and_reported_apart(cli, tmp_path):
    assert cli("train", "--preset", "debug", "--env", "2-1,1-4", "--run-dir", "run")[0] == 0
    assert {row["stage"] for row in rows(tmp_path / "run/episodes.jsonl")} == {"1-4", "2-1"}
    assert "stages/2-1/mean_distance" in rows(tmp_path / "run/metrics.jsonl")[-1]
    together = mario_a3c.evaluate("run", episodes=2)
    assert together["stages"]["1-4"] == mario_a3c.evaluate("run", env="1-4", episodes=2)
    assert together["episodes"] == 4
    assert cli("report", "run", "-o", "report.html")[0] == 0
    assert "2-1" in (tmp_path / "report.html").read_text()

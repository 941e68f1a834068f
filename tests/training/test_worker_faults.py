"""Faults from inside the environment: errors, hangs and numbers that are not finite."""

import itertools
import threading
import time

import numpy as np
import pytest

from mario_a3c import machine, train
from mario_a3c.storage.config_file import write_config
from mario_a3c.training import clock, supervisor, validator, worker_pool
from mario_a3c.training.alarms import Alarms
from mario_a3c.training.local_client import DismissedError, LocalClient
from mario_a3c.training.parameter_server import ParameterServer
from mario_a3c.training.weights import first_checkpoint
from tests.conftest import newest, rows
from tests.toys import TOY_SPACES, Cue, cue_image, register, toy_config


@pytest.fixture
def train_toy(cli, tmp_path):
    """Return the status, the errors and the last row of metrics, after checking the weights."""

    def run(env, **settings):
        write_config(tmp_path / "toy.toml", toy_config(env, **{"lstm": False} | settings))
        status, _, errors = cli("train", "--config", "toy.toml", "--run-dir", "run")
        assert all(np.isfinite(array).all() for array in newest(tmp_path / "run").tensors.values())
        return status, errors, ([{}, *rows(tmp_path / "run/metrics.jsonl")])[-1]

    return run


@pytest.fixture
def hang():
    released = threading.Event()
    yield released.wait
    released.set()


def fail():
    raise OSError("the game crashed")


def striking(fault, when, thread="worker"):
    calls = itertools.count(1)

    def on_step():
        if threading.current_thread().name.startswith(thread) and when(next(calls)):
            fault()

    return register("Faulty", Cue, on_step=on_step)


@pytest.mark.parametrize("kind", ["failed: OSError: the game crashed", "hung for"])
def test_a_worker_is_reported_and_replaced(kind, train_toy, hang):
    env = striking(hang if "hung" in kind else fail, lambda call: call == 100)
    status, errors, last = train_toy(env, steps=480, hang_seconds=2)
    assert status == 0 and f"warning: worker 0 {kind}" in errors
    assert last["step"] == 480 and last["replaced_workers"] == 1


def test_compiling_is_not_hanging(train_toy):
    env = striking(machine.compiling()(lambda: time.sleep(3)), lambda call: call == 100)
    status, errors, last = train_toy(env, steps=480, hang_seconds=2, lstm=False)
    assert status == 0 and "hung" not in errors and last["replaced_workers"] == 0


@pytest.mark.parametrize("kind", ["failed", "hung"])
def test_a_worker_that_keeps_failing_stops_the_run_after_a_save(
    kind, train_toy, hang, tmp_path, monkeypatch
):
    monkeypatch.setattr(
        worker_pool, "_MOST_REPLACEMENTS", 1 if kind == "hung" else 3
    )  # hangs are slow
    env = striking(hang if kind == "hung" else fail, lambda call: call % 100 == 0)
    status, errors, _ = train_toy(env, hang_seconds=2)
    shifts = 2 if kind == "hung" else 4
    assert status == 1 and errors.count(f"worker 0 {kind}") == shifts
    assert "training has stopped" in errors.splitlines()[-1]
    assert newest(tmp_path / "run").step == shifts * 96


@pytest.mark.parametrize("kind", ["failed", "hung"])
def test_a_broken_validation_is_reported_and_training_goes_on(kind, train_toy, hang, monkeypatch):
    monkeypatch.setattr(validator, "_START_SECONDS", 2)
    env = striking(hang if kind == "hung" else fail, lambda call: call == 1, "validator")
    status, errors, last = train_toy(env, steps=96, validate_every=10**6, hang_seconds=2)
    assert status == 0 and f"the validation of step 96 {kind}" in errors and last["step"] == 96


class Glitchy(Cue):
    def __init__(self, what, when):
        super().__init__()
        self.what = what
        self.when = when

    def step(self, action):
        observation, reward, *rest = super().step(action)
        if self.when():
            observation = observation * np.nan if self.what == "observation" else observation
            reward = {"reward": np.inf, "gradient": 1e38}.get(self.what, reward)
        return observation, reward, *rest


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("what", ["reward", "observation", "gradient"])
def test_a_number_that_is_not_finite_is_counted_and_kept_out(what, train_toy):
    calls = itertools.count()
    env = register("Glitchy", Glitchy, what=what, when=lambda: next(calls) == 100)
    status, errors, last = train_toy(env, steps=480)
    assert status == 0 and last["rejected_updates"] == 1 and "not finite" in errors


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("what", ["reward", "observation", "gradient"])
def test_numbers_that_stay_broken_stop_the_run_with_a_diagnosis(what, train_toy):
    status, errors, _ = train_toy(register("Glitchy", Glitchy, what=what, when=lambda: True))
    assert status == 1 and f"{what} was not finite in 20 updates" in errors.splitlines()[-1]
    assert "replacing" not in errors


def test_a_stale_gradient_is_dropped_and_counted_and_a_replaced_worker_turned_away():
    config = toy_config(register("Cue", Cue), max_staleness=2)
    model = ParameterServer(first_checkpoint(config, TOY_SPACES))
    slow = LocalClient(config, model)
    quick = LocalClient(config, model)
    for lead, is_applied in ((2, True), (3, False)):
        slow.count(0)
        gradient = np.ones_like(slow.pull("policy"))
        for _ in range(lead):
            quick.pull("policy")
            quick.push("policy", gradient)
        before = slow.pull("policy").numpy()  # newer weights do not make its rollout younger
        slow.push("policy", gradient)
        assert np.array_equal(model.pull("policy"), before) != is_applied
        assert slow.take_metrics() == {"staleness": lead}
    assert model.dropped["stale_updates"] == 1
    quick.is_dismissed = True
    with pytest.raises(DismissedError):
        quick.push("policy", gradient)


def test_sleep_does_not_count_as_time(monkeypatch):
    times = iter([100, 101, 5000, 5002])
    awake = clock.AwakeClock(longest_gap=10)
    with monkeypatch.context() as patch:
        patch.setattr(clock, "time", type("time", (), {"monotonic": times.__next__}))
        assert [awake.read() for _ in range(4)] == [0, 1, 11, 13]


def test_training_warns_once_when_entropy_collapses_and_the_bonus_goes_flat(capsys, monkeypatch):
    monkeypatch.setattr(supervisor, "_SECONDS_BETWEEN_REPORTS", 0.2)
    said = []

    def goes_on(_):
        said.append(capsys.readouterr().err)
        return not all(word in "".join(said[:-5]) for word in ("collapsed", "varying"))

    settings = {"curiosity": "episodic", "entropy_weight": 0, "lstm": False, "minutes": 2}
    train(toy_config(register("Still", Still), **settings), quiet=True, callback=goes_on)
    errors = "".join(said)
    assert errors.count("entropy has collapsed") == 1
    assert errors.count("bonus has stopped varying") == 1


class Still(Cue):
    """One picture, and one action that always pays."""

    def reset(self, *, seed=None, options=None):
        return cue_image(0), {}

    def step(self, action):
        return cue_image(0), float(action), False, False, {}


def test_a_passing_dip_raises_no_alarm():
    alarms = Alarms(curiosity_weight=0.01)
    well = {"entropy": 1.0, "bonus_variation": 0.5, "rejected_updates": 0}
    ill = well | {"entropy": 0.01, "bonus_variation": 1e-5}
    said = [len(alarms.warnings(row)) for row in (well, ill, ill, well, ill, ill, ill, ill)]
    assert said == [0, 0, 0, 0, 0, 0, 2, 0]

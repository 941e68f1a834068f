import copy
import dataclasses
import gc
import pickle
import threading
from collections import Counter

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from threadpoolctl import threadpool_info, threadpool_limits

from mario_a3c import Config, load_agent, make_env, train
from mario_a3c.curiosity.icm import ICM
from mario_a3c.storage.config_file import read_settings
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.training.validator import scores_compare
from tests.conftest import ROOT, files_in, newest, rows
from tests.toys import Cue, Walk, register, toy_config


def score(run, episodes=200):
    """Play through the public API, from the files on disk."""
    agent = load_agent(run)
    total = 0.0
    env = make_env(agent.config)
    for seed in range(episodes):
        (observation, _) = env.reset(seed=seed)
        ended = False
        agent.reset(seed)
        while not ended:
            observation, reward, ended, _, _ = env.step(agent.act(observation))
            total += reward
    return total / episodes


def same_tensors(first, second):
    return first.keys() == second.keys() and all(np.array_equal(first[k], second[k]) for k in first)


@pytest.mark.parametrize("algo", ["a3c", "appo"])
def test_a_toy_task_is_learned_by_two_threads_and_still_solved_after_a_reload(algo):
    config = toy_config(register("Cue", Cue), steps=5000, threads=2, algo=algo, lstm=algo == "a3c")
    if algo == "appo":  # at a constant rate, its many updates keep unsettling a solved task
        config = dataclasses.replace(config, learning_rate=1e-3, schedule="polynomial")
    assert score(train(config, quiet=True)) > 0.95


def test_a_memory_task_is_solved_only_with_the_lstm():
    config = toy_config(register("Recall", Cue, delay=2), steps=20_000)
    assert score(train(config, quiet=True)) > 0.9
    assert score(train(dataclasses.replace(config, lstm=False, steps=8000), quiet=True)) < 0.65


def test_the_inverse_model_beats_the_blind_guess():
    env = register("Walk", Walk)
    # The blind guess is a minibatch's commonest action, which flatters it in a small one.
    settings = {"envs_per_thread": 32, "rollout": 16, "steps": 30_000, "learning_rate": 0}
    settings["curiosity_learning_rate"] = 1e-3  # for so short a run
    config = toy_config(env, reward="none", curiosity="icm", lstm=False, **settings)
    last = rows(train(config, quiet=True) / "metrics.jsonl")[-1]
    assert last["inverse_baseline_accuracy"] < 0.35 and last["inverse_accuracy"] > 0.7
    assert last["inverse_loss"] < last["inverse_baseline_loss"] / 2


def test_a_slow_worker_does_not_hold_the_others():
    steps = Counter()
    others_finished = threading.Event()

    def on_step():
        name = threading.current_thread().name
        steps[name] += 1
        if name == "worker-0":
            assert others_finished.wait(60)
        elif steps[name] >= 480:
            others_finished.set()

    run = train(
        toy_config(register("Slow", Cue, on_step=on_step), steps=480, threads=2, lstm=False),
        quiet=True,
    )
    by_worker = Counter(episode["worker"] for episode in rows(run / "episodes.jsonl"))
    assert by_worker[1] >= 480 and by_worker[0] <= 48


def test_one_thread_with_a_seed_repeats_exactly(debug_run):
    config = load_agent(debug_run).config
    again, other = (train(dataclasses.replace(config, seed=seed), quiet=True) for seed in (0, 1))
    assert same_tensors(newest(again).tensors, newest(debug_run).tensors)
    assert rows(again / "episodes.jsonl") == rows(debug_run / "episodes.jsonl") != []
    assert not same_tensors(newest(other).tensors, newest(debug_run).tensors)
    assert [again.name, other.name] == ["001-1-1", "002-1-1"]


def test_a_run_directory_holds_what_the_docs_say(debug_run):
    assert Config(**read_settings(debug_run / "config.toml")) == load_agent(debug_run).config
    last = rows(debug_run / "metrics.jsonl")[-1]
    assert last["step"] == last["validation_step"] == 400 and last["steps_per_second"] > 0
    episode = rows(debug_run / "episodes.jsonl")[0]
    assert episode.keys() >= {"step", "worker", "return", "length", "distance", "flag"}
    tags = EventAccumulator(str(debug_run / "tensorboard")).Reload().Tags()["scalars"]
    assert set(tags) >= {
        "charts/SPS",
        "charts/episodic_return",
        "losses/policy_loss",
        "icm/forward_loss",
        "mario/distance",
        "validation/flag_rate",
        "worker_0/losses/entropy",
    }


def test_resuming_restores_the_optimiser_the_normaliser_and_the_clock(run_copy, cli):
    before = newest(run_copy)
    frozen = ("--learning-rate", 0, "--curiosity-learning-rate", 0)
    status, output, _ = cli("train", "--run-dir", run_copy, "--steps", 420, *frozen)
    after = newest(run_copy)
    assert status == 0 and "Resuming from step 400" in output
    assert after.step == 420 and after.seconds > before.seconds and after.config.hidden_size == 32
    assert after.bonus_moments.weight > before.bonus_moments.weight > 300
    for part, updates in (("policy", 1), ("curiosity", ICM.updates)):
        assert same_tensors(after.part(part), before.part(part))
        slots = after.part(f"optimizer/{part}")
        old_slots = before.part(f"optimizer/{part}")
        assert slots["iterations"] == 21 * updates == old_slots["iterations"] + updates
        assert (slots["velocity"] >= 0.99**updates * old_slots["velocity"] - 1e-30).all()


def test_a_run_that_lost_its_config_file_resumes_with_its_checkpoints_settings(run_copy, cli):
    (run_copy / "config.toml").unlink()
    assert cli("train", "--run-dir", run_copy)[0] == 0 and newest(run_copy).step == 400


def test_a_finished_run_is_left_as_it_is(run_copy, cli):
    before = files_in(run_copy)
    status, output, _ = cli("train", "--run-dir", run_copy)
    assert status == 0 and "is finished" in output and files_in(run_copy) == before


def test_a_run_that_lost_its_checkpoints_is_not_started_over(run_copy, cli):
    for path in (run_copy / "checkpoints").iterdir():
        path.unlink()
    before = files_in(run_copy)
    status, _, errors = cli("train", "--run-dir", run_copy)
    assert status == 2 and "no checkpoint" in errors and files_in(run_copy) == before


def test_load_starts_a_new_run_from_the_weights(debug_run, cli, tmp_path):
    flags = ("--preset", "debug", "--env", "1-2", "--steps", 20, "--learning-rate", 0)
    flags += ("--curiosity", "none", "--validate-every", 0)
    assert cli("train", "--load", debug_run, "--run-dir", "new", *flags)[0] == 0
    loaded = newest(tmp_path / "new")
    assert loaded.step == 20 and loaded.config.env == "SuperMarioBros-1-2-v0"
    assert same_tensors(loaded.part("policy"), newest(debug_run).part("policy"))


def test_the_best_checkpoint_is_kept_beside_the_newest_few():
    config = toy_config(
        register("Cue", Cue),
        steps=24_000,  # which even a fast machine takes many of the supervisor's naps over
        schedule="polynomial",
        validate_every=2000,
        checkpoint_seconds=0.1,
        keep_checkpoints=2,
        lstm=False,
    )
    run = train(config, quiet=True)
    assert len(list((run / "checkpoints").iterdir())) == 3
    assert RunDirectory(run).best_score() == [1.0]
    assert len(rows(run / "metrics.jsonl")) >= 10  # enough for a curve
    for row in rows(run / "metrics.jsonl"):
        assert row["learning_rate"] == pytest.approx(3e-3 * (1 - row["step"] / 24_000), abs=1e-4)


def test_a_worse_validation_does_not_replace_the_best():
    run = train(
        toy_config(register("Cue", Cue), steps=2000, validate_every=10**6, lstm=False), quiet=True
    )
    best = RunDirectory(run).best.read_bytes()
    env = register("Cue", Cue, prize=-1.0)
    train(toy_config(env, steps=2100, validate_every=10**6, lstm=False), run_dir=run, quiet=True)
    assert rows(run / "metrics.jsonl")[-1]["validation_mean_return"] < 0
    assert RunDirectory(run).best.read_bytes() == best


def test_minutes_end_a_run():
    run = train(toy_config(register("Cue", Cue), minutes=0.03, lstm=False), quiet=True)
    assert newest(run).seconds >= 1.8 and newest(run).config.steps == 0


def test_validation_keeps_the_runs_sticky_actions():
    """With every action after the first a repeat, the cue can only be named by luck."""
    config = toy_config(register("Recall", Cue, delay=1), steps=6000, validate_every=10**6)
    run = train(config, quiet=True)
    assert rows(run / "metrics.jsonl")[-1]["validation_mean_return"] > 0.85
    train(dataclasses.replace(config, steps=6100, sticky=1), run_dir=run, quiet=True)
    assert rows(run / "metrics.jsonl")[-1]["validation_mean_return"] < 0.7


@pytest.mark.parametrize(
    ("change", "is_kept"),
    [
        ({"gamma": 0.5, "noops": 3}, True),
        ({"sticky_frames": 0.9}, False),
        ({"episode_steps": 5}, False),
        ({"validate_episodes": 1}, False),
        ({"validate_every": 0}, False),
    ],
)
def test_a_best_is_set_aside_when_a_resume_cannot_beat_it_fairly(change, is_kept, debug_run):
    earlier = load_agent(debug_run).config
    assert scores_compare(earlier, dataclasses.replace(earlier, **change)) == is_kept


def test_a_resume_keeps_a_stale_best_and_a_persons_notes_under_other_names(run_copy, cli):
    run = RunDirectory(run_copy)
    best = run.best.read_bytes()
    notes = f"# my best so far\n{run.config.read_text()}"
    run.config.write_text(notes)
    status, _, errors = cli("train", "--run-dir", run_copy, "--steps", 420, "--validate-every", 0)
    assert status == 0 and "best-before-1" in errors and load_agent(run_copy).checkpoint.step == 420
    assert run.best.with_stem("best-before-1").read_bytes() == best
    assert run.config.with_stem("config-before-1").read_text() == notes


def test_breakout_trains_with_an_lstm_is_validated_and_resumes():
    tiny = {"preset": "debug", "env": "ALE/Breakout-v5", "lstm": True, "curiosity": "none"}
    tiny |= {"conv_layers": "8x6x6", "envs_per_thread": 2, "validate_episodes": 1}
    run = train(Config(**tiny, steps=200, validate_every=100), quiet=True)
    before = newest(run)
    train(Config(steps=240), run_dir=run, quiet=True)
    after = newest(run)
    logged = rows(run / "metrics.jsonl")
    assert {200, 240} <= {row.get("validation_step") for row in logged}
    assert all(row["replaced_workers"] == row["rejected_updates"] == 0 for row in logged)
    assert not same_tensors(after.part("policy"), before.part("policy"))
    agent = load_agent(run)
    frames = np.random.default_rng(0).integers(256, size=(1, *after.spaces.shape), dtype=np.uint8)
    policy = agent._player.policy
    first = policy.decide(frames, np.ones((1, 5), np.float32), policy.blank_memory(1))
    second = policy.decide(frames, np.ones((1, 5), np.float32), first.memory)
    assert not np.allclose(first.values, second.values)  # so it remembers


def test_an_agent_that_has_acted_is_copied_with_its_memory_and_its_draws():
    agent = load_agent(ROOT / "tests/fixtures/release-0.1/lstm")
    frames = np.random.default_rng(0).integers(256, size=(24, 14, 14, 4), dtype=np.uint8)
    agent.reset(seed=1)
    for frame in frames[:4]:
        agent.act(frame)
    twins = copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))
    actions = [agent.act(frame) for frame in frames[4:]]
    for twin in twins:
        assert [twin.act(frame) for frame in frames[4:]] == actions
        assert np.array_equal(twin._player._memory, agent._player._memory)


def test_training_again_and_again_keeps_no_graph():
    def graphs_after_a_run():
        train(toy_config(register("Cue", Cue), steps=48, lstm=False), quiet=True)
        gc.unfreeze()
        gc.collect()
        return sum(type(thing).__name__ == "FuncGraph" for thing in gc.get_objects())

    assert graphs_after_a_run() >= graphs_after_a_run()


def test_numpy_keeps_to_one_thread_only_while_it_trains():
    def blas_threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    during = []
    with threadpool_limits(2, user_api="blas"):
        before = blas_threads()
        config = toy_config(register("Cue", Cue), steps=200)
        train(config, quiet=True, callback=lambda _: during.append(blas_threads()))
        assert during[0] <= {1} and blas_threads() == before

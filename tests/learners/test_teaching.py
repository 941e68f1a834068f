import dataclasses
import shutil

import gymnasium as gym
import numpy as np
import pytest

from mario_a3c import Config, evaluate, train
from mario_a3c.games.batch import EnvBatch
from mario_a3c.games.families import find_game
from mario_a3c.mario.batch.games import MarioBatch
from mario_a3c.mario.views.tiles.view import TilesBeside
from tests.conftest import newest, rows
from tests.toys import Cue, register, toy_config


def test_a_student_with_memory_learns_what_only_its_teacher_was_paid_for(tmp_path):
    paid = register("Cue", Cue)
    train(toy_config(paid, steps=1500, lstm=False), run_dir="wise", quiet=True)
    unpaid = toy_config(register("Unpaid", Cue, prize=0.0), steps=1500, teacher="wise")
    student = train(unpaid, quiet=True)
    assert evaluate(student, env=paid, episodes=100)["mean_return"] > 0.85
    assert newest(student).caption.endswith("with the agent wise")
    shutil.rmtree(tmp_path / "wise")  # the run has its own copy
    train(dataclasses.replace(unpaid, steps=1600), run_dir=student, quiet=True)
    assert rows(student / "metrics.jsonl")[-1]["teacher_loss"] < 0.2


@pytest.mark.parametrize(("wrapper", "kind"), [("", MarioBatch), (gym.Wrapper, EnvBatch)])
def test_a_teacher_is_shown_the_tiles_that_it_would_see_itself(wrapper, kind):
    game = find_game("1-1,2-4")
    slots = np.arange(2)
    students = game.batch(Config.plain(wrapper=wrapper), 2)
    assert isinstance(students, kind)
    beside = TilesBeside(students)
    own = game.batch(Config.plain(observation="tiles"), 2)
    for slot in slots:
        beside.reset(slot, 1 + int(slot))
        own.reset(slot, 1 + int(slot))
    for actions in np.random.default_rng(0).integers(1, 5, (15, 2)):
        assert np.array_equal(beside.tiles, own.observations) and beside.tiles.any()
        beside.step(actions, slots)
        own.step(actions, slots)

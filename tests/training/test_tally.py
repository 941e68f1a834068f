import pytest

from mario_a3c.games.coverage import Coverage
from mario_a3c.games.families import find_game
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.training.tally import Tally
from mario_a3c.training.worker import Report


def test_a_row_that_follows_another_at_once_has_the_true_speed(tmp_path):
    tally = Tally(0, 0.0, find_game("CartPole-v1"), tmp_path / "places.jsonl")
    speeds = []
    for step, seconds in [(20_000, 2.0), (34_000, 4.0), (35_000, 4.04), (44_000, 6.04)]:
        tally.add([Report(0, step, {}, [])])
        row, _, _ = tally.close_interval(seconds)
        speeds.append(row["steps_per_second"])
    assert speeds == pytest.approx([10_000, 7_000, 15_000 / 2.04, 4_500])


@pytest.mark.parametrize(
    ("env", "stages"), [("SuperMarioBros-v0", {"4-4", "5-1"}), ("SuperMarioBros2-v0", {"4-4"})]
)
def test_a_world_that_the_game_does_not_have_is_no_stage(tmp_path, env, stages):
    game = find_game(env)
    run = RunDirectory(tmp_path)
    tally = Tally(0, 0.0, game, run.places)
    tally.add([Report(0, 512, {}, [], Coverage(["4-4/1/1/0", "5-1/1/1/0", "36-1/1/1/0"]))])
    row, _, _ = tally.close_interval(1.0)
    assert (row["stages_found"], row["coverage"]) == (len(stages), 3)
    assert tally.take_new_stages() == run.stages_found(game) == dict.fromkeys(stages, 512)

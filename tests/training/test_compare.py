import csv

import pytest

from mario_a3c import evaluate, report
from mario_a3c.errors import InputError
from mario_a3c.games.spaces import Spaces
from mario_a3c.settings.config import Config
from mario_a3c.settings.resolve import Request
from mario_a3c.storage.config_file import write_config
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.training.comparison import Comparison
from mario_a3c.training.variants import folder_names, variants
from mario_a3c.training.weights import first_checkpoint
from tests.conftest import files_in, newest
from tests.reports.test_report import Page
from tests.toys import Cue, register, toy_config


def test_it_trains_scores_reports_and_resumes(cli, tmp_path):
    write_config(tmp_path / "toy.toml", toy_config(register("Cue", Cue), lstm=False))
    command = ("compare", "--config", "toy.toml", "--vary", "learning-rate=0,3e-3", "-o", "out")
    done = "out/learning_rate=0.003,seed=0"
    assert cli("train", "--config", "toy.toml", "--steps", 1200, "--run-dir", done)[0] == 0
    before = files_in(tmp_path / done)
    assert cli(*command, "--steps", 1200, "--seeds", "0, 1")[0] == 0
    assert files_in(tmp_path / done) == before

    with open("out/scores.csv", newline="") as file:
        table = list(csv.DictReader(file))
    assert [(row["learning_rate"], row["seed"]) for row in table] == [
        (rate, seed) for seed in "01" for rate in ("0", "0.003")
    ]
    assert [float(row["mean_return"]) > 0.8 for row in table] == [False, True, False, True]
    assert float(table[0]["mean_return"]) == evaluate(f"out/{table[0]['run']}")["mean_return"]
    assert newest(tmp_path / "out" / table[2]["run"]).config.seed == 1
    page = Page((tmp_path / "out/report.html").read_text())
    assert "learning_rate=0.003" in page.text and "across them" in page.text
    assert {"What did learning rate change?", "learning_rate=0.003"} <= set(page.chart_texts()[0])
    assert [row[0] for row in page.rows].count("random policy") == 2  # in each of two tables
    assert page.files("png")[0] == (tmp_path / "out/figure.png").read_bytes()
    assert report("out", "again.png").read_bytes() == page.files("png")[0]

    for flags, cause in (
        (("--steps", 1200, "--gamma", 0.5), "begun with gamma = 0.95, not 0.5"),
        (("--steps", 600), "begun with steps = 1200, not 600"),
        (("--minutes", 1), "begun with steps = 1200, not 0"),
        (("--steps", 1200, "--load", done), "begun without --load"),
    ):
        status, _, errors = cli(*command, *flags)
        assert status == 2 and cause in errors


def trainings(folder, *varied, seeds="0", **flags):
    comparison = Comparison(folder, Request(), flags, load=None, ray_address=None, episodes=1)
    return comparison.trainings(variants(varied, seeds))


def test_it_goes_on_with_the_threads_that_it_began_with_and_takes_what_serves_one_variant(tmp_path):
    shared = {"env": "CartPole-v1", "epochs": 2, "steps": 100}
    begun = RunDirectory(tmp_path / "algo=appo,seed=0")
    begun.path.mkdir()
    begun.create()
    config = Config(**shared, algo="appo", threads=7)
    begun.save(first_checkpoint(config, Spaces((4,), 2)))
    planned = trainings(tmp_path, "algo=a3c,appo", seeds="0,1", **shared)
    assert [training.config.threads for training in planned] == [7] * 4


@pytest.mark.parametrize(
    ("varied", "flags"),
    [
        ("clip=0.2,0.1", {}),
        ("noops=0,30", {"env": "CartPole-v1"}),
        ("frame_stack=1,4", {"env": "CartPole-v1"}),
        ("boredom=0,0.15", {"curiosity": "none"}),
        ("stall_steps=0,60", {"reward": "flag"}),
        ("env=1-2,1-1,SuperMarioBros-1-1-v0", {}),
        ("keep_checkpoints=2,3", {}),
    ],
)
def test_values_that_would_train_the_same_are_refused(varied, flags, tmp_path):
    with pytest.raises(InputError, match=f"{varied.partition('=')[0]} has no effect"):
        trainings(tmp_path, varied, **flags)


def test_a_varied_setting_goes_with_the_flags_as_another_flag_would(tmp_path):
    def planned(varied, name, **flags):
        return [getattr(each.config, name) for each in trainings(tmp_path, varied, **flags)]

    assert planned("gamma=0.9,0.98", "final_gamma") == [0, 0]
    assert planned("gamma=0.9,0.98", "final_gamma", final_gamma=0.99) == [0.99, 0.99]
    assert planned("steps=100,200", "minutes", minutes=2) == [2, 2]


def test_values_are_read_as_typed_and_name_their_runs():
    runs = variants(['Conv-Layers="8x3x2,8x3x2", 4x3x2', "preset=DEBUG"], "7")
    assert folder_names(runs) == [
        "conv_layers=8x3x2,8x3x2,preset=debug,seed=7",
        "conv_layers=4x3x2,preset=debug,seed=7",
    ]


@pytest.mark.parametrize("values", ["a/b,a_b", "Mine,mine", f"{'x' * 150}1,{'x' * 150}2"])
def test_values_that_look_alike_get_folders_of_their_own(values):
    names = folder_names(variants([f"teacher={values}"], "0,1"))
    assert len({name.lower() for name in names}) == 4
    assert names[0].removesuffix("0") == names[2].removesuffix("1")

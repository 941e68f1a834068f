import csv

from mario_a3c import evaluate, report
from mario_a3c.settings.config import Config, Request
from mario_a3c.storage.config_file import write_config
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.training.comparison import Comparison
from mario_a3c.training.variants import folder_name, variants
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


def test_it_goes_on_with_the_threads_that_it_began_with_and_takes_what_serves_one_variant(tmp_path):
    shared = {"env": "CartPole-v1", "epochs": 2, "steps": 100}
    begun = RunDirectory(tmp_path / "algo=appo,seed=0")
    begun.path.mkdir()
    begun.create()
    write_config(begun.config, Config(**shared, algo="appo", threads=7))
    comparison = Comparison(tmp_path, Request(chosen=shared), None, None, 1)
    trainings = comparison._checked(variants(["algo=a3c,appo"], "0,1"))
    assert [training.config.threads for training in trainings] == [7] * 4


def test_values_are_read_as_typed_and_name_their_runs():
    runs = variants(['Conv-Layers="8x3x2,8x3x2", 4x3x2', "preset=DEBUG"], "7")
    assert [folder_name(run) for run in runs] == [
        "conv_layers=8x3x2,8x3x2,preset=debug,seed=7",
        "conv_layers=4x3x2,preset=debug,seed=7",
    ]

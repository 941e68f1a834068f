"""Runs are pooled and labelled by what was really trained."""

import csv
import dataclasses
import os
import shutil
import sys
from pathlib import Path

import pytest

from mario_a3c import Config, report, train
from mario_a3c.reports.history import Phase, Run
from mario_a3c.reports.labels import varied_settings
from mario_a3c.reports.names import distinct_labels
from mario_a3c.reports.runs import read_variants
from mario_a3c.storage.agent_file import write_checkpoint
from mario_a3c.storage.run_directory import RunDirectory
from tests.conftest import ROOT

TINY = {"env": "CartPole-v1", "lstm": False, "curiosity": "none", "validate_every": 0}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    config = Config(preset="debug", steps=40, learning_rate=0.001, **TINY)
    return train(config, run_dir=tmp_path_factory.mktemp("base") / "run", quiet=True)


def copy_of(run, name, earlier=(), **settings):
    """Return the run as it would be with these settings, and after these `earlier` runs."""
    directory = RunDirectory(Path(shutil.copytree(run, name)))
    newest = directory.newest()
    config = dataclasses.replace(newest.config, **settings)
    directory.save_config(config)
    directory.save(dataclasses.replace(newest, config=config, lineage=(*earlier, *newest.lineage)))
    return directory.path


def groups(*sources):
    variants = read_variants(sources, lambda _: {})
    return {variant.label: [run.name for run in variant.runs] for variant in variants}


def test_a_bonuss_own_boredom_is_not_named_as_what_was_varied():
    def varied(*configs):
        return varied_settings([Run(Path(), [Phase(0, config)], []) for config in configs])

    assert varied(Config(), Config(curiosity="rnd")) == ["curiosity"]
    assert varied(Config(), Config(curiosity="rnd", boredom=1))[-1] == "boredom"


def test_a_loaded_run_is_pooled_only_with_those_from_the_same_agent(base):
    donor = RunDirectory(base).newest().lineage[-1]
    other_donor = dataclasses.replace(donor, minutes=9.0)
    runs = [
        copy_of(base, "scratch"),
        copy_of(base, "scratch-1", seed=1),
        copy_of(base, "tuned", [donor]),
        copy_of(base, "tuned-1", [donor], seed=1),
        copy_of(base, "other", [other_donor]),
    ]
    assert groups(*runs) == {
        "from scratch": ["scratch", "scratch-1"],
        "from an agent of 40 steps [tuned]": ["tuned", "tuned-1"],
        "from an agent of 40 steps [other]": ["other"],
    }


def test_two_teachers_of_one_name_are_told_apart(base):
    agent = RunDirectory(base).newest()
    for name, steps in (("a", 10), ("b", 20)):
        run = RunDirectory(copy_of(base, name, teacher="teacher"))
        lineage = (dataclasses.replace(agent.lineage[-1], steps=steps),)
        write_checkpoint(run.teacher, dataclasses.replace(agent, lineage=lineage))
    assert list(groups("a", "b").values()) == [["a"], ["b"]]


def test_a_setting_that_a_resume_changed_is_in_the_label(base):
    resumed = Path(shutil.copytree(base, "resumed"))
    train(Config(steps=80, learning_rate=0.01), run_dir=resumed, quiet=True)
    assert groups(resumed, copy_of(base, "steady", steps=80, learning_rate=0.01)) == {
        "learning_rate=0.001, then 0.01 by step 40": ["resumed"],
        "learning_rate=0.01": ["steady"],
    }


def test_a_setting_that_was_edited_but_never_trained_with_is_not_believed(base, capsys):
    config = RunDirectory(copy_of(base, "edited")).config
    config.write_text(config.read_text().replace("\nlearning_rate = 0.001", "\nlearning_rate = 1"))
    assert groups("edited", copy_of(base, "same")) == {"without curiosity": ["edited", "same"]}
    assert "does not fit the run's checkpoint, in learning_rate" in capsys.readouterr().err


def test_an_older_releases_bonus_is_not_taken_for_todays():
    for bonus in ("counts", "icm"):
        run = RunDirectory(Path(shutil.copytree(ROOT / "tests/fixtures/format-2", bonus)))
        shutil.rmtree(run.checkpoints)
        run.checkpoints.mkdir()
        kept = [line for line in run.config.open() if not line.startswith("curiosity =")]
        run.config.write_text("".join(kept) + f'curiosity = "{bonus}"\n')
    assert groups("counts", "icm") == {
        "with curiosity (old counts)": ["counts"],
        "with curiosity (old icm)": ["icm"],
    }


def test_no_two_labels_are_the_same():
    assert distinct_labels(["best", "best", "own"], ["a/best", "b/best", "own"]) == [
        *("best [a/best]", "best [b/best]", "own")
    ]
    alike = [f"{'x' * 100}{n}{'x' * 100}" for n in range(3)]
    assert len(set(distinct_labels(alike, alike))) == 3


def test_repeats_of_a_seed_are_not_counted_as_seeds(base):
    figure = report([copy_of(base, "a"), copy_of(base, "b")], "figure.svg")
    assert "2 runs of one seed" in figure.read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_name_that_is_not_utf_8_is_escaped(base, cli):
    name = os.fsdecode(b"caf\xe9")
    copy_of(base, "run", gamma=0.5, clip=0.3, rollout=7, noops=3).rename(name)
    assert cli("report", name, base, "-o", f"{name}.html", "--csv", "curves.csv")[0] == 0
    with open("curves.csv", encoding="utf-8") as file:
        row = next(csv.DictReader(file))
    assert row["run"] == row["variant"] and row["run"].startswith("caf\\")
    assert row["run"] in Path(f"{name}.html").read_text(encoding="utf-8")

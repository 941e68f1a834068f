import contextlib
import dataclasses
import json
import re
import shutil

import pytest
from conftest import ROOT, rows
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c import Config, load_agent
from mario_a3c.config import SETTINGS, merged
from mario_a3c.errors import InputError
from mario_a3c.presets import PRESETS
from mario_a3c.storage.agent_file import FORMAT_VERSION
from mario_a3c.storage.atomic import replacing
from mario_a3c.storage.config_file import read_settings, write_config


@pytest.mark.parametrize("text", ["2e6", "2_000_000", "2M", "2000k", " 2m ", 2e6])
def test_numbers_as_people_write_them(text):
    assert Config(steps=text).steps == 2_000_000


def test_choosing_minutes_lifts_an_earlier_limit_on_steps():
    assert merged({"steps": 5}, {"minutes": 2})["steps"] == 0
    assert merged({"minutes": 2}, {"seed": 1}, {"steps": 5})["minutes"] == 0
    assert merged({"minutes": 2, "steps": 5})["steps"] == 5


@pytest.mark.parametrize("name", PRESETS)
def test_presets_survive_a_trip_through_a_file(name, tmp_path):
    config = Config(preset=name)
    write_config(tmp_path / "config.toml", config)
    assert Config(**read_settings(tmp_path / "config.toml")) == config


def test_a_config_file_as_windows_saves_it(tmp_path):
    text = '\ufeffsteps = "2M"\r\nFrame-Skip = 6\r\nreward = "FLAG"\r\nvalidate_every = 1e6\r\n'
    (tmp_path / "config.toml").write_bytes(text.encode())
    expected = {"steps": 2_000_000, "frame_skip": 6, "reward": "flag", "validate_every": 10**6}
    assert read_settings(tmp_path / "config.toml") == expected


@given(
    st.sampled_from(list(SETTINGS)),
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.lists(st.integers()),
)
def test_any_value_gives_a_typed_setting_or_a_clear_error(name, value):
    with contextlib.suppress(InputError):
        assert type(getattr(Config(**{name: value}), name)) is SETTINGS[name].type


_LINES = st.lists(
    st.tuples(st.sampled_from([*SETTINGS, "[table]", "steps.x", ""]), st.text(max_size=12)).map(
        " = ".join
    )
    | st.sampled_from(
        ["steps = 1e400", "env = []", "seed = 1979-05-27", "lstm = 1", "gamma = -inf"]
    )
)


@given(st.binary() | _LINES.map(lambda lines: "\n".join(lines).encode(errors="replace")))
def test_any_config_file_gives_settings_or_a_clear_error(tmp_path_factory, data):
    (path := tmp_path_factory.mktemp("config") / "config.toml").write_bytes(data)
    try:
        assert read_settings(path).keys() <= SETTINGS.keys()
    except InputError as error:
        assert str(path) in str(error)


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    (path := tmp_path / "video.mp4").write_text("old")
    with pytest.raises(OSError), replacing(path) as partial:
        partial.write_text("half")
        raise OSError("disk full")
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_run_directory_of_each_format_opens_whole_and_resumes(version, tmp_path, cli):
    run = shutil.copytree(ROOT / f"tests/fixtures/format-{version}", tmp_path / "run")
    written = read_settings(run / "config.toml")
    assert written.items() <= dataclasses.asdict(load_agent(run).config).items()
    assert cli("train", "--run-dir", run, "--steps", 120)[0] == 0
    assert [row["step"] for row in rows(run / "metrics.jsonl")][-2:] == [100, 120]


def test_every_setting_preset_and_metric_is_in_the_docs(debug_run):
    configuration = (ROOT / "docs/configuration.md").read_text()
    for name, field in SETTINGS.items():
        if field.metadata["retired"]:
            assert f"`{name}`" in configuration and f"| `{name}` |" not in configuration
            continue
        default = re.search(rf"^\| `{name}` \| (.*?) \|", configuration, re.MULTILINE)[1]
        assert name == "threads" or json.loads(default.strip("`")) == field.default, name
    for name, (summary, settings) in PRESETS.items():
        sets = ", ".join(
            f"{key} {str(value).lower() if isinstance(value, bool) else value}"
            for key, value in settings.items()
        )
        assert f"| `{name}` | {summary} | {sets} |" in configuration
    metrics = (ROOT / "docs/metrics.md").read_text()
    logged = rows(debug_run / "metrics.jsonl")[-1] | rows(debug_run / "episodes.jsonl")[-1]
    assert [name for name in logged if f"`{name.removeprefix('validation_')}`" not in metrics] == []

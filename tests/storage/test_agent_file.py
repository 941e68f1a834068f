import contextlib
import dataclasses
import functools
import json
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c import Config, load_agent
from mario_a3c.errors import InputError
from mario_a3c.games.spaces import Spaces
from mario_a3c.storage import agent_file
from mario_a3c.storage.agent_file import read_checkpoint, write_checkpoint
from mario_a3c.training.parameter_server import ParameterServer
from mario_a3c.training.weights import first_checkpoint
from tests.toys import MARIO_SPACES

SMALL = Config.plain(frame_size=14, hidden_size=1, lstm=False, curiosity="none")
HUGE = Config.plain(frame_size=256, hidden_size=2048, envs_per_thread=1)


@functools.cache
def _small():
    return first_checkpoint(SMALL, Spaces(SMALL.frame_shape, 7))


def blank(config):
    spaces = Spaces(config.frame_shape, 7)
    return dataclasses.replace(_small(), config=config, spaces=spaces, tensors={**_small().tensors})


def describe(checkpoint, **changes):
    return json.dumps(
        {"format_version": agent_file.FORMAT_VERSION} | checkpoint.description() | changes
    )


def write_signed(path, description, tensors):
    """Write a file whose checksum is right, whatever it holds."""
    metadata = {"mario-a3c": description, "sha256": agent_file.checksum(description, tensors)}
    safetensors.numpy.save_file(tensors, path, metadata)


@pytest.mark.parametrize(
    ("settings", "spaces"),
    [
        ({"frame_size": 17, "frame_stack": 3}, Spaces((17, 17, 3), 3)),
        ({"lstm": False, "curiosity": "pixels"}, MARIO_SPACES),
        ({"conv_layers": "4x8x4,6x2x1", "dense_layers": [7, 9]}, Spaces((42, 42, 4), 3, True)),
        ({"separate_critic": True, "optimizer": "rmsprop"}, Spaces((4,), 3, True)),
        ({"curiosity": "pixels", "dense_layers": 6}, Spaces((4,), 3)),
    ],
)
def test_any_kind_of_agent_is_read_back_as_it_was_written(settings, spaces, tmp_path):
    first = first_checkpoint(Config.plain(hidden_size=5, **settings), spaces)
    written = ParameterServer(first).checkpoint()
    write_checkpoint(tmp_path / "agent", written)
    read = read_checkpoint(tmp_path / "agent")
    assert read.description() == written.description()
    np.testing.assert_equal(read.tensors, written.tensors)


def test_a_file_of_todays_format_must_hold_every_setting(tmp_path):
    write_signed(tmp_path / "new", describe(_small(), config={"lstm": False}), _small().tensors)
    with pytest.raises(InputError, match="lacks a setting"):
        read_checkpoint(tmp_path / "new")


def test_a_bonus_may_have_a_negative_mean_but_no_negative_variance(tmp_path):
    path = tmp_path / "agent"
    tensors = _small().tensors
    write_signed(path, describe(_small(), bonus_moments=[9, -0.5, 2]), tensors)
    assert read_checkpoint(path).bonus_moments == (9, -0.5, 2)
    write_signed(path, describe(_small(), bonus_moments=[9, 0.5, -2]), tensors)
    with pytest.raises(InputError, match="negative"):
        read_checkpoint(path)


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255), st.booleans())
def test_a_changed_or_cut_agent_file_is_refused(tmp_path_factory, place, flip, cut):
    path = tmp_path_factory.mktemp("agent") / "agent.safetensors"
    write_checkpoint(path, blank(SMALL))
    assert read_checkpoint(path).config == SMALL
    data = bytearray(path.read_bytes())
    index = int(place**4 * len(data))  # mostly in the header
    data[index] ^= flip
    path.write_bytes(data[:index] if cut else data)
    with pytest.raises(agent_file.DamagedAgentError):
        read_checkpoint(path)


@pytest.mark.parametrize(
    ("field", "value"), [("score", [0.5, -3.0]), ("bonus_moments", [7.0, 0.25, 4.0])]
)
def test_good_metadata_is_read_as_it_was_written(field, value, tmp_path):
    write_signed(tmp_path / "agent", describe(_small(), **{field: value}), _small().tensors)
    read = read_checkpoint(tmp_path / "agent")
    assert list(getattr(read, field)) == value and read.config == SMALL


_ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


@given(
    st.sampled_from(["format_version", "config", "spaces", "lineage", "bonus_moments", "score"]),
    _ANY_JSON,
)
def test_any_metadata_gives_a_usable_agent_or_a_clear_error(tmp_path_factory, field, value):
    path = tmp_path_factory.mktemp("agent") / "agent"
    checkpoint = blank(SMALL)
    write_signed(path, describe(checkpoint, **{field: value}), checkpoint.tensors)
    with contextlib.suppress(InputError):
        read = read_checkpoint(path)
        assert read.config == SMALL and read.step >= 0 and read.bonus_moments.scale > 0
        assert all(isinstance(number, float) for number in read.score)


@pytest.mark.parametrize(
    ("bias", "cause"),
    [
        (np.ones(6, np.float32), "do not fit"),
        (np.ones(7, np.float64), "wrong type"),
        (np.full(7, np.nan, np.float32), "not finite"),
    ],
)
def test_unusable_weights_are_refused(bias, cause, tmp_path):
    checkpoint = blank(SMALL)
    checkpoint.tensors["policy/actor/bias"] = bias
    write_checkpoint(tmp_path / "agent", checkpoint)
    with pytest.raises(InputError, match=cause):
        load_agent(tmp_path / "agent").act(np.zeros(SMALL.frame_shape, np.uint8))


def write_sparse(path, description, name, count):
    """Write a well-formed file with one vast tensor, which takes no room on disk."""
    tensor = {"dtype": "F32", "shape": [count], "data_offsets": [0, 4 * count]}
    header = json.dumps({"__metadata__": {"mario-a3c": description}, name: tensor}).encode()
    with path.open("wb") as file:
        file.write(len(header).to_bytes(8, "little") + header)
        file.truncate(file.tell() + 4 * count)


def test_foreign_newer_and_absurd_files_are_refused_at_once_under_a_memory_cap(tmp_path):
    small = blank(SMALL)
    safetensors.numpy.save_file(small.tensors, tmp_path / "foreign")
    write_signed(tmp_path / "newer", describe(small, format_version=99), small.tensors)
    write_signed(tmp_path / "huge-network", describe(blank(HUGE)), small.tensors)
    write_signed(tmp_path / "deep", "[" * 100_000, small.tensors)
    write_sparse(tmp_path / "huge-tensor", describe(small), "policy/actor/bias", 2**30)
    (tmp_path / "huge-header").write_bytes((2**40).to_bytes(8, "little") + b"{}")
    causes = {"newer": "upgrade", "huge-network": "do not fit", "huge-tensor": "do not fit"}

    resource = pytest.importorskip("resource")

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))

    names = [path.name for path in tmp_path.iterdir()]
    program = (
        f"from mario_a3c.cli import main; assert {{main(['eval', n]) for n in {names}}} == {{2}}"
    )
    result = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=60, preexec_fn=cap
    )
    assert result.returncode == 0, result.stderr
    for name, line in zip(names, result.stderr.splitlines(), strict=True):
        assert causes.get(name, "not a mario-a3c agent") in line


@pytest.mark.parametrize("verb", [["eval"], ["train", "--load"]])
def test_an_agent_file_cannot_make_us_import_a_module(verb, cli, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("open('imported', 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    write_checkpoint(tmp_path / "agent", blank(dataclasses.replace(SMALL, env="planted:Game-v0")))
    status, _, errors = cli(*verb, "agent")
    assert status == 2 and "if you trust" in errors and not (tmp_path / "imported").exists()


def test_a_resume_does_not_pass_over_a_newer_checkpoint(run_copy, cli):
    small = blank(SMALL)
    path = run_copy / "checkpoints/step-000000000500.safetensors"
    write_signed(path, describe(small, format_version=99), small.tensors)
    status, _, errors = cli("train", "--run-dir", run_copy, "--steps", 600)
    assert status == 2 and "upgrade" in errors

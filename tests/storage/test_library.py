"""What is said when something else is given in an agent's place."""

import pytest

from mario_a3c.errors import InputError
from mario_a3c.games.routes import Route
from mario_a3c.storage.library import find_checkpoint
from mario_a3c.storage.route_file import write_route


@pytest.mark.parametrize("name", ["mine.route", "mine.json", "mine.safetensors"])
def test_a_route_is_called_a_route_whatever_its_name(name, tmp_path):
    write_route(tmp_path / name, Route("SuperMarioBros-1-1-v0", "simple", 4, bytes([1, 1, 2])))
    with pytest.raises(InputError, match="is a route, not an agent"):
        find_checkpoint(name)


@pytest.mark.parametrize(
    ("name", "what"),
    [
        ("mine.onnx", "an ONNX file"),
        ("mine.md", "a card"),
        ("config.toml", "a config file"),
        ("hills.txt", "goes after --env"),
        ("mine.safetensors", "damaged"),
    ],
)
def test_our_other_files_are_named_for_what_they_are(name, what, tmp_path):
    (tmp_path / name).write_text("anything")
    with pytest.raises(InputError, match=what):
        find_checkpoint(name)

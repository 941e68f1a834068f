"""A user's own player, through examples/player.py."""

import runpy

import pytest

import mario_a3c
from mario_a3c import evaluate
from tests.conftest import ROOT


def test_any_object_with_reset_and_act_is_scored_traced_and_filmed(tmp_path, capsys):
    hopper = runpy.run_path(ROOT / "examples/player.py", run_name="__main__")["Hopper"]
    assert "hopper" in capsys.readouterr().out and (tmp_path / "hopper.mp4").stat().st_size > 1e4
    assert [row["action"] for row in mario_a3c.trace(hopper())[:10]] == [4] * 9 + [3]

    class Lost(hopper):
        def act(self, observation):
            return 7

    with pytest.raises(ValueError, match="from 0 to 6, not 7"):
        evaluate(Lost())
    with pytest.raises(ValueError, match="reset and act"):
        evaluate(object())

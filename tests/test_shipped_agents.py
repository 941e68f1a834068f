import pytest
from conftest import needs_nes_py

from mario_a3c import evaluate, load_agent
from mario_a3c.storage.library import shipped_agents


@pytest.mark.parametrize("name", ["1-1", "1-1-curious"])
def test_a_shipped_agent_reaches_the_flag_and_has_a_card(name):
    assert evaluate(name, episodes=10)["flag_rate"] >= 0.6
    path = shipped_agents()[name]
    assert path.stat().st_size < 6e6 and "mario-a3c train" in path.with_suffix(".md").read_text()


def test_the_curious_agent_was_paid_nothing():
    assert load_agent("1-1-curious").config.reward == "none"


@needs_nes_py
def test_the_default_agent_scores_the_same_on_both_emulators():
    assert evaluate(episodes=2, emulator="nes-py") == evaluate(episodes=2)

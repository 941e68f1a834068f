import itertools
import json
import math
from statistics import fmean

import pytest

from mario_a3c import evaluate, load_agent
from mario_a3c.playing.match import prepare
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.storage.library import shipped_agents
from tests.conftest import ROOT, needs_nes_py


def stored_results(name):
    return json.loads((ROOT / f"benchmarks/results/players/{name}.json").read_text())


def assert_wins_as_published(score, rate):
    """An agent that really wins at this rate would fail this less than one time in 100."""
    episodes = score["episodes"]
    wins = round(score["flag_rate"] * episodes)
    chance_of_so_few = sum(
        math.comb(episodes, k) * rate**k * (1 - rate) ** (episodes - k) for k in range(wins + 1)
    )
    assert score["sticky_frames"] == 0.25
    assert chance_of_so_few > 0.01, f"{wins} of {episodes}, where {rate:.0%} is published"


def test_every_shipped_agent_is_small_and_has_a_card():
    paths = shipped_agents().values()
    assert sum(path.stat().st_size for path in paths) < 40e6
    for path in paths:
        assert path.stat().st_size < 6e6
        assert "mario-a3c train" in path.with_suffix(".md").read_text()


@pytest.mark.parametrize(("name", "published"), [("1-1", 0.96), ("1-1-curious", 0.98)])
def test_a_shipped_agent_reaches_the_flag_though_its_buttons_slip(name, published):
    assert_wins_as_published(evaluate(name, episodes=24), published)


@pytest.mark.parametrize(("name", "least"), [("BipedalWalker-v3", 280), ("Breakout-v5", 40)])
def test_the_agents_for_other_games_are_found_by_their_environment(name, least):
    """They have published means of 309 and 82, and Breakout's games vary widely."""
    assert evaluate(env=load_agent(name).config.env, episodes=2)["mean_return"] > least


@pytest.mark.parametrize("name", ["1-1-curious", "player-curious"])
def test_a_curious_agent_was_paid_nothing(name):
    assert load_agent(name).config.reward == "none"


def test_the_curious_player_wins_as_published():
    score = evaluate("player-curious", env="all", episodes=3)
    assert_wins_as_published(score, stored_results("player-curious")["all"]["flag_rate"])


@needs_nes_py
def test_the_default_agent_scores_the_same_on_both_emulators():
    assert evaluate(episodes=1, emulator="nes-py") == evaluate(episodes=1)


@pytest.mark.parametrize(("name", "episodes"), [("player-tiles", 32), ("player", 48)])
def test_a_player_clears_stages_that_it_never_saw(name, episodes):
    score = evaluate(name, env="generated", episodes=episodes)
    assert_wins_as_published(score, stored_results(name)["generated"]["flag_rate"])


def test_random_play_clears_no_generated_stage():
    assert evaluate("random", env="generated", episodes=10)["flag_rate"] == 0


@pytest.mark.parametrize(
    ("env", "agent"),
    [(None, "1-1"), ("2-4", "player"), ("1-1,1-2", "player"), ("SuperMarioBros-v0", "player")],
)
def test_with_no_agent_named_1_1_has_its_own_and_the_player_takes_the_rest(env, agent):
    match = prepare(None, env=env)
    assert match.player.checkpoint.config == load_agent(agent).config
    assert match.settings.sticky_frames == 0.25


def test_the_whole_game_is_filmed_from_stage_to_stage():
    frames = WatchedGame(prepare(None, env="SuperMarioBros-v0", seed=0)).frames(1)
    records = (frame.record for frame in frames)
    count, record = next((n, r) for n, r in enumerate(records) if r.info["x"] > 3000)
    later, record = next((n, r) for n, r in enumerate(records) if r.info["x"] < 3000)
    assert record.info["stage"] == "1-2" and count + later >= 4 * record.step
    assert sum(r is record for r in itertools.islice(records, 300)) == 300  # the cutscene


@pytest.mark.parametrize(
    ("name", "stages", "episodes"), [("player-tiles", "8-4", 16), ("player", "1-3,3-3,4-4,7-4", 5)]
)
def test_a_player_clears_hard_stages_and_mazes_with_no_guide(name, stages, episodes):
    flag_rates = stored_results(name)["all"]["stages"]
    published = fmean(flag_rates[stage] for stage in stages.split(","))
    assert_wins_as_published(evaluate(name, env=stages, episodes=episodes), published)

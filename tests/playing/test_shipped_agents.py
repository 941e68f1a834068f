import itertools

import pytest

from mario_a3c import evaluate, load_agent
from mario_a3c.playing.match import prepare
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.storage.library import shipped_agents
from tests.conftest import needs_nes_py


def test_every_shipped_agent_is_small_and_has_a_card():
    paths = shipped_agents().values()
    assert sum(path.stat().st_size for path in paths) < 40e6
    for path in paths:
        assert path.stat().st_size < 6e6
        assert "mario-a3c train" in path.with_suffix(".md").read_text()


@pytest.mark.parametrize("name", ["1-1", "1-1-curious"])
def test_a_shipped_agent_reaches_the_flag_though_its_buttons_slip(name):
    score = evaluate(name, episodes=10)
    assert score["sticky_frames"] == 0.25 and score["flag_rate"] >= 0.6


@pytest.mark.parametrize(("name", "least"), [("BipedalWalker-v3", 200), ("Breakout-v5", 20)])
def test_the_agents_for_other_games_are_found_by_their_environment(name, least):
    assert evaluate(env=load_agent(name).config.env, episodes=2)["mean_return"] > least


@pytest.mark.parametrize("name", ["1-1-curious", "game-curious"])
def test_a_curious_agent_was_paid_nothing(name):
    assert load_agent(name).config.reward == "none"


def test_the_explorer_gets_beyond_its_first_stage():
    assert evaluate("game-curious", episodes=10, sticky_frames=0.25)["mean_distance"] > 4000


@needs_nes_py
def test_the_default_agent_scores_the_same_on_both_emulators():
    assert evaluate(episodes=1, emulator="nes-py") == evaluate(episodes=1)


def test_the_player_clears_stages_that_it_never_saw_though_its_buttons_slip():
    asked = {"env": "generated", "episodes": 30, "sticky_frames": 0.25}
    assert evaluate("player-tiles", **asked)["flag_rate"] >= 0.5
    assert evaluate("random", **asked | {"episodes": 10})["flag_rate"] == 0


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


def test_the_tiles_player_gets_through_the_last_maze_with_no_guide():
    assert evaluate("player-tiles", env="8-4", episodes=16, sticky_frames=0.25)["flag_rate"] > 0


def test_the_pixel_player_clears_real_and_unseen_stages_though_its_buttons_slip():
    asked = {"sticky_frames": 0.25}
    assert evaluate("player", env="1-3,3-3,4-4,7-4", episodes=5, **asked)["flag_rate"] >= 0.7
    assert evaluate("player", env="generated", episodes=30, **asked)["flag_rate"] >= 0.4

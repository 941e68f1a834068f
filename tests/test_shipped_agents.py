import itertools

import pytest
from conftest import needs_nes_py

from mario_a3c import evaluate, load_agent
from mario_a3c.config import FIXED_SETTINGS
from mario_a3c.games.mario.stages import STAGES
from mario_a3c.playing.match import prepare
from mario_a3c.playing.watching import Playthrough
from mario_a3c.storage.library import shipped_agents
from mario_a3c.wrappers import ACTION_SETS

OWN_AGENTS = [level.name for level in STAGES if level.name in shipped_agents()]


def test_every_shipped_agent_is_small_and_has_a_card():
    paths = shipped_agents().values()
    assert sum(path.stat().st_size for path in paths) < 40e6
    for path in paths:
        assert path.stat().st_size < 6e6
        assert "mario-a3c train" in path.with_suffix(".md").read_text()


@pytest.mark.parametrize("name", ["1-1", "1-1-curious"])
def test_a_shipped_agent_reaches_the_flag(name):
    assert evaluate(name, episodes=10)["flag_rate"] >= 0.6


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


@pytest.mark.parametrize("name", OWN_AGENTS)
def test_the_stages_agents_can_take_turns_in_one_game(name):
    own, shared = load_agent(name).config, load_agent("all").config
    seeing = [setting for setting in FIXED_SETTINGS if setting.startswith("frame_")]
    assert not own.lstm and all(getattr(own, key) == getattr(shared, key) for key in seeing)
    assert ACTION_SETS[own.actions] == ACTION_SETS[shared.actions][: len(ACTION_SETS[own.actions])]


def test_eval_finds_each_stages_agent_and_prints_the_table(cli):
    stages = evaluate(env="1-1,2-1,8-3", episodes=4)["stages"]
    assert [own.pop("agent") for own in stages.values()] == ["1-1", "all", "all"]
    assert all(own["flag_rate"] >= 0.5 for own in stages.values())
    assert stages["2-1"] == evaluate(env="2-1", episodes=4)
    status, output, _ = cli("eval", "--env", "1-1,2-1", "--episodes", 1)
    assert status == 0 and "1-1 100%\n" in output and "2-1 100%*" in output


def test_the_agents_get_beyond_world_1():
    (game,) = evaluate(env="SuperMarioBros-v0", episodes=1, seed=1, lives=1)["games"]
    assert game["stages_cleared"] >= 4


def test_the_player_clears_stages_that_it_never_saw_though_its_buttons_slip():
    asked = {"env": "generated", "episodes": 30, "sticky_frames": 0.25}
    assert evaluate("player-tiles", **asked)["flag_rate"] >= 0.5
    assert evaluate("random", **asked | {"episodes": 10})["flag_rate"] == 0


@pytest.mark.parametrize(
    ("slips", "agents"),
    [
        ({}, ["1-1", "2-4", "all", "player", "player"]),
        ({"sticky_frames": "0.25"}, ["1-1", "player", "player", "player", "player"]),
    ],
)
def test_with_no_agent_named_the_protocol_chooses_and_a_list_agrees_with_its_stages(slips, agents):
    stages = evaluate(env="1-1,2-4,3-1,lost-1-1,generated-17", episodes=1, **slips)["stages"]
    assert [own.pop("agent") for own in stages.values()] == agents
    for stage, agent in (("1-1", agents[0]), ("generated-17", agents[-1])):
        asked = {"env": stage, "episodes": 1, **slips}
        assert stages[stage] == evaluate(**asked) == evaluate(agent, **asked)


def test_the_whole_game_is_filmed_from_stage_to_stage():
    frames = Playthrough(prepare(None, env="SuperMarioBros-v0", seed=1)).frames(1)
    count, record = next((n, r) for n, (_, r) in enumerate(frames) if r.info["x"] > 3000)
    later, record = next((n, r) for n, (_, r) in enumerate(frames) if r.info["x"] < 3000)
    assert record.info["stage"] == "1-2" and count + later >= 4 * record.step
    assert sum(r is record for _, r in itertools.islice(frames, 300)) == 300  # the cutscene


def test_the_tiles_player_gets_through_the_last_maze_with_no_guide():
    assert evaluate("player-tiles", env="8-4", episodes=16, sticky_frames=0.25)["flag_rate"] > 0


def test_a_game_of_several_lives_goes_to_the_player_that_can_finish_it():
    match = prepare(None, env="SuperMarioBros-v0", lives=3)
    assert match.player.checkpoint.config == load_agent("player").config


def test_the_pixel_player_clears_real_and_unseen_stages_though_its_buttons_slip():
    asked = {"sticky_frames": 0.25}
    assert evaluate("player", env="1-3,3-3,4-4,7-4", episodes=5, **asked)["flag_rate"] >= 0.7
    assert evaluate("player", env="generated", episodes=30, **asked)["flag_rate"] >= 0.2

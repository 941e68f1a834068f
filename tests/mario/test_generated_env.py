"""Generated stages and Lost Levels as ids, alone and in lists."""

import gc
import importlib.util
from collections import Counter

import numpy as np
import pytest

from mario_a3c.errors import InputError
from mario_a3c.games.families import find_game
from mario_a3c.mario.search.explorer import Explorer
from mario_a3c.mario.search.replay import wins
from mario_a3c.mario.stages.levels import parse_level, parse_levels
from mario_a3c.settings.groups.mario import MarioSettings

SETTINGS = MarioSettings(observation="tiles", noops=0)


def stages_drawn(batch, count):
    names = []
    for episode in range(count):
        batch.reset(0, None if episode else 0)
        names.append(batch.info(0)["stage"])
    return names


@pytest.mark.parametrize(
    ("typed", "short_id", "count"),
    [
        ("generated", "generated", 1),
        ("Generated-017", "generated-17", 1),
        ("generated-4294967295", "generated-4294967295", 1),
        ("lost-levels", "lost-levels", 16),
        ("generated, all, 1-1", "all,generated", 33),
        ("lost-2-1,2-1", "2-1,SuperMarioBros2-2-1-v0", 2),
    ],
)
def test_ids_come_back_as_they_went(typed, short_id, count):
    game = find_game(typed)
    assert game.short_id == short_id and len(game.levels) == count and not game.is_whole_game
    assert parse_levels(game.id) == game.levels == [parse_level(one.id) for one in game.levels]


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        *((f"generated-{seed}", "a seed is") for seed in (-1, 2**32, "x", "", 1.5, "9" * 5000)),
        ("SuperMarioBrosRandomStages-v0", "--env 1-1,1-2"),
        ("lost-5-1", "no stage"),
        ("generated,SuperMarioBros-v0", "a list"),
        ("all,CartPole-v1", "a list"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_ids_are_refused(typed, says):
    with pytest.raises(InputError, match=says):
        find_game(typed)


def test_someone_elses_environment_may_be_called_generated():
    assert parse_levels("Generated-v0") == parse_levels("generated-maze-v1") == []


def test_only_scoring_draws_the_scoring_seeds():
    game = find_game("generated")
    for batch, is_scored in [
        (game.batch(SETTINGS, 1), True),
        (game.training_batch(SETTINGS, 1), False),
        (game.training_batch(MarioSettings(noise=0.5), 1), False),
        (game.for_validation().batch(SETTINGS, 1), False),
        (find_game("all,generated").for_validation().stages["generated"].batch(SETTINGS, 1), False),
    ]:
        names = stages_drawn(batch, 5)
        assert len(set(names)) == 5 and names == stages_drawn(batch, 5)
        assert all((parse_level(name).seed < 100_000) == is_scored for name in names)


def test_a_random_stage_is_the_stage_of_its_name():
    drawn = find_game("generated").make_env(SETTINGS)
    observation, info = drawn.reset(seed=5)
    named = find_game(info["stage"]).make_env(SETTINGS)
    assert np.array_equal(named.reset(seed=0)[0], observation)
    assert all(np.array_equal(drawn.step(4)[0], named.step(4)[0]) for _ in range(15))


def test_half_of_a_curriculum_is_generated_and_each_episode_has_a_key():
    game = find_game("1-1,1-2,lost-1-1,generated-17,generated")
    names = stages_drawn(game.training_batch(SETTINGS, 1), 120)
    counts = Counter(game.stage_of({"stage": name}) for name in names)
    assert list(game.stages) == ["1-1", "1-2", "lost-1-1", "generated", "generated-17"]
    assert counts.keys() == game.stages.keys() and 45 < counts["generated"] < 75
    assert stages_drawn(game.stages["lost-1-1"].batch(SETTINGS, 1), 1) == ["lost-1-1"]
    assert list(find_game("lost-levels").stages)[:2] == ["1-1", "1-2"]


def test_a_real_stage_is_itself_again_after_the_others():
    mixed, alone = (
        find_game(name).make_env(SETTINGS) for name in ("all,generated,lost-1-1", "1-1")
    )
    for before in ("generated-3", "lost-1-1"):
        mixed.reset(seed=0, options={"level": parse_level(before)})
        mixed.reset(seed=0, options={"level": parse_level("1-1")})
        alone.reset(seed=0)
        assert all(np.array_equal(mixed.step(3)[0], alone.step(3)[0]) for _ in range(20))


@pytest.mark.skipif(not importlib.util.find_spec("nes_py"), reason="needs nes-py")
def test_nes_py_plays_the_same_stages_and_restores_their_states():
    game = find_game("1-1,lost-1-1,generated")
    states = []
    envs = [game.make_env(MarioSettings(emulator=name)) for name in ("builtin", "nes-py")]

    def assert_alike(results):
        for _ in range(8):
            assert np.array_equal(results[0][0], results[1][0]) and results[0][-1] == results[1][-1]
            results = [env.step(3) for env in envs]

    for name in ("generated", "lost-1-1", "generated-3", "1-1"):
        assert_alike([env.reset(seed=1, options={"level": parse_level(name)}) for env in envs])
        states.append([env.unwrapped.save_state() for env in envs])
    envs = [game.make_env(MarioSettings(emulator=name)) for name in ("builtin", "nes-py")]
    gc.collect()
    for pair in states:
        assert_alike([e.reset(options={"state": s}) for e, s in zip(envs, pair, strict=True)])
    with pytest.raises(InputError, match="saved on the emulator builtin, not nes-py"):
        envs[1].reset(options={"state": states[0][0]})


def test_the_search_clears_a_generated_stage():
    explorer = Explorer(parse_level("generated-17"), "simple", 4, [0])
    route = explorer.search(explorer.for_rounds(500))
    assert route.env == "generated-17" and wins(route)
    with pytest.raises(InputError, match="name its seed"):
        Explorer(parse_level("generated"), "simple", 4, [0])

from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c import Config
from mario_a3c.curiosity.archive import archive as archive_module
from mario_a3c.curiosity.archive import ways
from mario_a3c.curiosity.archive.archive import Archive
from mario_a3c.curiosity.archive.going_back import GoingBack
from mario_a3c.curiosity.archive.index import Index
from mario_a3c.curiosity.archive.keys import KEY_SIZE, SQUARES, sights_of
from mario_a3c.curiosity.archive.oddities import Oddities, UsualSights
from mario_a3c.curiosity.archive.places import POWER_ON, Leg, Place, Sightings
from mario_a3c.curiosity.archive.retries import Failure, Retries
from mario_a3c.curiosity.archive.staleness import staleness_after
from mario_a3c.errors import InputError
from mario_a3c.games.families import find_game
from mario_a3c.games.routes import Route
from mario_a3c.games.spaces import Spaces
from mario_a3c.mario.rules import judging
from mario_a3c.storage.archive_file import read_archive, write_archive
from tests.conftest import ROOT, needs_nes_py


def key(x):
    return np.eye(1, KEY_SIZE, dtype=np.float32)[0] * x


def place(x, age, state=b"state", after=POWER_ON):
    return Place(key(x), age, state, (Leg.after(after, f"{x} {age};".encode()),))


def sightings(*rows, squares=()):
    xs, ages, episodes = zip(*rows, strict=True)
    occupied = np.zeros((len(rows), SQUARES), bool)
    occupied[:, list(squares)] = True
    return Sightings(np.array([key(x) for x in xs]), occupied, np.array(ages), np.array(episodes))


@pytest.fixture
def archive():
    """Its keys are 50 from their mean, so a place's radius is 16."""
    archive = Archive()
    archive.add([place(0, 10), place(100, 20)])
    return archive


@given(st.integers(0, 10_000), st.sampled_from([14, 42, 84]))
def test_a_frames_key_is_its_formula(seed, side):
    frames = np.random.default_rng(seed).integers(90, 140, (3, side, side, 2), dtype=np.uint8)
    cell = side // 7
    sights = sights_of(frames, Spaces(frames.shape[1:], 2))
    for frame, actual, occupied in zip(frames, *sights, strict=True):
        newest = frame[..., -1].astype(float)
        samples = sorted(newest[::2, ::2].ravel())
        background = samples[len(samples) // 2]
        marked = 100 * (abs(newest - background) > 12) + background / 2
        expected = marked.reshape(7, cell, 7, cell).mean((1, 3)).ravel()
        np.testing.assert_allclose(actual, expected, atol=1e-3)
        fill = (abs(newest - background) > 12).reshape(14, side // 14, 14, -1).mean((1, 3))
        assert occupied.tolist() == (fill > 0.15).ravel().tolist()


def test_states_are_wanted_for_new_sights_and_quicker_ways(archive):
    seen = sightings((15.5, 10, 1), (16.5, 10, 1), (95, 19, 1), (95, 20, 1), (0, 1600, 1))
    assert archive.visit(seen).wanted == [1, 2, 4]  # the last looks known, but comes far later


def test_an_episode_counts_once_at_each_place(archive):
    archive.visit(sightings((1, 11, 1), (2, 12, 1), (3, 11, 2), (100, 30, 2)))
    archive.visit(sightings((1, 13, 1)))
    assert archive.contents().visits.tolist() == [1 + 2, 1 + 1]


def test_a_place_keeps_its_key_and_its_youngest_state(archive):
    archive.add([place(95, 15, b"quick"), place(96, 17, b"slower"), place(5, 11, b"slow")])
    archive.add([place(50, 40, b"late"), place(52, 30, b"early")])
    kept = [(each.key[0], each.age, each.state) for each in archive.contents().places]
    assert kept == [(0, 10, b"state"), (100, 15, b"quick"), (52, 30, b"early")]


@pytest.mark.parametrize("share", [0, 0.6])
def test_draws_favour_the_rare_or_the_far(archive, share):
    archive.visit(sightings(*[(100, 20, episode) for episode in range(3)]))
    rare = 4**-1.5 / (1 + 4**-1.5)
    far = 20**-1.5 / (20**-1.5 + 21**-1.5)
    drawn = [each.place.age == 20 for each in archive.draw(20_000, share, seed=0)]
    assert np.mean(drawn) == pytest.approx((1 - share) * rare + share * far, abs=0.01)


def test_a_draw_counts_as_a_visit(archive):
    drawn = archive.draw(50, 0, seed=0)
    first = sum(each.place.age == 10 for each in drawn)
    assert {each.visits for each in drawn} == {1}
    assert archive.contents().visits.tolist() == [1 + first, 1 + 50 - first]


def test_a_sight_is_as_odd_as_its_rarest_square_is_at_that_place(archive):
    archive.visit(sightings(*[(0, 10, 1)] * 298, squares=[3]))
    archive.visit(sightings((0, 10, 1), (100, 20, 1), squares=[3, 7]))
    seen = sightings((1, 210, 1), (100, 20, 1), (0, 211, 1), (50, 10, 1), squares=[3, 7])
    assert archive.visit(seen).oddness.tolist() == [300 / 2, 1, 0, 0]  # the last: late, and new


def test_staleness_grows_on_old_ground_and_is_soon_made_up_for():
    assert staleness_after(100, steps=4, since_first_seen=201) == 104
    assert staleness_after(100, steps=4, since_first_seen=200) == 84
    assert staleness_after(10, steps=4, since_first_seen=-np.inf) == 0


def test_a_stale_place_is_behind_the_frontier(archive):
    archive.add([place(200, 30)._replace(staleness=11)])
    ages = Counter(each.place.age for each in archive.draw(50_000, frontier_share=1, seed=0))
    assert [age for age, _ in ages.most_common()] == [20, 10, 30]


@given(st.integers(0, 10_000))
def test_oddness_is_what_a_plain_count_gives(seed):
    generator = np.random.default_rng(seed)
    places = generator.integers(5, size=40)
    occupied = generator.random((40, SQUARES)) < 0.01
    usual = UsualSights(5)
    usual.note(places[:25], occupied[:25])
    expected = []
    for own, squares in zip(places[25:], occupied[25:], strict=True):
        there = occupied[places == own]
        expected.append(max(len(there) / there.sum(0)[squares], default=0))
    assert usual.note(places[25:], occupied[25:]) == pytest.approx(expected)


def test_the_oddest_moment_is_tried_first_and_most():
    oddities = Oddities()
    assert oddities.are_odd(np.array([100, 101, 0, 900])) == [1, 3]
    oddities.add(300, "odd")
    oddities.add(900, "odder")
    drawn = [oddities.draw() for _ in range(6)]
    assert drawn == ["odder", "odder", "odd", "odder", "odd", "odder"] and not oddities


@given(st.integers(0, 10_000))
def test_the_index_finds_what_a_plain_loop_does(seed):
    generator = np.random.default_rng(seed)
    keys = np.array([key(x) for x in generator.uniform(0, 100, 60)])
    ages = generator.choice([0, 50, 100, 1000, 2000], 60)
    index = Index(20, radius=10)
    for row in range(20):
        index.append(place(keys[row, 0], ages[row]), visits=1)
    expected = []
    for sight, age in zip(keys[20:], ages[20:], strict=True):
        gaps = np.linalg.norm(keys[:20] - sight, axis=1)
        nearest = np.hypot(gaps / 10, (age - ages[:20]) / 1500).argmin()
        older_by = age - ages[nearest]
        expected.append(nearest if gaps[nearest] <= 10 and abs(older_by) <= 1500 else -1)
    assert index.find(keys[20:], ages[20:]).tolist() == expected
    are_alike = np.abs(keys[20:, :1] - keys[:20, 0]) <= 10
    assert (index.first_ages(keys[20:]) == np.where(are_alike, ages[:20], np.inf).min(1)).all()


def test_a_failure_is_dropped_if_no_retry_gets_past_it():
    retries = Retries()
    hopeless = Failure(start=None, steps=20)
    hard = Failure(start=None, steps=20)
    retries.add(hopeless)
    retries.add(hard)
    assert retries.judge(hard, 33)
    for kept in (2, 2, 1, 1):
        assert not retries.judge(hopeless, 32) and not retries.judge(hard, 20)
        assert len(retries) == kept
    assert retries.draw(np.random.default_rng(0)) is hard


@pytest.mark.parametrize(("cap", "value"), [("MOST_PLACES", 60), ("MOST_BYTES", 300)])
def test_a_full_archive_grows_coarser_and_still_takes_what_is_new(cap, value, monkeypatch):
    monkeypatch.setattr(archive_module, cap, value)
    archive = Archive()
    generator = np.random.default_rng(0)
    for age in range(40):
        keys = generator.normal(size=(30, KEY_SIZE)).astype(np.float32)
        archive.add([place(0, age)._replace(key=own) for own in keys])
        assert 0 < len(archive) < 60
    archive.add([place(1000, 50, b"far")])
    assert b"far" in [each.state for each in archive.contents().places]


def test_a_way_outlives_the_place_that_it_went_through(archive, monkeypatch):
    monkeypatch.setattr(ways, "_SPARE_LEGS", 4)  # so that unused legs are soon dropped
    start = next(each for each, _ in archive.draw(20, 0.5, seed=0) if each.age == 20)
    for age in reversed(range(20)):
        archive.add([place(100, age)])
    archive.add([place(300, 60, after=start.legs[-1].id), place(600, 70, after=12345)])
    contents = archive.contents()
    assert contents.presses_to(contents.places[-1]) == b"100 20;300 60;"
    assert len(contents.places) == 3 and len(archive._ways) < 15


def test_an_archive_comes_back_whole_from_its_file_or_is_refused(archive, tmp_path):
    last = place(300, 60, b"", after=place(100, 20).legs[0].id)
    archive.add([last._replace(staleness=7, zone=24)])
    archive.visit(sightings((1, 11, 1)))
    for age in (90, 80, 85):
        archive.keep_victory(place(400, age, after=place(0, 10).legs[0].id))
    assert archive.contents().presses_to(archive.victory) == b"0 10;400 80;" and len(archive) == 3
    write_archive(path := tmp_path / "archive", archive.contents())
    np.testing.assert_equal(Archive(read_archive(path)).contents(), archive.contents())
    data = path.read_bytes()
    for damaged in (data[:-1], data[:-1] + bytes([data[-1] ^ 1]), b""):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="is damaged"):
            read_archive(path)


@pytest.mark.parametrize("zone", [-2, 25])
def test_an_archive_with_a_zone_off_the_screen_is_refused(archive, tmp_path, zone):
    contents = archive.contents()
    contents.places[0] = contents.places[0]._replace(zone=zone)
    write_archive(path := tmp_path / "archive", contents)
    with pytest.raises(InputError, match="is damaged"):
        read_archive(path)


def explore(config, steps, games=8, actions=(1, 1, 2, 2, 2, 3)):
    """Return the archive of random play, and the episodes with a record."""
    game = find_game(config.env)
    generator = np.random.default_rng(0)
    archive = Archive()
    batch = game.training_batch(config, games)
    states = game.saved_states(config)
    batch = GoingBack(batch, game.spaces(config), states, archive, config, generator)
    slots = np.arange(games)
    for slot in slots:
        batch.reset(slot, 1 + int(slot))
    records = []
    for _ in range(steps):
        outcome = batch.step(generator.choice(actions, games), slots)
        for slot in slots[outcome.terminated | outcome.truncated]:
            records.append(batch.episode(slot))
            batch.reset(slot)
    return archive.contents(), records


def memory_after(route, emulator):
    settings = Config.plain(
        env=route.env, actions=route.action_set, frame_skip=1, stall_steps=0, emulator=emulator
    )
    games = find_game(route.env).batch(settings, 1)
    games.reset(0, 0, {"wait": 0})
    for action in route.actions:
        games.step(np.array([action]), np.array([0]))
    return bytes(games.ram(0))


@pytest.mark.parametrize(
    ("env", "wrapper", "emulator"),
    [
        ("SuperMarioBros-v0", "", "builtin"),
        pytest.param("SuperMarioBros-v0", "", "nes-py", marks=needs_nes_py),
        ("1-2", gym.Wrapper, "builtin"),
        ("SuperMarioBros2-1-1-v0,generated", "", "builtin"),
        (str(ROOT / "examples/stages"), "", "builtin"),
    ],
)
def test_the_presses_to_a_place_lead_to_its_very_state(env, wrapper, emulator):
    config = Config(env=env, go_back=0.9, wrapper=wrapper, sticky=0.1)
    contents, _ = explore(config, 300, games=2 if wrapper else 8)
    game = find_game(config.env)
    states = game.saved_states(config)
    pieced = [each for each in contents.places if each.legs[0].previous != POWER_ON]
    last = max(pieced, key=lambda each: each.age)
    state = states.unpack(last.state)
    games = game.batch(config, 1)
    games.reset(0, 0, {"state": state})
    route = Route.of_presses(states.route_env(state), contents.presses_to(last))
    assert memory_after(route, emulator) == bytes(games.ram(0))


def test_only_episodes_from_power_on_have_a_record():
    _, records = explore(Config(env="SuperMarioBros-v0", go_back=0.7), 700)
    whole = [record for record in records if record]
    assert 0.2 < len(whole) / len(records) < 0.5  # 0.3, and each game's first
    assert all(record["distance"] < 20 * record["length"] for record in whole)


def going_back(env, **settings):
    config = Config(env=env, sticky_frames=0, noops=0, **settings)
    game = find_game(config.env)
    archive = Archive()
    states = game.saved_states(config)
    batch = game.training_batch(config, 1)
    generator = np.random.default_rng(0)
    return GoingBack(batch, game.spaces(config), states, archive, config, generator), archive


def run_right(games, jump=1):
    """Return an episode's first and last x, and its length. Every other action is `jump`."""
    games.reset(0)
    first = games.info(0)["x"]
    steps = 1
    while not np.any(games.step(np.array([jump if steps % 2 else 1]), np.array([0]))[1:]):
        steps += 1
    return first, games.info(0)["x"], steps


def test_a_retry_starts_a_little_before_a_failure():
    games, _ = going_back("1-1", go_back=1, retry_share=1)
    _, death, _ = run_right(games)
    for _ in range(3):
        first, last, steps = run_right(games)
        assert 40 < first < last and abs(last - death) < 20 and 12 <= steps <= 32


@pytest.mark.parametrize(("visits", "least", "most"), [(1, 0.15, 0.4), (5000, 0.7, 1)])
def test_more_episodes_begin_with_random_actions_where_many_have_been(visits, least, most):
    games, archive = going_back("1-1", go_back=1, retry_share=0)
    run_right(games)
    games.tell_archive()
    has_strayed = []
    for _ in range(100):
        archive._index.visits[:] = visits
        games.reset(0)
        pressed = set()
        for _ in range(3):
            games.step(np.array([1]), np.array([0]))
            pressed.add(games.save_state(0).buttons)
        has_strayed.append(pressed != {128 + 2})  # right and B
    assert least < np.mean(has_strayed) < most


@pytest.mark.parametrize(("frontier_share", "probes"), [(0, 0), (0.6, 0.375)])
def test_oddities_get_as_many_starts_as_the_frontier(frontier_share, probes):
    games, _ = going_back("1-1", go_back=1, retry_share=0, frontier_share=frontier_share)
    run_right(games)
    games.tell_archive()
    games.reset(0)
    games.step(np.array([3]), np.array([0]))
    odd = games._moment(0).as_start()
    games._starts.oddities.add(2.0**500, odd)
    starts = [games._starts.choose().start for _ in range(400)]
    assert np.mean([start is odd for start in starts]) == pytest.approx(probes, abs=0.07)


def test_the_way_to_a_flag_is_kept_and_replays_to_it(tmp_path):
    (tmp_path / "flat.txt").write_text(f"M{'-' * 40}F\n{'X' * 42}")
    games, archive = going_back(str(tmp_path / "flat.txt"), go_back=1)
    run_right(games, jump=2)
    contents = archive.contents()
    env = games.save_state(0).level.id
    route = Route.of_presses(env, contents.presses_to(contents.victory))
    assert games.info(0)["flag"] and memory_after(route, "builtin") == bytes(games.ram(0))


@pytest.mark.parametrize("env", ["generated", "1-1,generated"])
def test_generated_stages_stay_out_of_an_archive_that_has_others(env):
    config = Config(env=env, go_back=0.5)
    states = find_game(config.env).saved_states(config)
    contents, _ = explore(config, 100)
    are_real = {states.unpack(each.state).level.is_original for each in contents.places}
    assert are_real == {"1-1" in env}


def test_a_death_is_no_victory():
    games, archive = going_back("1-1", go_back=1)
    run_right(games)
    assert games.info(0)["dead"] and archive.victory is None


def test_the_archive_does_not_depend_on_the_games_reward(monkeypatch):
    # Under a wrapper the rules run in Python, where they can be changed.
    config = Config(env="1-1", go_back=0.9, wrapper=gym.Wrapper, stall_steps=0)
    first, first_records = explore(config, 150, games=2)
    monkeypatch.setattr(judging, "REWARD_PER_PIXEL", -3.0)
    second, second_records = explore(config, 150, games=2)
    assert first_records != second_records
    assert first.legs == second.legs and np.array_equal(first.visits, second.visits)


@pytest.mark.parametrize(
    "env", ["FourRooms-v0", "MiniGrid-Dynamic-Obstacles-8x8-v0", "BreakoutNoFrameskip-v4"]
)
def test_other_games_go_on_from_a_packed_state_as_they_would_have(env):
    config = Config(env=env)
    game = find_game(config.env)
    states = game.saved_states(config)
    games = game.training_batch(config, 2)
    slots = np.arange(2)
    games.reset(0, 5)
    games.reset(1, 6)
    for action in (1, 0, 1, 1):
        games.step(np.array([action, 0]), slots)
    packed = states.pack(games.save_state(0))
    if "Breakout" in env:  # a restored game plays one frame, to have a screen
        games.envs[0].unwrapped.ale.act(0)
    games.reset(1, None, {"state": states.unpack(packed)})
    for action in (0, 1, 0, 0, 1):
        games.step(np.array([action, action]), slots)
    np.testing.assert_array_equal(*games.observations)


@pytest.mark.parametrize(
    ("env", "least_places"),
    [("FourRooms-v0", 25), ("MiniGrid-MultiRoom-N6-v0", 20), ("ALE/Breakout-v5", 5)],
)
def test_other_games_fill_an_archive_and_still_have_whole_episodes(env, least_places):
    contents, records = explore(Config(env=env, go_back=0.8), 600, games=2, actions=[0, 1, 2, 3])
    assert len(contents.places) >= least_places
    assert any(records) and not all(records)

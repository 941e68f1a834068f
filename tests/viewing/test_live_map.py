"""The workers' own games and the archive's places, on the map of the training window."""

import contextlib
import itertools
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

from mario_a3c import Config, record, train
from mario_a3c.curiosity.archive.archive import Archive
from mario_a3c.games.families import find_game
from mario_a3c.games.maps import Spot
from mario_a3c.playing.match import prepare
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.storage.archive_file import read_archive
from mario_a3c.storage.library import find_checkpoint
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.training.spotting import SpottedGames
from mario_a3c.viewing.canvas import Canvas
from mario_a3c.viewing.live import marks, picture
from mario_a3c.viewing.live.playback import Playback
from mario_a3c.viewing.screen import Screen
from tests.conftest import rows, wait_until
from tests.viewing.decoding import columns_of

MARIOS_RED = (248, 56, 0)
RAREST = (240, 249, 33)
EXPLORING = Config(
    preset="debug", env="SuperMarioBros-v0", go_back=0.5, steps=1600, lstm=False, validate_every=0
)


@pytest.fixture(scope="module")
def explored(tmp_path_factory):
    """A run that has an archive, trained with no window."""
    return train(EXPLORING, run_dir=tmp_path_factory.mktemp("explored") / "run", quiet=True)


def atlas_of(env):
    with contextlib.closing(WatchedGame(prepare("random", env=env))) as game:
        return pickle.loads(pickle.dumps(game.tracker.atlas()))  # as Ray would send it


def first_spots(env, count):
    """Return the games after one step, and their spots."""
    games = find_game(env).training_batch(Config(env=env), count)
    games = SpottedGames(games, atlas_of(env))
    for slot in range(count):
        games.reset(slot, seed=slot)
    games.step(np.zeros(count, int), np.arange(count))
    (spots,) = games.take_spots()
    return games, spots


def drawn(live_map, players=()):
    sheet = Canvas(picture.WIDTH, 678)
    live_map.draw(sheet, list(players))
    return sheet.picture


@pytest.mark.parametrize(
    ("env", "stages"), [("SuperMarioBros-v0", 32), ("SuperMarioBros2-v0", 16), ("1-2,lost-1-2", 2)]
)
def test_an_atlas_has_every_stage_and_spots_each_game_on_its_own(env, stages):
    atlas = atlas_of(env)
    games, spots = first_spots(env, 6)
    assert len(atlas.maps) == stages and not games.take_spots()
    for slot, spot in enumerate(spots):
        stage = atlas.maps[spot.stage]
        assert spot.stage == games.info(slot)["stage"] and spot.area == stage.area
        assert (spot.x, spot.y) == stage.locate(games, slot)


def test_a_rollouts_looks_are_spread_over_the_wait_for_the_next():
    looks = [[Spot("1-1", 0, x, 0, None)] for x in range(4)]
    playback = Playback()
    playback.add(0, looks, now=10)
    playback.add(0, looks, now=12)
    assert [playback.at(now)[0].x for now in (12, 12.6, 13.1, 13.9, 99)] == [0, 1, 2, 3, 3]
    playback.add(1, looks, now=12)
    assert len(playback.at(12)) == 2


def test_a_stage_lights_up_when_found_and_has_its_players_and_places():
    atlas = atlas_of("SuperMarioBros-v0")
    _, (start,) = first_spots("SuperMarioBros-v0", 1)
    stage = atlas.maps["2-1"]
    lane = np.s_[96:280, 40:]  # after four that are dark, it has all the height that is left
    with contextlib.closing(picture.LiveMap(atlas, to_find=True)) as live_map:
        assert drawn(live_map)[lane].mean() < 60
        live_map.light_up(["2-1", "36-1", None])
        wait_until(lambda: drawn(live_map)[lane].mean() > 80)
        assert drawn(live_map)[46:94, 40:].mean() < 60 > drawn(live_map)[350:, 40:].mean()

        halfway = start._replace(stage="2-1", area=stage.area, x=stage.picture.shape[1] // 2)
        marios = columns_of(MARIOS_RED, drawn(live_map, [halfway])[94:346])
        assert len(marios) and np.abs(marios - 214).max() < 12
        down_a_pipe = halfway._replace(area=stage.area + 1)
        assert not len(columns_of(MARIOS_RED, drawn(live_map, [down_a_pipe])))

        places = np.array([(stage.area, halfway.x, 100, 1), (stage.area, 300, 100, 50)])
        live_map.mark(marks.Marks({"2-1": places}, 2, fewest_visits=1, most_visits=50))
        rare = columns_of(RAREST, drawn(live_map)[:600])
        assert len(rare) and np.abs(rare - 214).max() < 6


@pytest.mark.parametrize("env", ["generated", "all,lost-levels,generated"])
def test_stages_with_no_lane_of_their_own_share_one(env):
    _, spots = first_spots("generated", 2)
    with contextlib.closing(picture.LiveMap(atlas_of(env), to_find=False)) as live_map:
        assert len(columns_of(MARIOS_RED, drawn(live_map, spots)))


def test_the_window_shows_workers_and_places_and_changes_nothing_that_is_learned(
    explored, monkeypatch
):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr("mario_a3c.training.live_view._SECONDS_BETWEEN_UPDATES", 0.05)
    monkeypatch.setattr(Screen, "size", (1280, 678))
    seen = set()

    def look(screen, shown, title):
        lanes = shown[40:630, 864:]
        seen.update(colour for colour in (MARIOS_RED, RAREST) if len(columns_of(colour, lanes)))

    monkeypatch.setattr(Screen, "show", look)
    watched = train(EXPLORING, render=True, quiet=True)
    assert seen == {MARIOS_RED, RAREST}
    ours, theirs = (find_checkpoint(run).part("policy") for run in (watched, explored))
    assert ours and all(np.array_equal(ours[name], theirs[name]) for name in theirs)
    ours, theirs = (read_archive(RunDirectory(run).archive) for run in (watched, explored))
    assert np.array_equal(ours.visits, theirs.visits)


def test_a_large_archive_is_read_a_part_at_a_time(explored, monkeypatch):
    monkeypatch.setattr(marks, "_MOST_READ_AT_ONCE", 2)
    archive = Archive(read_archive(RunDirectory(explored).archive))
    states = find_game(EXPLORING.env).saved_states(EXPLORING)
    marker = marks.ArchiveMarks(archive, states)
    surveys = [marker.survey().by_stage["1-1"] for _ in archive.census()[0]]
    assert [len(survey) for survey in surveys[:2]] == [2, 4]
    xs = [states.unpack(place.state).referee.x + 8 for place in archive.census()[0]]
    assert surveys[-1][:, 1].tolist() == xs


def test_a_run_is_played_with_its_nearest_place_but_only_on_its_own_game(explored):
    def places(source, **options):
        steps = itertools.islice(WatchedGame(prepare(source, **options)).steps(1), 5)
        return [step.nearest_place() for step in steps]

    visits = read_archive(RunDirectory(explored).archive).visits
    for place in places(explored):
        assert place.visits in visits and len(columns_of(MARIOS_RED, place.picture))
    assert not any(places(explored, env="1-2"))


def test_a_damaged_archive_does_not_stop_a_film(explored, capsys):
    shutil.copytree(explored, "copy")
    RunDirectory(Path("copy")).archive.write_bytes(b"damaged")
    record("copy", "a.png", at=0.5)
    assert capsys.readouterr().err.count("cannot be read") == 1


def test_a_place_whose_state_cannot_be_read_is_shown_by_its_key(explored):
    contents = read_archive(RunDirectory(explored).archive)
    places = [place._replace(state=b"other") for place in contents.places]
    match = prepare(explored)._replace(archive=lambda: Archive(contents._replace(places=places)))
    assert next(WatchedGame(match).steps(1)).nearest_place().picture.shape == (7, 7)


def test_the_log_has_the_panels_inverse_model_and_the_forward_baseline(explored):
    last = rows(explored / "metrics.jsonl")[-1]
    assert 0 <= last["inverse_unaided_accuracy"] <= 1 and last["forward_baseline_loss"] > 0

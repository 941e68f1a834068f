"""What `record` writes, decoded again."""

import collections
import dataclasses
import datetime
import itertools
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence

from mario_a3c import Config, evaluate, record, train
from mario_a3c.curiosity.reading import GatedView, Reading
from mario_a3c.errors import InputError
from mario_a3c.nes import palette
from mario_a3c.playing.evaluation import play_episodes
from mario_a3c.playing.match import prepare
from mario_a3c.playing.nearest_place import NearestPlace
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.viewing import canvas, dashboard
from mario_a3c.viewing.canvas import Canvas
from mario_a3c.viewing.composer import Composer, Showing
from mario_a3c.viewing.labels import split_shared
from mario_a3c.viewing.lineup import Entrant, Lineup
from mario_a3c.viewing.panel import name_guess
from mario_a3c.viewing.screen_film import ScreenFilm
from mario_a3c.viewing.style import Size, Style
from tests.toys import Walk, register, toy_config
from tests.viewing.decoding import columns_of, decoded, enlarged, picture, sound_of

SHORT = {"env": "1-3", "seed": 1}  # random play soon finds the first pit
ROUTES = Path(__file__).parent.parent / "fixtures/mazes"
RATE = 50


@pytest.fixture(scope="module")
def screens():
    return [frame.screen for frame in WatchedGame(prepare("random", **SHORT)).frames(1)]


@pytest.fixture(scope="module")
def curious(debug_run):
    """The game, and an episode's frames."""
    game = WatchedGame(prepare(debug_run, **SHORT))
    return game, list(itertools.islice(game.frames(1), 200))


def test_an_mp4_has_every_frame_at_the_games_speed_and_its_sound(screens, tmp_path):
    path = tmp_path / "new folder/a:b.mp4"
    (episode,) = record("random", path, panel=False, **SHORT)
    encoding, frames = decoded(path)
    assert encoding == ("h264", "yuv420p", RATE) and len(frames) == len(screens)
    for frame, screen in list(zip(frames, screens, strict=True))[::10]:
        assert np.abs(frame[::2, ::2].astype(int) - screen).mean() < 3
    seconds, loudness = sound_of(path)
    assert seconds == pytest.approx(len(frames) / RATE, abs=0.05) and loudness > 0.01
    assert episode["distance"] == evaluate("random", episodes=1, **SHORT)["mean_distance"]
    assert episode["sticky_frames"] == 0.25


def test_a_rate_that_is_no_whole_number_is_kept():
    record("random", "a.mp4", env="mario_a3c:Mario-v0", speed=16, size=240, panel=False)
    assert decoded("a.mp4")[0][2] == 12.5


def test_a_gif_has_the_exact_pixels_and_lasts_as_long_as_the_game(screens, tmp_path):
    record("random", tmp_path / "mario.GIF", panel=False, size=240, **SHORT)
    with Image.open(tmp_path / "mario.GIF") as gif:
        durations = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
        gif.seek(50)
        shown = np.array(gif.convert("RGB"))
    assert min(durations) >= 20 and sum(durations) == len(screens) * 1000 / RATE
    assert np.array_equal(shown, screens[50])
    assert set(map(tuple, shown.reshape(-1, 3))) <= set(map(tuple, palette.RGB))


@pytest.mark.parametrize("panel", [True, False])
def test_1080p_has_whole_pixels_and_no_label_on_the_game(screens, panel):
    options = {"size": " 1080P", "at": "1.5s", "panel": panel, **SHORT}
    shown = picture("random", title="Caf\u0065\u0301\nau lait, Марио", **options)
    assert shown.shape == (1080, 1728 if panel else 1024, 3)
    assert np.array_equal(shown[56:1016, :1024], enlarged(screens[75], 4))
    assert np.array_equal(shown, picture("random", title="Café au lait, Марио", **options))
    assert not np.array_equal(shown[:56], picture("random", title="Tea", **options)[:56])


@given(st.integers(120, 540), st.booleans(), st.sampled_from(["", "W" * 80]))
def test_any_size_has_that_height_and_even_sides(curious, half, panel, title):
    game, frames = curious
    shown = Composer(panel, title=title, size=Size(2 * half)).compose([Showing(game, frames[-1])])
    assert len(shown) == 2 * half and shown.shape[1] % 2 == 0


@pytest.mark.parametrize("name", ["1-2", "4-4", "8-4"])
def test_an_episode_ends_in_the_castle_or_with_the_rescue(name):
    (last,) = collections.deque(WatchedGame(prepare(ROUTES / f"{name}.route")).frames(1), maxlen=1)
    assert last.result["flag"] and last.clock - last.result["frames"] > 5 * RATE
    if name == "1-2":
        sky, status_bar = last.screen[40, 0], last.screen[24:32, 208:232]
        assert sky[2] > 200 and last.position.x > last.record.info["x"] + 64
        assert np.array_equal(status_bar[:, :8], status_bar[:, 16:])  # the clock has run down
    else:
        white = (last.screen[72:170] > 240).all(-1)
        assert white.sum() > 1000 and not last.screen[130, 0].any()  # the thanks, on black


def test_the_panel_changes_as_the_agent_plays(debug_run, cli):
    flags = "--env 1-3 --seed 1 --speed 8 --mute -o mario.mp4"
    status, output, _ = cli("record", debug_run, *flags.split())
    _, frames = decoded("mario.mp4")
    assert status == 0 and "Episode 1" in output and "sticky frames 0.25" in output
    assert frames[0].shape == (540, 864, 3) and sound_of("mario.mp4") is None
    assert frames[0][28:508, :512].size > frames[0].size / 2  # the game has most of the frame
    view, bonus = np.s_[89:136, 524:682], np.s_[443:491, 694:852]
    for part in (view, bonus):
        assert np.abs(frames[0][part].astype(int) - frames[-1][part]).max() > 60


def test_the_panel_shows_each_part_of_a_reading_and_no_more(curious):
    game, frames = curious
    frame = next(frame for frame in reversed(frames) if not frame.result)
    actions = len(game.action_names)

    def panel(guess=None, **changes):
        plain = {"reading": Reading(0.1, None, guess, 3), "surprises": (), "baselines": ()}
        step = dataclasses.replace(frame.record, **plain | changes)
        return Composer(True).compose([Showing(game, frame._replace(record=step))])[28:508, 524:852]

    def guessed_rows(action):
        bars = panel(np.eye(actions)[action])[147:310, 320]
        return np.flatnonzero((bars == canvas.ACCENT).all(-1))

    assert guessed_rows(0).max() < guessed_rows(1).min() <= guessed_rows(actions - 1).min()
    assert not len(columns_of(canvas.ACCENT, panel()[:310]))
    assert not len(columns_of(canvas.ACCENT, panel(reading=None, bonuses=())))
    assert not np.array_equal(panel(surprises=(1.0, 1.0)), panel(surprises=(1.0, 3.0)))
    low, high = (panel(surprises=(1.0, 1.0), baselines=(1.0, last)) for last in (0.5, 1.5))
    assert not np.array_equal(low, high)

    place = NearestPlace(np.full((240, 256, 3), (1, 2, 3), np.uint8), 7, is_same_place=True)
    shown = panel(nearest_place=lambda: place)
    assert len(columns_of((1, 2, 3), shown))
    assert not np.array_equal(shown, panel(nearest_place=lambda: place._replace(visits=8)))

    def gray_width(shares):
        gated = GatedView(np.full((14, 14), 77), shares, change=np.zeros((14, 14)))
        return np.ptp(
            columns_of((77, 77, 77), panel(reading=Reading(0.1, gated=gated))[332:388, :60])
        )

    half_shut = np.tile(np.repeat([1.0, 0.0], 7), (14, 1))
    assert (gray_width(np.ones((14, 14))), gray_width(half_shut)) == (59, 29)


@pytest.mark.parametrize(
    ("guess", "name"),
    [([1 / 3] * 3, "unsure"), ([0.46, 0.44, 0.1], "unsure"), ([0.3, 0.5, 0.2], "b?")],
)
def test_no_guess_is_named_while_the_best_bars_are_level(guess, name):
    assert name_guess(np.array(guess), "abc") == name


def test_the_panel_replays_the_episode_through_its_last_scene():
    game = WatchedGame(prepare("random", **SHORT))
    scene = [frame for frame in game.frames(1) if frame.frames_since_the_end]
    composer = Composer(True)
    panels = [composer.compose([Showing(game, frame)])[28:508, 528:].tobytes() for frame in scene]
    assert len(scene) > RATE and all(a != b for a, b in zip(panels, panels[2:], strict=False))
    assert [step.step for step in scene[0].record.recap] == list(range(game.episodes[0]["length"]))


@given(st.integers(64, 500), st.integers(64, 500), st.booleans(), st.integers(1, 5))
def test_any_shape_is_exactly_that_size(curious, half_width, half_height, panel, players):
    game, frames = curious
    composer = Composer(panel, size=Size(2 * half_height, 2 * half_width))
    shown = composer.compose([Showing(game, frames[50], "a name")] * players)
    assert shown.shape == (2 * half_height, 2 * half_width, 3)


def test_an_upright_film_has_the_panel_below_a_game_of_whole_pixels(screens):
    shown = picture("random", size="1080x1920", at=1.5, **SHORT)
    assert shown.shape == (1920, 1080, 3)
    assert np.array_equal(shown[56:1016, 28:1052], enlarged(screens[75], 4))
    assert len(columns_of(canvas.BAR, shown[1100:1850]))


def test_what_is_true_of_every_player_is_said_once():
    facts = [["1-1", "an agent", "sticky"], ["1-1", "random", "sticky", "greedy"]]
    assert split_shared(facts) == (["1-1", "sticky"], [["an agent"], ["random", "greedy"]])


def test_icm_is_shown_its_own_view_and_a_still_frame_has_no_change_or_baseline(curious):
    game, frames = curious
    observation = frames[50].record.observation
    action = np.eye(len(game.action_names), dtype=np.float32)[0]
    meter = game.match.player.meter
    still = meter.read(observation, action, observation)
    coarse = cv2.resize(observation[..., -1], (14, 14), interpolation=cv2.INTER_AREA)
    assert np.allclose(still.gated.view, coarse, atol=0.01)
    assert still.baseline == pytest.approx(0, abs=1e-6) and not still.gated.change.any()
    moved = meter.read(observation, action, 255 - observation)
    assert moved.baseline > 0.1 and moved.gated.change.any()


@pytest.mark.parametrize("options", [{"env": "CartPole-v1"}, {"observation": "tiles"}])
def test_the_gate_is_drawn_for_numbers_and_for_tiles(options):
    config = Config(
        preset="debug", curiosity="icm", lstm=False, steps=20, validate_every=0, **options
    )
    shown = picture(train(config, quiet=True), at=0.1)
    assert len(np.unique(shown[358:418, 524:584].reshape(-1, 3), axis=0)) > 1


def test_drawing_only_what_changed_gives_the_picture_that_drawing_all_does(curious):
    game, frames = curious
    composer = Composer(True)
    for number, frame in enumerate(frames):
        shown = composer.compose([Showing(game, frame)])
        if number % 23 == 0:
            assert np.array_equal(shown, Composer(True).compose([Showing(game, frame)]))


def test_the_dashboard_puts_endings_the_flag_and_mario_where_they_are_on_the_stage(curious):
    frame = curious[1][-1]
    board = dashboard.Dashboard([], 0, chance=300)
    sheet = Canvas(864, dashboard.HEIGHT)
    board.draw(sheet, frame)
    endings = [("1-3", 1000, False)] * 3 + [("1-3", 2400, True), ("1-1", 100, False)]
    episodes = [dict(zip(("stage", "distance", "flag"), e, strict=True)) for e in endings]
    for step, distance in ((100, 300), (200, 1200)):
        row = {"step": step, "mean_distance": distance, "flag_rate": 0.25}
        board.report(row, episodes, 0.5, datetime.timedelta(seconds=61))
        board.draw(sheet, frame)
    level = frame.position.map
    bars = sheet.picture[36:72, 8:512]
    for colour, x, part in (
        (canvas.BAD, 1000, bars),
        (canvas.GOOD, level.goal_x, bars),
        (canvas.TEXT, frame.position.x, sheet.picture[100:110, 8:400]),
    ):
        assert np.abs(columns_of(colour, part) - 504 * x / level.picture.shape[1]).max() < 6
    curve = (sheet.picture[37:100, 568:852] == canvas.GOOD).all(-1)
    assert curve[:, 144].argmax() > 40 and 0 <= curve[:, -3].argmax() < 4 and curve[:, -3].any()


def test_render_with_no_display_says_so_once_and_films_validations_of_any_game(capsys):
    config = toy_config(register("Walk", Walk), steps=48, episode_steps=40, validate_every=9)
    run = train(config, render=True)
    assert capsys.readouterr().out.count("no display") == 1
    assert 40 <= len(decoded(next((run / "videos").iterdir()))[1]) <= 70  # with its no-ops


def test_the_best_episode_is_filmed_labelled_and_sped_up(cli):
    match = prepare("random", **SHORT)
    scored = list(play_episodes(match, 6))
    flags = "random --env 1-3 --seed 1 --best-of 6 --speed 4x --no-panel -o best.mp4"
    status, output, _ = cli("record", *flags.split())
    best = max(scored, key=lambda episode: episode["distance"])
    assert status == 0 and best["episode"] > 0 and "best of 6" in output
    assert f"{best['length']} steps, distance {best['distance']} in 1-3, died" in output
    screens = [frame.screen for frame in WatchedGame(match).frames([best["episode"]])][::4]
    frames = decoded("best.mp4")[1]
    assert len(frames) == len(screens) and frames[0].shape == (540, 512, 3)
    assert np.abs(frames[9][28:508:2, ::2].astype(int) - screens[9]).mean() < 3
    assert frames[0][526:, :, 0].max() > 180  # the labels
    assert sound_of("best.mp4")[0] == pytest.approx(len(frames) / RATE, abs=0.05)


def test_a_tour_films_each_stage_in_order_with_its_saliency(debug_run):
    options = {"env": "1-3,1-4", "tour": True, "speed": 16, "saliency": "action", "panel": False}
    played = record(debug_run, "tour.mp4", **options)
    assert [episode["stage"] for episode in played] == ["1-3", "1-4"]
    frames = decoded("tour.mp4")[1]
    assert frames[0][100:300].mean() > 100 > frames[-1][100:300].mean()  # sky, and then a castle


def test_versus_shows_both_games_in_step_and_each_plays_as_it_does_alone(cli):
    route = ROUTES / "4-4.route"
    shown = picture("random", versus=route, at=1, size="2064x1152")
    assert shown.shape == (1152, 2064, 3)
    for source, left in (("random", 0), (route, 1040)):
        frames = WatchedGame(prepare(source, env="4-4")).frames(1)
        screen = next(itertools.islice(frames, RATE, None)).screen
        assert np.array_equal(shown[76:1036, left : left + 1024], enlarged(screen, 4))
    flags = ("--speed", 16, "--size", 240, "-o", "both.mp4")
    status, output, _ = cli("record", route, "--versus", "random", *flags)
    first, second, _ = output.splitlines()
    alone = evaluate("random", env="4-4", episodes=1)["mean_distance"]
    assert status == 0 and first.startswith("4-4.route: Episode 1")
    assert first.endswith("cleared (no sticky frames)") and second.startswith("random: Episode 1")
    assert f"distance {alone:.0f} in" in second and second.endswith("(sticky frames 0.25)")


def test_versus_speeds_up_whoever_is_still_playing_after_the_others_ending():
    winner = prepare(ROUTES / "4-4.route")
    idle = prepare("random", env="4-4", greedy=True)
    idle = idle._replace(settings=dataclasses.replace(idle.settings, episode_steps=600))
    played = []
    lineup = Lineup([Entrant("a", winner), Entrant("b", idle)], ghosts=[])
    moments = ScreenFilm(Style(panel=False), played).moments([lineup])
    frames = [moment.seconds * RATE for moment in moments]
    first, second = (episode["frames"] for episode in played)
    assert set(frames[: first + 5 * RATE]) == {1} and frames[second - 2] == 1 / 8


def test_a_learning_film_shows_the_same_start_at_four_ages():
    # Ages are kept between the supervisor's naps, so the run must outlast several of them.
    config = Config(preset="debug", env="1-3", steps=3000, lstm=False, curiosity="none")
    run = train(dataclasses.replace(config, validate_every=0), quiet=True)
    played = record(run, "ages.mp4", learning=True, speed=16, seed=1)
    ages = [episode["age"] for episode in played]
    assert ages[0] == 0 and ages == sorted(set(ages)) and len(ages) == 4 and ages[3] >= 3000
    first = decoded("ages.mp4")[1][0]
    youngest = first[38:518, :512].astype(int)
    oldest = first[556:1036, 520:].astype(int)
    assert np.abs(youngest - oldest).mean() < 3 and youngest.mean() > 100
    assert 4 * youngest.size > 0.85 * first.size


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"path": "a.avi"}, r"\.mp4, \.gif or \.png"),
        *(({"size": size}, "even height") for size in ("4k", 2160, 721, "", True)),
        *(({"size": size}, "even sides") for size in ("1921x1080", "8000x400", "0x0", "720x")),
        ({"title": "x" * 81}, "at most 80"),
        ({"title": "It's \N{MUSHROOM}"}, "cannot draw '\N{MUSHROOM}'"),
        ({"at": 1}, "for a .png"),
        ({"path": "a.png", "speed": 2}, "for a video"),
        ({"path": "a.png", "at": 999}, "the film lasts"),
        ({"versus": ["random"] * 9}, "at most 8"),
        ({"versus": "random", "encoder": "tests.toys:Walk"}, "only for an agent that was trained"),
        ({"race": "random", "noops": 5}, "leave out --noops"),
        ({"crowd": 0}, "from 1 to 1,000"),
        ({"crowd": 1001}, "from 1 to 1,000"),
        ({"crowd": 5, "env": "CartPole-v1"}, "one of Mario's stages"),
        ({"crowd": 5, "env": "SuperMarioBros-v0"}, "one of Mario's stages"),
        ({"crowd": 5, "best_of": 3}, "leave out --best-of"),
        ({"crowd": 5, "panel": True}, "leave out --panel"),
        ({"versus": "nobody"}, "nobody"),
        ({"race": "random", "env": "CartPole-v1"}, "one of Mario's stages"),
        ({"learning": True}, "run directory"),
        ({"saliency": "action"}, "needs a network"),
    ],
)
def test_what_cannot_be_filmed_is_refused_with_nothing_written(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        record("random", **{"path": "a.mp4"} | SHORT | options)
    assert not list(tmp_path.glob("*a.*"))


@pytest.mark.parametrize("curiosity", ["none", "episodic"])
def test_surprise_is_not_filmed_where_nothing_is_predicted(curiosity):
    config = toy_config(register("Walk", Walk), steps=8, curiosity=curiosity, validate_every=0)
    with pytest.raises(InputError, match="nothing surprises it"):
        record(train(config, quiet=True), "a.mp4", saliency="curiosity")


@pytest.mark.parametrize("name", ["mine.png", "mine.mp4"])
def test_a_file_of_the_users_is_not_replaced(name):
    Path(name).write_text("mine")
    with pytest.raises(InputError, match="not ours"):
        record("random", name, **SHORT)
    assert Path(name).read_text() == "mine"

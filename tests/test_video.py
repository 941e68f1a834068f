import dataclasses

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence
from toys import Walk, register, toy_config

from mario_a3c import Config, evaluate, record, train
from mario_a3c.games.mario.game import CLOSING_FRAMES
from mario_a3c.games.mario.nes import palette
from mario_a3c.playing.evaluation import play_episodes
from mario_a3c.playing.match import prepare
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.viewing import panel
from mario_a3c.viewing.composer import Composer

SHORT = {"env": "1-3", "seed": 1}  # random play soon finds the first pit


def decoded(path):
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(stream)]
        codec = stream.codec_context
        return (codec.name, codec.pix_fmt, stream.average_rate), frames


@pytest.fixture(scope="module")
def screens():
    return [screen for screen, _ in WatchedGame(prepare("random", **SHORT)).frames(1)]


def test_an_mp4_has_every_emulator_frame_at_the_games_speed(screens, tmp_path):
    (episode,) = record("random", tmp_path / "new folder/a:b.mp4", panel=False, **SHORT)
    encoding, frames = decoded(tmp_path / "new folder/a:b.mp4")
    assert encoding == ("h264", "yuv420p", 60) and len(frames) == len(screens)
    no_ops = len(frames) - CLOSING_FRAMES - 4 * episode["length"]
    assert -3 <= no_ops <= 30
    for frame, screen in list(zip(frames, screens, strict=True))[::10]:
        assert np.abs(frame[::2, ::2].astype(int) - screen).mean() < 3
    assert len({frame.tobytes() for frame in frames}) > len(frames) / 2
    assert episode["distance"] == evaluate("random", episodes=1, **SHORT)["mean_distance"]


def test_a_gif_has_the_exact_pixels_and_lasts_as_long_as_the_game(screens, tmp_path):
    record("random", tmp_path / "mario.GIF", panel=False, **SHORT)
    with Image.open(tmp_path / "mario.GIF") as gif:
        durations = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
        gif.seek(50)
        picture = np.array(gif.convert("RGB"))
    assert min(durations) >= 20 and sum(durations) == pytest.approx(
        len(screens) * 1000 / 60, abs=25
    )
    assert np.array_equal(picture, screens[60].repeat(2, 0).repeat(2, 1))
    assert set(map(tuple, picture.reshape(-1, 3))) <= set(map(tuple, palette.RGB))


def test_the_panel_changes_as_the_agent_plays(debug_run, cli, tmp_path):
    status, output, _ = cli("record", debug_run, "--env", "1-3", "--seed", 1, "-o", "mario.mp4")
    _, frames = decoded(tmp_path / "mario.mp4")
    assert status == 0 and "Episode 1" in output and frames[0].shape == (480, 832, 3)
    view, trace = np.s_[58:127, 528:816], np.s_[392:452, 528:816]
    for part in (view, trace):
        assert np.abs(frames[0][part].astype(int) - frames[-1][part]).max() > 60


def test_render_with_no_display_says_so_once_and_writes_videos(cli, tmp_path):
    flags = ("--preset", "debug", "--steps", 40, "--run-dir", "run")
    status, output, _ = cli("train", "--render", *flags)
    assert status == 0 and output.count("no display") == 1
    assert len(decoded(tmp_path / "run/videos/step-000000000040.mp4")[1]) > 160


def test_video_records_each_validation_of_any_pixel_game():
    env = register("Walk", Walk)
    run = train(
        toy_config(env, steps=48, episode_steps=40, validate_every=9, video=True), quiet=True
    )
    assert 40 <= len(decoded(next((run / "videos").iterdir()))[1]) <= 70  # with its no-ops


def test_the_best_episode_is_filmed_labelled_and_sped_up(cli, tmp_path):
    scored = list(play_episodes(prepare("random", **SHORT), 6))
    flags = "random --env 1-3 --seed 1 --best-of 6 --speed 4x --no-panel -o best.mp4"
    status, output, _ = cli("record", *flags.split())
    best = max(scored, key=lambda episode: episode["distance"])
    assert status == 0 and best["distance"] > scored[0]["distance"] and "best of 6" in output
    assert f"{best['length']} steps, distance {best['distance']} in 1-3, died" in output
    frames = decoded("best.mp4")[1]
    assert 0 <= len(frames) - best["length"] - CLOSING_FRAMES // 4 <= 9
    assert np.median(frames[0][-20:]) < 40  # the banner


def test_a_tour_films_each_stage_in_order_with_its_saliency():
    options = {"env": "1-3,1-4", "tour": True, "speed": 16, "saliency": "action", "panel": False}
    played = record("1-1", "tour.mp4", **options)
    assert [episode["stage"] for episode in played] == ["1-3", "1-4"]
    frames = decoded("tour.mp4")[1]
    assert frames[0][100:300].mean() > 100 > frames[-1][100:300].mean()  # sky, and then a castle


def test_a_learning_film_shows_the_same_start_at_four_ages(cli):
    config = Config(preset="debug", env="1-3", steps=2000, lstm=False, curiosity="none")
    run = train(dataclasses.replace(config, validate_every=0), quiet=True)
    played = record(run, "ages.mp4", learning=True, speed=8, seed=1)
    ages = [episode["age"] for episode in played]
    assert ages[0] == 0 and 500 <= ages[1] < 1000 <= ages[2] < ages[3] == 2000
    frames = decoded("ages.mp4")[1]
    first = np.split(frames[0][:240].astype(int), 4, axis=1)
    assert frames[0].shape == (264, 1040, 3) and np.abs(first[0] - first[3]).mean() < 3


def test_an_agent_with_no_curiosity_gets_no_box_for_it():
    gaps = {}
    for name in ("1-1", "1-1-curious"):
        playthrough = WatchedGame(prepare(name))
        picture = Composer(True).compose(playthrough, *next(playthrough.frames(1)))
        gaps[name] = tuple(picture[400, 512 + 160])
    assert gaps == {"1-1": panel.TRACK, "1-1-curious": panel.BACKGROUND}

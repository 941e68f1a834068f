"""Many episodes at once on the stage's map."""

import contextlib
import itertools
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from mario_a3c import record
from mario_a3c.games.batch import EnvBatch
from mario_a3c.mario.rules import ram
from mario_a3c.playing.evaluation import play_episodes
from mario_a3c.playing.match import prepare
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.viewing import canvas
from mario_a3c.viewing.crowd.direction import speeds_of
from mario_a3c.viewing.crowd.tracks import Tracks
from mario_a3c.viewing.crowd.world import World
from tests.viewing.decoding import columns_of, decoded, picture, sound_of

SHORT = {"env": "1-3", "seed": 1}  # random play soon finds the first pit
CASTLE = Path(__file__).parent.parent / "fixtures/mazes/4-4.route"
DRAWN = Path(__file__).parent.parent.parent / "examples/stages/first-steps.txt"
MARIOS_RED = (248, 56, 0)
STATUS_BAR = 32
RATE = 50


class Holding:
    """A user's own player, which can play only one game at a time."""

    def __init__(self, action):
        self.action = action

    def reset(self):
        pass

    def act(self, observation):
        return self.action


@contextlib.contextmanager
def tracks_of(match, size, sprites=None):
    stage = match.game.map
    with contextlib.closing(Tracks(match, stage, sprites or stage.sprites(), size)) as tracks:
        tracks.play()
        yield tracks


@pytest.mark.parametrize("power_up", [0, 2])
def test_a_sprite_is_pixel_for_pixel_the_mario_on_the_screen(power_up):
    match = prepare(Holding(0), noops=0)
    game = WatchedGame(match)
    sprites = match.game.map.sprites()
    frames = game.frames(1)
    next(frames)
    games = EnvBatch([game.env])
    memory = games.ram(0)
    memory[ram.POWER_UP] = power_up
    memory[ram.IS_SMALL] = not power_up
    memory[ram.PLAYER_STATE] = 0  # he enters the stage again, and the game loads his colours
    screen = next(itertools.islice(frames, 150, None)).screen
    x, y, pose = sprites.now(games, 0)
    rgba = sprites.picture(pose)
    left = x - sprites.centre[0]
    top = y - sprites.centre[1] + STATUS_BAR
    is_opaque = rgba[..., 3] > 0
    assert is_opaque.sum() > (300 if power_up else 100)
    assert np.array_equal(screen[top : top + 32, left : left + 16][is_opaque], rgba[is_opaque, :3])


def test_the_film_has_the_episodes_of_an_evaluation_and_the_stages_music(cli):
    played = record("random", "crowd.mp4", crowd=6, size="320x180", speed=4, **SHORT)
    scored = sorted(play_episodes(prepare("random", **SHORT), 6), key=lambda one: one["episode"])
    for key in ("distance", "length", "return"):
        assert [one[key] for one in played] == [one[key] for one in scored]
    frames = decoded("crowd.mp4")[1]
    seconds, loudness = sound_of("crowd.mp4")
    assert frames[0].shape == (180, 320, 3) and loudness > 0.01
    assert seconds == pytest.approx(len(frames) / RATE, abs=0.05)
    flags = "random --env 1-3 --seed 1 --crowd 6 --at 0 -o crowd.png"
    assert cli("record", *flags.split())[1].startswith("0 of 6 cleared 1-3, mean distance")


def test_each_death_leaves_a_mark_where_it_happened_and_not_before():
    match = prepare("random", **SHORT)
    stage = match.game.map
    with tracks_of(match, 5) as tracks:
        world = World(stage, stage.sprites(), tracks)
        nobody = tracks.at(0)[:0]
    deaths = sorted(tracks.fates, key=lambda fate: fate.step)
    assert np.array_equal(world.draw(deaths[0].step - 1, nobody), stage.picture)
    marked = np.flatnonzero((world.draw(tracks.steps, nobody) != stage.picture).any((0, 2)))
    distances = np.abs(marked[:, None] - [fate.sprite.x for fate in deaths])
    assert distances.min(0).max() == 0 and distances.min(1).max() < 6


@pytest.mark.parametrize("at", [3, 12, 20])
def test_the_camera_keeps_the_pack_in_view(at):
    view = picture(CASTLE, crowd=1, at=at)[48:464]
    assert 200 < np.median(columns_of(MARIOS_RED, view[100:340])) < 760


def test_a_crowd_that_is_stuck_is_sped_through_and_takes_no_more_memory_for_its_length():
    match = prepare(Holding(0))
    sprites = match.game.map.sprites()  # which keep a console of their own
    with tracks_of(match, 1, sprites):  # so that nothing is first loaded under the measure
        pass
    tracemalloc.start()
    with tracks_of(match, 1, sprites) as tracks:
        kept, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        speeds = speeds_of(tracks)
    assert tracks.steps / tracks.steps_per_second > 100 and kept < 100 * tracks.steps
    assert speeds[0] == 1 and (1 / speeds).sum() / tracks.steps_per_second < 12


def test_a_player_that_gains_no_ground_is_stopped_after_half_a_minute():
    (episode,) = record(Holding(0), "still.png", crowd=1, size=240, at=0)
    seconds = episode["length"] * prepare(Holding(0)).settings.frame_skip / RATE
    assert seconds == pytest.approx(30, abs=1) and episode["ending"] == "ran out of time"


@pytest.mark.parametrize("env", ["generated", "generated-3", str(DRAWN)])
def test_any_stage_has_an_upright_crowd(env):
    played = record(Holding(1), "crowd.png", crowd=2, env=env, at=0.5, size="540x960")
    assert len(played) == 2 and played[0]["stage"] == played[1]["stage"]
    shown = picture(Holding(1), crowd=2, env=env, at=0.5, size="540x960")
    assert shown.shape == (960, 540, 3) and len(columns_of(MARIOS_RED, shown[96:600]))


def test_a_learning_film_has_each_age_in_turn_above_a_growing_curve(run_copy):
    rows = (f'{{"step": {step}, "mean_distance": {step}}}\n' for step in range(1, 2000))
    (run_copy / "metrics.jsonl").write_text("".join(rows))
    played = record(run_copy, "ages.mp4", crowd=2, learning=True, speed=16, **SHORT)
    ages = [episode["age"] for episode in played]
    assert ages[0] == 0 and ages == sorted(ages) and len(ages) == 2 * len(set(ages)) > 4
    frames = decoded("ages.mp4")[1]
    assert len(frames) * 16 / RATE < 60

    def reach(frame):
        is_curve = np.abs(frame[484:, 488:].astype(int) - canvas.GOOD).sum(-1) < 150
        return np.flatnonzero(is_curve.any(0)).max(initial=0)

    assert reach(frames[0]) < 10 < reach(frames[len(frames) // 2]) < 440 < reach(frames[-1])

"""What the buttons control, and scenes in which they do nothing, on ROMs made here."""

from pathlib import Path

import numpy as np
import pytest

from mario_a3c import Config
from mario_a3c.curiosity.archive.archive import Archive
from mario_a3c.curiosity.archive.going_back import GoingBack
from mario_a3c.games.families import find_game
from mario_a3c.games.saved_states import NO_ZONE
from mario_a3c.nes import buttons
from mario_a3c.playing.nearest_place import PlaceFinder
from tests.curiosity.test_archive import explore
from tests.games.test_roms import ACTION, ONLY, forget_roms
from tests.nes.roms import NO_AUDIO_IRQ, PICTURE_OFF, at_video, rom, store

FRAMES_LEFT, STEP, WORLD, WAS_START, IS_PAUSED = range(1, 6)  # addresses in the game's RAM


READ_BUTTONS = f"{store(0x4016, 1, 0)} ldx #8; next: lda $4016; lsr; ror 0; dex; bne next"


def still_room(moved_by=buttons.RIGHT, also=""):
    """A button moves a white square of 8 pixels along the lines from 81 on."""
    each_frame = f"""
        {READ_BUTTONS}
        lda 0; and #{moved_by}; beq draw; inc {STEP}
        draw: {store(0x2003, 0)} {store(0x2004, 80, 1, 0)} lda {STEP}; sta $2004
        {also}
    """
    colours = at_video(0x3F00) + store(0x2007, 0x0F) + at_video(0x3F13) + store(0x2007, 0x30)
    setup = NO_AUDIO_IRQ + PICTURE_OFF + colours + at_video(0)
    setup += store(0x2000, 0x80) + store(0x2001, 0x1E)
    return rom(setup, nmi=each_frame, patterns=(bytes(16) + b"\xff" * 16).ljust(8192, b"\0"))


def scrolling_room():
    """A moves the square. Right changes the whole backdrop, as scrolling would."""
    backdrop = f"{at_video(0x3F00)} lda 0; and #{buttons.RIGHT}; beq set; lda #1; set: sta $2007;"
    return still_room(buttons.A, also=backdrop + at_video(0))


def trapdoor(frames, then=""):
    """Right changes the colour, and Start pauses. Down starts a fall into a brighter world."""
    each_frame = f"""
        {READ_BUTTONS}
        lda {FRAMES_LEFT}; beq listen; dec {FRAMES_LEFT}; bne paint; inc {WORLD}; {then}; jmp paint
        listen: lda 0; and #{buttons.START}; cmp {WAS_START}; sta {WAS_START}; beq walk
        eor {IS_PAUSED}; sta {IS_PAUSED}
        walk: lda {IS_PAUSED}; bne paint
        lda 0; and #{buttons.RIGHT}; beq fall; inc {STEP}
        fall: lda 0; and #{buttons.DOWN}; beq paint; lda #{frames}; sta {FRAMES_LEFT}
        paint: {at_video(0x3F00)} lda {WORLD}; asl; asl; asl; asl; sta 0
        lda {STEP}; lsr; lsr; lsr; and #1; ora 0; sta $2007; {at_video(0)}
    """
    setup = NO_AUDIO_IRQ + PICTURE_OFF + store(0x2000, 0x80) + store(0x2001, 0x0A)
    return rom(setup, nmi=each_frame)


@pytest.fixture(autouse=True)
def _no_rom_is_remembered():
    yield
    forget_roms()


def after(cartridge, *actions):
    """Return the game's saved states, and one game in which those actions have been taken."""
    Path("game.nes").write_bytes(cartridge)
    config = Config(env="game.nes", sticky_frames=0, noops=0)
    game = find_game(config.env)
    games = game.batch(config, 1)
    games.reset(0, 0)
    for action in ("noop", *actions):
        games.step(np.array([ACTION[action]]), ONLY)
    return game.saved_states(config), games


def player_after(cartridge, *actions):
    """Return whether he has control, and his zone."""
    states, games = after(cartridge, *actions)
    (has_control,), (zone,) = states.find_players([games.save_state(0)])
    return has_control, zone


@pytest.mark.parametrize("column", range(5))
@pytest.mark.parametrize(("room", "action"), [(still_room, "right"), (scrolling_room, "A")])
def test_the_player_is_where_the_buttons_change_the_picture(room, action, column):
    steps = (51 * column + 25) // 6  # of six pixels each, to the middle of that column
    assert player_after(room(), *[action] * steps) == (True, 1 * 5 + column)


def test_a_screen_that_only_changes_all_over_shows_no_zone():
    assert player_after(trapdoor(200)) == (True, NO_ZONE)


def test_control_that_comes_only_later_marks_no_player():
    assert player_after(trapdoor(60), "down") == (False, NO_ZONE)


@pytest.mark.parametrize("room", [still_room, scrolling_room, lambda: trapdoor(200)])
def test_moments_are_judged_together_as_they_are_alone(room):
    states, games = after(room())
    moments = []
    for action in np.random.default_rng(0).choice(["right", "A", "start", "down"], 80):
        games.step(np.array([ACTION[action]]), ONLY)
        moments.append(games.save_state(0))

    def judged(some):
        return list(zip(*states.find_players(some), states.are_in_scenes(some), strict=True))

    alone = [judged([moment])[0] for moment in moments]
    assert len(set(alone)) > 1
    for count in (0, 7, len(moments), 3):
        assert judged(moments[:count]) == alone[:count]


def test_a_watched_game_is_looked_up_with_its_player():
    states, games = after(still_room())
    config = Config(env="game.nes", go_back=1)
    contents, _ = explore(config, 200, games=4, actions=[ACTION["right"]])
    assert len(contents.places) >= 5  # one for each zone of the way, at least
    finder = PlaceFinder(lambda: Archive(contents), find_game(config.env).spaces(config), states)
    for place in contents.places:
        games.reset(0, options={"state": states.unpack(place.state)})
        assert finder.search_for(games, place.age)().is_same_place


@pytest.mark.parametrize(
    ("frames", "action", "is_scene"),
    [(200, "right", False), (200, "down", True), (40, "down", False), (200, "start", True)],
)
def test_a_scene_is_a_long_loss_of_control(frames, action, is_scene):
    states, games = after(trapdoor(frames), action)
    before = states.pack(games.save_state(0))
    assert states.are_in_scenes([games.save_state(0)]).tolist() == [is_scene]
    assert states.pack(games.save_state(0)) == before


@pytest.mark.parametrize("action", ["down", "start"])
def test_a_scene_is_played_out_until_the_buttons_work_again(action):
    states, games = after(trapdoor(200), action, "noop")
    state, presses = states.past_scene(games.save_state(0))
    assert 96 < len(presses) < 200 + 2 * 104  # its own Start may pause the game for a round
    games.reset(0, options={"state": state})
    step = games.ram(0)[STEP]
    for _ in range(8):
        games.step(np.array([ACTION["right"]]), ONLY)
    assert games.ram(0)[STEP] > step and games.ram(0)[WORLD] == (action == "down")


def test_a_scene_stops_short_of_a_crash():
    states, games = after(trapdoor(200, then="jam"), "down")
    state, presses = states.past_scene(games.save_state(0))
    games.reset(0, options={"state": state})
    assert 180 < len(presses) < 200 and games.ram(0)[FRAMES_LEFT]


def test_a_scene_ends_only_an_episode_from_the_archive():
    states, games = after(trapdoor(200))
    config = Config(env="game.nes", go_back=1, retry_share=0)
    spaces = find_game(config.env).spaces(config)
    games = GoingBack(games, spaces, states, Archive(), config, np.random.default_rng(0))

    def steps_survived(*actions):
        games.reset(0)
        for step, action in enumerate(actions):
            if games.step(np.array([ACTION[action]]), ONLY).terminated[0]:
                return step
        return len(actions)

    assert steps_survived(*["right"] * 32, *["down"] * 32) == 64
    assert steps_survived(*["down"] * 64) < 64
    games.reset(0)  # which goes on from the end of that fall
    assert games.ram(0)[FRAMES_LEFT] < 24


def test_the_way_through_scenes_replays_to_its_very_state():
    states, _ = after(trapdoor(200))
    config = Config(env="game.nes", go_back=1, episode_steps=40)
    actions = [ACTION["right"]] * 30 + [ACTION["down"]]
    contents, _ = explore(config, 400, games=4, actions=actions)
    exact = Config.plain(env="game.nes", actions="every", frame_skip=1)
    replay = find_game(config.env).batch(exact, 1)
    worlds = set()
    for place in contents.places:
        replay.reset(0, options={"wait": 0})
        for press in contents.presses_to(place):
            replay.step(np.array([press]), ONLY)
        assert states.pack(replay.save_state(0)) == place.state
        assert replay.ram(0)[FRAMES_LEFT] < 24 and not replay.ram(0)[IS_PAUSED]
        worlds.add(replay.ram(0)[WORLD])
    assert max(worlds) > 0


def test_laps_of_one_room_grow_stale_and_stay_out_of_the_archive():
    after(still_room())  # whose square comes back in at the left
    config = Config(env="game.nes", go_back=0, episode_steps=3000)
    contents, _ = explore(config, 2500, games=1, actions=[ACTION["right"]])
    assert max(place.age for place in contents.places) < 200  # else each would have a twin


def test_a_new_zone_in_old_scenery_is_stale():
    after(still_room())
    config = Config(env="game.nes", go_back=0, episode_steps=3000)
    crawl = [ACTION["noop"]] * 15 + [ACTION["right"]]  # a zone takes about 140 steps
    contents, _ = explore(config, 700, games=1, actions=crawl)
    last = max(contents.places, key=lambda place: place.age)
    assert {place.zone for place in contents.places} >= {5, 6, 7, 8} and last.staleness > 100

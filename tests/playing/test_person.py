"""A person's play, without the window: buttons, taking over, routes and races."""

import itertools
import json
import shutil
from pathlib import Path

import numpy as np
import pygame
import pytest
from mario_a3c.wrappers import ACTION_SETS
from PIL import Image

from mario_a3c import record
from mario_a3c.errors import InputError
from mario_a3c.playing.match import prepare
from mario_a3c.playing.person import YOU, Person, nearest_action
from mario_a3c.playing.route_recorder import RouteRecorder
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.viewing.controls import Controls
from mario_a3c.viewing.ghost import GHOST_COLOURS, Ghost
from mario_a3c.viewing.session import PlaySession, taking_turns

ROUTES = Path(__file__).parent.parent / "fixtures/mazes"
LEFT, RIGHT = 64, 128


def route(name, *presses, env="1-1"):
    fields = {"format": "mario-a3c route", "format_version": 1, "env": env, "actions": "paper"}
    Path(name).write_text(json.dumps(fields | {"frame_skip": 1, "waits": [0], "presses": presses}))
    return Path(name)


def frames_of(source):
    """Without their screens, which would take hundreds of megabytes."""
    return [frame._replace(screen=None) for frame in WatchedGame(prepare(source)).frames(1)]


def saved(frames, path, env="1-1"):
    recorder = RouteRecorder(prepare("random", env=env), path)
    for frame in frames:
        recorder.note(frame)
    recorder.close()
    return recorder.has_saved


@pytest.mark.parametrize(
    ("held", "actions", "expected"),
    [
        ("", "paper", "noop"),
        ("left A B", "paper", "left+A+B"),
        ("left A", "simple", "A"),
        ("left B", "simple", "left"),
        ("down", "simple", "noop"),
        ("right B up", "complex", "right+B"),
    ],
)
def test_buttons_become_the_nearest_action(held, actions, expected):
    names = ACTION_SETS[actions]
    assert names[nearest_action(set(held.split()), names)] == expected


def test_a_gamepad_holds_buttons_and_a_short_tap_is_not_lost():
    controls = Controls()

    def send(kind, **details):
        controls.handle(pygame.event.Event(kind, details))

    send(pygame.CONTROLLERAXISMOTION, axis=pygame.CONTROLLER_AXIS_LEFTX, value=30_000)
    send(pygame.CONTROLLERBUTTONDOWN, button=pygame.CONTROLLER_BUTTON_X)
    send(pygame.CONTROLLERBUTTONDOWN, button=pygame.CONTROLLER_BUTTON_A)
    send(pygame.CONTROLLERBUTTONUP, button=pygame.CONTROLLER_BUTTON_A)
    assert [controls.buttons(), controls.buttons()] == [{"right", "A", "B"}, {"right", "B"}]
    send(pygame.CONTROLLERAXISMOTION, axis=pygame.CONTROLLER_AXIS_LEFTX, value=-900)
    assert controls.buttons() == {"B"}


@pytest.mark.parametrize("slips", [{}, {"sticky": 0.5, "sticky_frames": 0.9}])
def test_buttons_slip_for_the_agent_and_never_for_who_takes_over(slips):
    match = prepare("random", noops=0, **slips)
    presses = itertools.cycle([{"left"}, {"right"}])
    person = Person(match.player.spaces, lambda: next(presses), match.player)
    game = WatchedGame(match._replace(player=person))
    wanted = {"left": LEFT, "right": RIGHT}
    slipped = {True: 0, False: 0}
    for frame in itertools.islice(taking_turns(game, 1), 400):
        step = frame.record
        person.is_playing = step.step < 20 or step.step > 50
        buttons = wanted.get(game.action_names[step.action])
        if buttons:
            slipped[step.note == YOU] += frame.position.buttons != buttons
    assert slipped[True] == 0 < slipped[False]


def test_a_person_alone_has_every_button_on_every_frame_and_no_slips():
    for asked in ({"alone": True, "human": True}, {"alone": False, "human": False, "ghost": "it"}):
        settings = PlaySession(prepare("random", sticky=0.5), **asked).match.settings
        assert (settings.sticky, settings.sticky_frames, settings.frame_skip) == (0, 0, 1)


def test_turns_with_a_curious_agent_surprise_it_and_replay_as_a_route_slips_and_all(debug_run):
    match = prepare(debug_run, seed=1)
    person = Person(match.player.spaces, lambda: {"left"}, match.player)
    game = WatchedGame(match._replace(player=person))
    frames = []
    for frame in itertools.islice(taking_turns(game, 1), 130):
        frames.append(frame)
        person.is_playing = 4 <= frame.record.step < 9
    yours = {frame.record for frame in frames if frame.record.note == YOU}
    assert [game.action_names[step.action] for step in yours] == ["left"] * 5
    assert any(step.reading.bonus > 0 and step.levels.argmax() != step.action for step in yours)
    assert match.settings.sticky_frames and saved(frames, Path("ours.route"))
    replayed = frames_of("ours.route")[: len(frames)]
    assert [frame.position for frame in replayed] == [frame.position for frame in frames]


def test_a_route_through_a_pipe_is_saved_without_its_cutscenes():
    frames = frames_of(ROUTES / "1-2.route")
    assert len({frame.position.area for frame in frames}) > 1
    assert saved(frames, Path("again.route"), "1-2")
    assert [frame.position for frame in frames_of("again.route")] == [f.position for f in frames]


def test_only_a_better_episode_replaces_a_route():
    mine = route("mine.route", ["right", 60])
    before = mine.read_bytes()
    short, far = (frames_of(route("other.route", ["right", n])) for n in (20, 80))
    assert not saved(short, mine) and not saved(far[:1], mine) and not saved(frames_of(mine), mine)
    assert mine.read_bytes() == before
    assert saved(far, mine) and frames_of(mine)[-1].position.x == far[-1].position.x


def test_a_route_of_another_stage_or_any_other_file_is_not_replaced():
    shutil.copy(ROUTES / "4-4.route", "castle.route")
    Path("notes.route").write_text("my notes")
    for name, message in (
        ("castle.route", "through 4-4"),
        ("notes.route", "not a mario-a3c route"),
    ):
        with pytest.raises(InputError, match=message):
            saved([], Path(name))


@pytest.fixture
def ghost():
    return Ghost(prepare(route("ghost.route", ["right", 80], ["right+A", 20], ["right", 30])), "")


def test_the_ghost_is_drawn_where_it_was_at_that_frame_and_then_is_an_arrow(ghost):
    played = frames_of("ghost.route")
    idle = list(WatchedGame(prepare(route("idle.route", ["noop", 1]))).frames(1))

    def drawn(frame):
        screen = frame.screen.copy()
        ghost.draw(screen, frame)
        rows, columns = np.nonzero((screen != frame.screen).any(-1))
        return len(rows), columns.mean(), rows.mean()

    size, column, row = drawn(idle[90])
    place = played[90].position
    assert 60 < size < 300 and place.x > 100 and place.y < 170
    assert abs(column - place.x - 8) < 6 and abs(row - place.y - 24) < 6
    assert played[-1].position.x > 260 and drawn(idle[0]._replace(clock=999))[1] > 236
    ahead = idle[0]._replace(position=idle[0].position._replace(x=700, camera=600))
    assert drawn(ahead)[1] < 20


def test_the_gap_is_how_much_later_the_runner_gets_to_the_same_place(ghost):
    late = frames_of(route("late.route", ["noop", 25], ["right", 80]))
    assert ghost.lead(late[80]) == pytest.approx(-0.5, abs=0.03)
    assert ghost.describe(late[99]).startswith("2.00 s, 0.5") and "behind" in ghost.describe(
        late[99]
    )
    assert {ghost.lead(frame) for frame in frames_of("ghost.route")} == {0}
    assert ghost.lead(frames_of(route("quick.route", ["right+B", 70]))[69]) > 0.1


@pytest.mark.parametrize(
    ("yours", "its", "start"),
    [
        ((True, 500, 9), (True, 550, 9), "Won: cleared in 10.00 s, and the ghost cleared in 11.00"),
        ((False, 60, 99), (True, 660, 9), "Lost: got to 99"),
        ((False, 60, 99), (False, 9, 98), "Won"),
        ((False, 60, 99), (False, 9, 99), "A tie"),
    ],
)
def test_who_won(ghost, yours, its, start):
    person, ghost.episode = (
        dict(zip(("flag", "frames", "distance"), e, strict=True)) for e in (yours, its)
    )
    assert ghost.verdict(person).startswith(start)


def test_a_race_is_filmed_with_its_ghost_and_its_verdict(ghost):
    (episode,) = record(route("idle.route", ["noop", 50]), "race.png", race="ghost.route")
    assert (
        episode["verdict"] == f"Lost: got to 40, and the ghost got to {ghost.episode['distance']}"
    )
    game = np.array(Image.open("race.png"))[28:508, :512]
    assert np.flatnonzero((game == GHOST_COLOURS[0]).all(-1).any(0)).min() > 470  # the arrow

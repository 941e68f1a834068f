"""A person's play, without the window: buttons, taking over, routes and races."""

import numpy as np
import pygame
import pytest

from mario_a3c import trace
from mario_a3c.playing.match import prepare
from mario_a3c.playing.person import Person, nearest_action
from mario_a3c.playing.takes import Takes
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.viewing.controls import Controls
from mario_a3c.viewing.race import Ghost, verdict
from mario_a3c.viewing.sitting import Sitting
from mario_a3c.wrappers import ACTION_SETS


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


def test_turns_with_a_curious_agent_surprise_it_and_replay_as_a_route(tmp_path):
    match = prepare("1-1-curious", seed=1)
    person = Person(match.player.spaces, lambda: {"left"}, match.player)
    playthrough = WatchedGame(match._replace(player=person))
    takes, records = Takes(playthrough, tmp_path / "ours.route"), {}
    for _, record in playthrough.frames(1):
        takes.note(record)
        records[record.step], person.is_playing = record, 4 <= record.step < 9
        if record.step == 30:
            break
    assert takes.close()
    yours = [record for record in records.values() if record.note == "you"]
    assert [record.action for record in yours] == [ACTION_SETS["paper"].index("left")] * 5
    assert any(r.bonuses[-1] > 0 and r.levels.argmax() != r.action for r in yours)
    replayed = [(row["x"], row["y"]) for row in trace(tmp_path / "ours.route")]
    assert replayed[:31] == [(record.info["x"], record.info["y"]) for record in records.values()]
    assert len(replayed) <= 61


def test_the_ghost_is_drawn_where_the_agent_was_at_that_frame():
    sitting = Sitting(prepare("random", env="1-3"), alone=False, human=False, race=True)
    ghost, plain, haunted = Ghost(sitting._rival), *(WatchedGame(sitting.match) for _ in "ab")
    ghost.haunt(haunted)
    step = trace("random", env="1-3", noops=0)[11]
    frames = zip(range(4 * 12), plain.frames(1), haunted.frames(1), strict=False)
    *_, (_, (without, _), (screen, _)) = frames
    rows, columns = np.nonzero((screen != without).any(-1))
    assert 60 < len(rows) < 300 and step["x"] > 50
    assert abs(columns.mean() - step["x"] - 8) < 6 and abs(rows.mean() - step["y"] - 24) < 6


@pytest.mark.parametrize(
    ("yours", "its", "start"),
    [
        ((True, 600, 9), (True, 660, 9), "You win: you cleared in 10.00 s, it cleared in 11.00 s"),
        ((False, 60, 99), (True, 660, 9), "The agent wins: you got to 99"),
        ((False, 60, 99), (False, 9, 98), "You win"),
        ((False, 60, 99), (False, 9, 99), "A tie"),
    ],
)
def test_who_won(yours, its, start):
    person, agent = (
        dict(zip(("flag", "frames", "distance"), e, strict=True)) for e in (yours, its)
    )
    assert verdict(person, agent, 60).startswith(start)

"""The overlay must mean something, and lie where its meaning is."""

import itertools

import numpy as np
import pytest

from mario_a3c import Config
from mario_a3c.playing import saliency
from mario_a3c.playing.agent import Agent
from mario_a3c.playing.match import prepare
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.viewing.overlays import tinted

CELLS = saliency.CELLS
PATCHES = 4


def marked_and_other(heat, generator):
    """Return masks of the hottest patches, and of as many from among the rest."""
    order = np.argsort(-heat, axis=None)
    masks = np.zeros((2, CELLS**2), bool)
    masks[0, order[:PATCHES]] = True
    masks[1, generator.choice(order[PATCHES:], PATCHES, replace=False)] = True
    return masks.reshape(2, CELLS, CELLS)


def test_hiding_what_is_marked_changes_the_action_and_the_surprise_more_than_hiding_as_much():
    match = prepare("1-1-curious", seed=1)
    player = match.player
    generator = np.random.default_rng(0)
    shifts = []
    drops = []
    steps = list(WatchedGame(match, filmed=False).steps(1))
    for record, following in list(itertools.pairwise(steps))[10::8]:
        seen = record.observation
        previous = steps[record.step - 1].action
        views = saliency.hidden(
            seen, marked_and_other(record.explanations["action"](), generator), player.spaces
        )
        told = player.policy.distribution.as_previous(np.full(2, previous))
        outputs = player.policy.decide(views, told, player.policy.blank_memory(2)).outputs
        shifts.append(np.abs(player.policy.distribution.expected(outputs) - record.levels).sum(1))

        masks = marked_and_other(record.explanations["curiosity"](), generator)
        masks = np.concatenate([masks, np.zeros((CELLS**2 - 1, CELLS, CELLS), bool)])
        action = player.policy.distribution.encode(np.full(len(masks), record.action))
        before, after = (
            saliency.faded(view, masks, player.spaces) for view in (seen, following.observation)
        )
        errors = player.meter.reader.errors(before, action, after)
        drops.append(1 - errors[:2] / errors[2])
    assert len(shifts) > 15
    marked, other = np.mean(shifts, 0)
    assert marked > 3 * other and np.mean(np.greater(*np.transpose(shifts))) > 0.8
    marked, other = np.mean(drops, 0)
    assert marked > max(other, 0) + 0.1


@pytest.mark.parametrize(("observation", "cell"), [("pixels", (6, 1)), ("tiles", (2, 2))])
def test_the_patch_that_holds_mario_is_drawn_over_mario(observation, cell):
    agent = Agent(Config.plain(observation=observation))
    frame = next(WatchedGame(prepare(agent, noops=0)).frames(1))
    record = frame.record
    record.explanations["action"] = lambda: np.pad([[1.0]], [(n, CELLS - 1 - n) for n in cell])
    change = np.abs(tinted(frame, "action").astype(int) - frame.screen).sum(-1)
    rows, columns = np.nonzero(change > 0.6 * change.max())
    mario = record.info["y"] + 24, record.info["x"] + 8
    assert np.abs(np.subtract((rows.mean(), columns.mean()), mario)).max() < 16

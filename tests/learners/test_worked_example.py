"""The update that docs/algorithm.md works out by hand is the one that A3C makes."""

import re
from types import SimpleNamespace

import numpy as np
import pytest

from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.actor_critic import A3C
from mario_a3c.learners.rollout import Rollout
from mario_a3c.maths import losses
from mario_a3c.networks.network import Network, flatten
from mario_a3c.runtime import tf
from mario_a3c.settings.groups.learner import LearnerSettings
from tests.conftest import ROOT

PAGE = (ROOT / "docs/algorithm.md").read_text(encoding="utf-8")
EXAMPLE = PAGE.partition("### One update, in numbers")[2].partition("\n### ")[0]
NUMBER = r"-?\d+\.\d+"


def columns_of(text):
    """Return each column of numbers in the text's tables as [T, 1], by its heading."""
    columns = {}
    for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
        headings, _, *rows = (line.strip("| ").split(" | ") for line in table.splitlines())
        for heading, *cells in zip(headings, *rows, strict=True):
            if re.fullmatch(NUMBER, cells[0]):
                columns[heading] = np.float32(cells)[:, None]
    return columns


def table_policy(chances, values):
    """Return a policy with its own logits and value for each step. Action 0 has those chances."""
    network = Network(seed=0)
    logits = network.vector("logits", np.log(np.stack([chances, 1 - chances], -1)))
    critic = network.vector("values", values)
    return SimpleNamespace(
        spaces=Spaces((1,), 2),
        networks={"policy": network},
        view=lambda observations: observations,
        unroll=lambda observations, previous, memory: (logits, critic, memory),
    )


def rollout_to_a_death(rewards, values):
    blank = np.zeros(rewards.shape, np.float32)
    terminated = np.zeros(rewards.shape, bool)
    terminated[-1] = True
    return Rollout(
        observations=np.zeros((len(rewards) + 1, 1), np.float32),
        memory=blank[:1],
        previous=blank,
        outputs=blank,
        actions=blank.astype(int),
        values=values,
        next_values=np.roll(values, -1, 0),
        rewards=rewards,
        terminated=terminated,
        truncated=blank.astype(bool),
    )


def test_every_number_of_the_worked_example_is_the_learners():
    columns = columns_of(EXAMPLE)
    given = {name: float(value) for name, value in re.findall(rf"`(\w+)` = ({NUMBER})", EXAMPLE)}
    learning_rate = float(re.search(rf"learning rate of ({NUMBER})", EXAMPLE)[1])
    policy = table_policy(columns.pop("pi(a)"), columns["V"])
    rollout = rollout_to_a_death(columns.pop("r"), columns.pop("V"))

    def learner(**changes):
        settings = LearnerSettings(normalize_advantages=False, **given | changes)
        return A3C(settings, policy, np.random.default_rng(0))

    network = policy.networks["policy"]
    logits, values = network.variables.values()
    steps = learner().steps_of(rollout)
    log_chances = losses.log_probability(logits, steps.actions)
    actual = {
        "delta": learner(gae_lambda=0).steps_of(rollout).advantages,
        "A": steps.advantages,
        "R": steps.returns,
        "-A ln pi(a)": losses.policy_gradient_loss(log_chances, steps.advantages),
        "(V - R)^2": losses.value_loss(values, steps.returns),
        "H": losses.entropy(logits),
    }
    gradients, means = learner().gradients(steps, np.float32(given["entropy_weight"]))
    network.load(flatten(network.named_weights()) - learning_rate * gradients["policy"])
    actual["New pi(a)"] = tf.nn.softmax(logits)[..., 0]
    actual["New V"] = values.numpy()
    assert actual.keys() == columns.keys()
    for heading, printed in columns.items():
        np.testing.assert_allclose(actual[heading], printed, atol=5e-4, err_msg=heading)

    actor, critic, entropy = (
        float(means[name]) for name in ("policy_loss", "value_loss", "entropy")
    )
    loss = actor + given["value_weight"] * critic - given["entropy_weight"] * entropy
    printed = re.findall(NUMBER, re.search("give the loss: (.*)", EXAMPLE)[1])
    expected = [actor, given["value_weight"], critic, given["entropy_weight"], entropy, loss]
    assert list(map(float, printed)) == pytest.approx(expected, abs=5e-4)

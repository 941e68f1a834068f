"""Films of several players: everyone who is named plays, each with its own parts."""

import os
import shutil
from pathlib import Path

import gymnasium as gym
import pytest

from examples.bonus import RIDE
from mario_a3c import Config, load_agent, record, train
from mario_a3c.errors import InputError
from mario_a3c.playing.match import prepare
from mario_a3c.viewing.lineup import at_ages, line_up, run_of
from mario_a3c.viewing.session import PlaySession

CASTLE = Path(__file__).parent.parent / "fixtures/mazes/4-4.route"
QUICK = {"speed": 16, "size": 240, "mute": True}


class Doubled(gym.RewardWrapper):
    def reward(self, reward):
        return 2 * reward


class Tripled(gym.RewardWrapper):
    def reward(self, reward):
        return 3 * reward


def flat(shape):
    import keras

    return keras.layers.Dense(8)


def trained(folder, **own):
    settings = {"env": "CartPole-v1", "curiosity": "none", "lstm": False, "validate_every": 0}
    return train(Config(preset="debug", steps=80, **settings | own), run_dir=folder, quiet=True)


@pytest.fixture(scope="module")
def doubled(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("doubled") / "run", wrapper=Doubled, encoder=flat)


@pytest.fixture(scope="module")
def tripled(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("tripled") / "run", wrapper=Tripled)


def payments(played):
    """How many times the game's return each player's wrappers paid."""
    return [one.get("shaped_return", one["return"]) / one["return"] for one in played]


def test_a_wrapper_and_an_encoder_go_to_the_agent_that_was_trained_with_them(doubled):
    own = {"wrapper": Doubled, "encoder": flat}
    assert payments(record(doubled, "a.mp4", versus="random", **own, **QUICK)) == [2, 1]
    assert payments(record("random", "a.mp4", versus=doubled, **own, **QUICK)) == [1, 2]


def test_two_agents_have_two_wrappers_in_whichever_order_they_are_named(doubled, tripled):
    played = record(
        doubled, "a.mp4", versus=tripled, wrapper=[Tripled, Doubled], encoder=flat, **QUICK
    )
    assert payments(played) == [2, 3]
    with pytest.raises(InputError, match=r"needs the wrapper .*Tripled"):
        record(doubled, "b.mp4", versus=tripled, wrapper=Doubled, encoder=flat)


def test_a_wrapper_that_nobody_was_trained_with_is_the_first_players_alone():
    options = {"env": "CartPole-v1", "versus": "random", **QUICK}
    assert payments(record("random", "a.mp4", wrapper=Doubled, **options)) == [2, 1]
    with pytest.raises(InputError, match="Tripled is for no player"):
        record("random", "a.mp4", wrapper=[Doubled, Tripled], **options)


def test_each_age_of_a_run_has_its_parts_and_may_have_an_opponent(doubled):
    own = {"wrapper": Doubled, "encoder": flat}
    *ages, opponent = record(doubled, "a.mp4", learning=True, versus="random", **own, **QUICK)
    assert len(ages) > 1 and set(payments(ages)) == {2} and ages[0]["age"] == 0
    assert opponent["agent"] == "random" and payments([opponent]) == [1]


def test_an_agent_that_is_already_loaded_takes_its_encoder_too(doubled):
    assert record(load_agent(doubled), "a.mp4", wrapper=Doubled, encoder=flat, **QUICK)


def test_each_age_of_a_run_shows_the_users_own_bonus(tmp_path):
    run = trained(tmp_path / "run", curiosity=RIDE)
    (agent, _) = line_up(run, ["random"], [], {"curiosity": RIDE}).players
    for age in at_ages(agent, run_of(run), (0, 1)):
        assert age.match.player.meter


def test_a_person_races_a_wrapped_agent_without_its_wrapper():
    session = PlaySession(prepare("random", wrapper=Doubled), alone=False, human=False, ghost="it")
    assert not session.match.settings.wrapper


def test_every_opponent_and_every_ghost_is_played(cli):
    flags = "--versus random --versus 1-1 --race random --race random --env 1-3 --episodes 2"
    quick = "--best-of 2 --speed 16 --size 240 -o a.mp4"
    status, output, _ = cli("record", "random", *flags.split(), *quick.split())
    names = [line.partition(": Episode")[0] for line in output.splitlines() if ": Episode" in line]
    assert status == 0 and names == ["random", "random (2)", "1-1"] * 2
    assert output.count("and the ghost") == 2 * len(names)


def test_greedy_and_noops_go_to_the_players_that_they_suit():
    lineup = line_up("1-1", [CASTLE, "random"], [], {"greedy": True, "noops": 7})
    agent, _, chance = (player.match for player in lineup.players)
    assert [player.match.player.greedy for player in lineup.players] == [True, False, False]
    assert agent.settings.noops == chance.settings.noops == 7


@pytest.mark.parametrize("role", ["agent", "versus", "race"])
def test_a_film_never_replaces_a_file_that_it_reads(role):
    shutil.copy(CASTLE, "mine.route")
    os.link("mine.route", "film.mp4")
    with pytest.raises(InputError, match="also an input"):
        record(**{"agent": "random", "path": "film.mp4", role: "mine.route"})
    assert Path("mine.route").read_bytes() == CASTLE.read_bytes()

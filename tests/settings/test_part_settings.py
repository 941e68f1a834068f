"""How a Config holds a user's part and its arguments."""

import dataclasses
import functools
import pickle

import gymnasium as gym
import pytest

import mario_a3c
from mario_a3c import Config, parts


class Scaled(gym.Wrapper):
    def __init__(self, env, k=1, name=""):
        super().__init__(env)
        self.k = k


def test_each_config_holds_its_own_part():
    ways = [functools.partial(Scaled, k=2), functools.partial(Scaled, k=object)]
    ways += [lambda env, k=k: Scaled(env, k) for k in (3, 4)]
    configs = [Config(env="CartPole-v1", wrapper=way) for way in ways]
    configs += [dataclasses.replace(configs[2], seed=1), pickle.loads(pickle.dumps(configs[0]))]
    made = [mario_a3c.make_env(config).get_wrapper_attr("k") for config in configs]
    assert made == [2, object, 3, 4, 3, 2]
    assert [c.wrapper for c in configs[:2]] == [f"{__name__}:Scaled({a})" for a in ("k=2", "...")]
    with pytest.raises(ValueError, match="name it yourself"):
        mario_a3c.make_env(Config(env="CartPole-v1", wrapper=str(configs[0].wrapper)))


def test_a_typed_part_takes_plain_arguments():
    own = parts.trust(wrapper=f" {__name__}:Scaled (name = 'a:b',k=[1,-2.5] )")
    assert own == {"wrapper": f"{__name__}:Scaled(k=[1, -2.5], name='a:b')"}
    assert mario_a3c.make_env(Config(env="CartPole-v1", **own)).get_wrapper_attr("k") == [1, -2.5]


@pytest.mark.parametrize("call", ["(2)", "(k=print(1))", "(k=x)", "(**{})", "(k=1)(k=2)", "(...)"])
def test_arguments_that_are_not_keywords_with_plain_values_are_refused(call):
    with pytest.raises(ValueError, match="keywords with plain values"):
        parts.trust(wrapper=f"{__name__}:Scaled{call}")

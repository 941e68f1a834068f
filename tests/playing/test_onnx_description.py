"""Each kind of agent is played on its bare game, by what its ONNX file says and nothing else."""

import dataclasses
import json
import pkgutil
import re

import gymnasium as gym
import numpy as np
import pytest

from examples.onnx_player import draw_action, first_inputs, play_episode
from mario_a3c import Config, make_env, wrappers
from mario_a3c.games.doom import Maze
from mario_a3c.games.spaces import Spaces
from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.stages.levels import parse_levels
from mario_a3c.storage.library import find_checkpoint
from mario_a3c.training.weights import first_checkpoint
from tests.conftest import ROOT
from tests.playing.test_onnx import exported
from tests.toys import AlwaysPaid, Blank, Walk, register

Box = gym.spaces.Box


class Described(gym.Wrapper):
    """A bare game with the pace and the actions that a file describes."""

    def __init__(self, env, metadata):
        super().__init__(env)
        self.frames = json.loads(metadata["frames_per_action"])
        self.takes_the_brighter = "brighter of the last two" in metadata["preprocessing"]
        self.metadata_of_file = metadata

    def for_the_game(self, action):
        entries = self.metadata_of_file
        if "game_actions" in entries:
            return json.loads(entries["game_actions"])[action]
        low = np.array(json.loads(entries["action_low"]))
        high = np.array(json.loads(entries["action_high"]))
        stretched = low + (action.reshape(low.shape) + 1) / 2 * (high - low)
        return stretched.astype(np.float32)

    def reset(self, **options):
        observation, info = self.env.reset(**options)
        if "one step of the action fire" in self.metadata_of_file["preprocessing"]:
            fire = json.loads(self.metadata_of_file["action_names"]).index("fire")
            observation, *_ = self.step(fire)
        return observation, info

    def step(self, action):
        seen = []
        total = 0.0
        for _ in range(self.frames):
            observation, reward, terminated, truncated, info = self.env.step(
                self.for_the_game(action)
            )
            seen.append(observation)
            total += reward
            if terminated or truncated:
                break
        if self.takes_the_brighter:
            observation = np.maximum(*seen[-2:])
        return observation, total, terminated, truncated, info


def cropped(env, rows):
    height, width = env.observation_space.shape
    space = Box(0, 255, (height - int(rows), width), np.uint8)
    return gym.wrappers.TransformObservation(env, lambda frame: frame[int(rows) :], space)


def stacked(env, count):
    env = gym.wrappers.FrameStackObservation(env, int(count), padding_type="reset")
    return gym.wrappers.TransformObservation(env, lambda stack: np.moveaxis(stack, 0, -1), None)


def flattened(env):
    return gym.wrappers.DtypeObservation(gym.wrappers.FlattenObservation(env), np.float32)


INSTRUCTIONS = {
    r"A frame loses (\d+) pixels at the top": cropped,
    r"A frame is scaled to (\d+) x": lambda env, side: wrappers.Resize(env, int(side)),
    r"The frames of the last (\d+) steps are stacked": stacked,
    r"An observation is flattened": flattened,
    r"(mario_a3c\S+) turns": lambda env, name: pkgutil.resolve_name(name)(env),
}


def as_described(bare_game, metadata):
    env = Described(bare_game, metadata)
    for sentence in metadata["preprocessing"].split(". "):
        for pattern, wrap in INSTRUCTIONS.items():
            found = re.match(pattern, sentence)
            if found:
                env = wrap(env, *found.groups())
    return env


def bare_mario(metadata):
    """Its view is the one of the shape that the file gives."""
    shape = re.search(r"The bare game shows (.*?) values", metadata["preprocessing"])[1]
    view = {"240 x 256": "gray", "240 x 256 x 3": "rgb", "2048": "ram"}[shape]
    return MarioEnv(parse_levels(metadata["env"]), "builtin", view=view)


def bare_atari(metadata):
    assert "skips no frames and gives gray screens" in metadata["preprocessing"]
    return gym.make(metadata["env"], frameskip=1, obs_type="grayscale")


def bare_atari_ram(metadata):
    assert "skips no frames and gives its RAM" in metadata["preprocessing"]
    return gym.make(metadata["env"], frameskip=1)


def bare_doom(metadata):
    return Maze(metadata["env"])


def bare_registered(metadata):
    return gym.make(metadata["env"])


def new_agent(env, **settings):
    config = Config(env=env, curiosity="none", hidden_size=8, **settings)
    with make_env(config) as game:
        return first_checkpoint(config, Spaces.of(game))


def on_1_1(name):
    agent = find_checkpoint(name)
    return dataclasses.replace(agent, config=dataclasses.replace(agent.config, env="1-1"))


def uneven_bounds():
    """Its actions are a table, and its last has no upper bound."""
    actions = Box(np.float32([[10, -3], [0, 5]]), np.float32([[20, -1], [0.5, np.inf]]))
    return register("Bounds", lambda: Blank(Box(-1, 1, (3,)), actions))


def actions_from_minus_one():
    actions = gym.spaces.Discrete(3, start=-1)
    return register("Start", lambda: Blank(gym.spaces.Discrete(5), actions))


def breakout_ram():
    env = "toys/BreakoutRam-v0"
    gym.registry.pop(env, None)
    gym.register(env, "ale_py.env:AtariEnv", kwargs={"game": "breakout", "obs_type": "ram"})
    return env


# Each kind's agent, its bare game, and the frames that its action is held for.
KINDS = {
    "pixels": (lambda: find_checkpoint("1-1"), bare_mario, 6),
    "closeup": (lambda: on_1_1("player"), bare_mario, None),
    "tiles": (lambda: on_1_1("player-tiles"), bare_mario, None),
    "LSTM": (lambda: find_checkpoint(ROOT / "tests/fixtures/release-0.1/lstm"), bare_mario, None),
    "vectors": (lambda: new_agent("CartPole-v1"), bare_registered, 1),
    "continuous": (lambda: new_agent("Pendulum-v1"), bare_registered, 1),
    "uneven bounds": (lambda: new_agent(uneven_bounds()), bare_registered, 1),
    "actions from -1": (lambda: new_agent(actions_from_minus_one()), bare_registered, 1),
    "own pictures": (lambda: new_agent(register("Walk", Walk), frame_skip=3), bare_registered, 3),
    "MiniGrid": (lambda: new_agent("MiniGrid-DoorKey-5x5-v0"), bare_registered, 1),
    "FourRooms": (lambda: new_agent("FourRooms-v0"), bare_registered, 1),
    "Atari": (lambda: find_checkpoint("Breakout-v5"), bare_atari, 4),
    "Atari RAM": (lambda: new_agent(breakout_ram()), bare_atari_ram, 4),
    "Doom": (lambda: find_checkpoint("doom-sparse"), bare_doom, 4),
}


def without_slips(config):
    """Return the settings with no random start and no sticky frames, which a bare game lacks."""
    is_mario = bool(parse_levels(config.env))
    changes = {"sticky_frames": 0} if is_mario else {}
    if is_mario or "Breakout" in config.env:
        changes["noops"] = 0
    return dataclasses.replace(config, **changes)


@pytest.mark.parametrize("kind", KINDS)
def test_the_bare_game_played_as_described_is_the_game_that_the_agent_knows(kind):
    make_agent, make_bare_game, frames = KINDS[kind]
    agent = make_agent()
    session = exported(agent)
    metadata = session.get_modelmeta().custom_metadata_map
    settings = json.loads(metadata["settings"])
    frames = frames or agent.config.frame_skip
    assert json.loads(metadata["frames_per_action"]) == settings.get("frame_skip", 1) == frames
    assert ("held for" in metadata["preprocessing"]) == (frames > 1)

    with (
        make_env(without_slips(agent.config)) as own,
        make_env(without_slips(Config(env=metadata["env"], **settings))) as from_settings,
        as_described(make_bare_game(metadata), metadata) as described,
    ):
        assert Spaces.of(from_settings) == agent.spaces
        assert tuple(json.loads(metadata["action_names"])) == Spaces.of(own).action_names
        envs = (own, from_settings, described)
        results = [(env.reset(seed=0)[0], 0, False) for env in envs]
        inputs = first_inputs(session)
        names = [output.name for output in session.get_outputs()]
        generator = np.random.default_rng(0)
        for _ in range(30):
            observation, reward, terminated = results[0]
            for other in results[1:]:
                np.testing.assert_allclose(other[0], observation, atol=1e-4)
                assert other[1:] == (pytest.approx(reward, abs=1e-4), terminated)
            if terminated:
                break
            inputs["observation"] = results[-1][0][None]
            outputs = dict(zip(names, session.run(names, inputs), strict=True))
            action = draw_action(outputs, generator)
            inputs["previous_action"] = np.array([action])
            if "memory" in inputs:
                inputs["memory"] = outputs["next_memory"]
            results = [env.step(action)[:3] for env in envs]
            if isinstance(own.unwrapped, Blank):  # whose observations ignore its actions
                expected = own.unwrapped.last_action
                np.testing.assert_allclose(described.unwrapped.last_action, expected, atol=1e-5)


def test_the_walker_keeps_its_score_when_played_as_described():
    session = exported(find_checkpoint("BipedalWalker-v3"))
    metadata = session.get_modelmeta().custom_metadata_map
    with as_described(bare_registered(metadata), metadata) as env:
        returns = [play_episode(session, env, seed)["return"] for seed in range(3)]
    assert np.median(returns) > 290


def test_noise_is_described():
    metadata = exported(new_agent("1-1", noise=0.4)).get_modelmeta().custom_metadata_map
    assert "top 40% of a frame with noise" in metadata["preprocessing"]
    assert json.loads(metadata["settings"])["noise"] == 0.4


@pytest.mark.parametrize("kind", ["wrapper", "inner_wrapper"])
def test_nothing_is_claimed_that_a_users_wrapper_may_change(kind):
    agent = new_agent(register("Walk", Walk), frame_skip=3, **{kind: AlwaysPaid})
    name_alone = str(getattr(agent.config, kind))  # as a file holds it
    config = dataclasses.replace(agent.config, **{kind: name_alone})
    session = exported(dataclasses.replace(agent, config=config))
    metadata = session.get_modelmeta().custom_metadata_map
    sizes = {"frame_skip": 3, "frame_size": 42, "frame_stack": 4}
    assert json.loads(metadata["settings"]) == sizes | {kind: name_alone}
    assert not {"frames_per_action", "game_actions"} & metadata.keys()
    assert "may change the observations" in metadata["preprocessing"]


def test_an_agent_whose_game_is_not_here_is_exported_with_no_guess_at_it():
    env = uneven_bounds()
    agent = new_agent(env)
    del gym.registry[env]
    metadata = exported(agent).get_modelmeta().custom_metadata_map
    assert json.loads(metadata["settings"]) == {}
    assert not {"frames_per_action", "action_low"} & metadata.keys()
    assert "held for" not in metadata["preprocessing"]
    assert "stretches -1 to 1 over the bounds" in metadata["usage"]

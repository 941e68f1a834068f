"""What an ONNX file says of how to play it.

The settings alone cannot tell that: `frame_skip` is 4 for a game of vectors too, which ignores it.
So the agent's environment is built, and the description is read from the wrappers that it has.
"""

import contextlib
import dataclasses
import json
from typing import Any

import gymnasium as gym
import numpy as np

from mario_a3c import parts, wrappers
from mario_a3c.errors import InputError
from mario_a3c.games.atari import AtariEnv, FireOnReset
from mario_a3c.games.families import find_game
from mario_a3c.games.game import Game
from mario_a3c.games.spaces import Spaces
from mario_a3c.settings.config import Config
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.wrappers import closeup
from mario_a3c.wrappers.base import layers

# What decides how an agent sees and acts, where its game has a use for it.
_SETTINGS = ("frame_skip", "frame_size", "frame_stack", "actions", "observation")
_SETTING_OF = {
    wrappers.FrameSkip: "frame_skip",
    wrappers.Resize: "frame_size",
    wrappers.FrameStack: "frame_stack",
}
_GRAY = "as (77 R + 150 G + 29 B) >> 8"
# The only wrappers of Gymnasium's own that a `Game` adds here.
_BORROWED = (gym.wrappers.TimeLimit, gym.wrappers.TransformAction)


def describe(agent: Checkpoint) -> dict[str, str]:
    """Return the file's metadata. docs/onnx.md explains each entry."""
    config = agent.config
    game = _game_if_known(config)
    steps = _preprocessing_steps(agent, game) if game else None
    # A user's wrapper is code that the file does not hold, and it may change the actions too.
    facts = _action_facts(steps, agent.spaces) if steps and not config.wrapper else {}
    action_names = agent.spaces.action_names  # which the oldest files lack
    if steps and facts:
        action_names = Spaces.of(steps[-1]).action_names
    return {
        "agent": agent.caption,
        "env": config.env,
        "settings": json.dumps(_settings(agent, game, steps)),
        "action_names": json.dumps(action_names),
        **{name: json.dumps(value) for name, value in facts.items()},
        "preprocessing": " ".join(_preprocessing(agent, game, steps)),
        "usage": " ".join(_usage(agent, knows_actions=bool(facts))),
    }


def _game_if_known(config: Config) -> Game | None:
    try:
        return find_game(config.env)
    except InputError:  # a drawn stage whose file is not here
        return None


def _preprocessing_steps(agent: Checkpoint, game: Game) -> list[gym.Wrapper] | None:
    """Return the wrappers that we put on the agent's game, from the inside out.

    Return None if they cannot be known: the game is not installed or is no longer the same, or the
    agent had an inner wrapper, on whose observations all that follows it depends.
    """
    config = agent.config
    if config.inner_wrapper:
        return None
    settings = dataclasses.replace(config.game_settings, wrapper="", reward="game")
    try:
        env = game.make_env(settings)
    except InputError:
        return None
    with contextlib.closing(env):
        if not config.wrapper and Spaces.of(env) != agent.spaces:
            return None
        steps = []
        for layer in layers(env):
            is_ours = type(layer).__module__.startswith("mario_a3c.")
            if not is_ours and not isinstance(layer, _BORROWED):
                break  # from here in, it is what `gymnasium.make` gives
            steps.append(layer)
        return steps[::-1]


def _settings(
    agent: Checkpoint, game: Game | None, steps: list[gym.Wrapper] | None
) -> dict[str, Any]:
    """Return the settings that decide what the agent sees and what its actions mean."""
    config = agent.config
    if game is None:
        names = set(_SETTINGS)
    elif steps is None:
        # Whether a setting has an effect is unknown, but one that is left out gets its default.
        defaults = Config(env=config.env)
        names = {name for name in _SETTINGS if getattr(config, name) != getattr(defaults, name)}
        if agent.spaces.kind == "pixels":
            names |= {"frame_size", "frame_stack"}
    else:
        names = {_SETTING_OF[type(step)] for step in steps if type(step) in _SETTING_OF}
    if game and game.has_buttons:
        names |= {"actions", "frame_skip"}
    if game and game.has_tiles:
        names.add("observation")
    if game and game.is_unknown and config.lead_in:
        names.add("lead_in")
    names |= {name for name in parts.WRAPPERS if getattr(config, name)}
    if not config.float_images:
        names.add("float_images")
    if config.noise:
        names |= {"noise", "noise_kind"}
    return {name: getattr(config, name) for name in sorted(names)}


def _action_facts(steps: list[gym.Wrapper], spaces: Spaces) -> dict[str, Any]:
    """Return how long an action is held, and what it becomes on its way to the game."""
    skips = [_arguments(step)["frames"] for step in steps if isinstance(step, wrappers.FrameSkip)]
    facts: dict[str, Any] = {"frames_per_action": int(np.prod(skips))}
    if spaces.continuous:
        ones = np.ones(spaces.action_size, np.float32)
        facts["action_low"] = _for_the_game(-ones, steps)
        facts["action_high"] = _for_the_game(ones, steps)
    else:
        facts["game_actions"] = [_for_the_game(each, steps) for each in range(spaces.action_size)]
    return facts


def _for_the_game(action: Any, steps: list[gym.Wrapper]) -> Any:
    for step in reversed(steps):
        if isinstance(step, gym.ActionWrapper):
            action = step.action(action)
    return np.asarray(action).tolist()


def _preprocessing(
    agent: Checkpoint, game: Game | None, steps: list[gym.Wrapper] | None
) -> list[str]:
    config = agent.config
    sentences = [
        "mario_a3c.make_env(mario_a3c.Config(env=env, **settings)) gives these observations and "
        "takes these actions, one for each of its steps."
    ]
    if game and steps:
        bare = steps[0].env.observation_space
        sentences.append(f"The bare game shows {_summary(bare)}.")
        if game.has_buttons and len(bare.shape or ()) == 2:
            sentences.append(f"That is the NES's screen in gray, {_GRAY}.")
        sentences.append("The following is done to it, in this order.")
        sentences += filter(None, map(_sentence, steps))
    if config.wrapper or config.inner_wrapper:
        sentences.append(
            "It also applies the wrappers that the settings name. They are not in this file, and "
            "may change the observations, the actions and their pace."
        )
    shape = _by(agent.spaces.shape)
    if agent.spaces.vector_size:
        sentences.append(f"An observation is {shape} float32 numbers.")
    else:
        channels = "planes" if agent.spaces.planes else "frames"
        sentences.append(f"An observation is {shape} of uint8: rows, columns and {channels}.")
    sentences.append("Do not scale it: the graph does that itself.")
    return sentences


def _sentence(step: gym.Wrapper) -> str:
    """Say what one wrapper does to observations or to time, or nothing if it leaves them alone."""
    before = step.env.observation_space
    after = step.observation_space
    arguments = _arguments(step)
    kind = type(step)
    if kind is wrappers.FrameSkip and arguments["frames"] > 1:
        return f"Each action is held for {arguments['frames']} frames, and the last one is seen."
    if kind is AtariEnv and len(after.shape or ()) == 2:
        return (
            "The emulator skips no frames and gives gray screens, and each pixel is the brighter "
            "of the last two."
        )
    if kind is AtariEnv:
        return "The emulator skips no frames and gives its RAM."
    if kind is FireOnReset and "fire" in step.get_wrapper_attr("action_names")[1:2]:
        return "An episode starts with one step of the action fire."
    if kind is wrappers.Crop:
        margins = [f"{pixels} pixels at the {side}" for side, pixels in arguments.items() if pixels]
        return f"A frame loses {' and '.join(margins)}."
    if kind is wrappers.Grayscale:
        return f"A frame is made gray, {_GRAY}."
    if kind is wrappers.Closeup:
        return (
            f"mario_a3c.wrappers.Closeup turns the screen into a square of {closeup.SIDE} pixels. "
            f"The screen is made gray, {_GRAY}, and 1 is added where its colour was "
            f"{tuple(closeup.BROWN.tolist())}. Mario is the pixels from row {closeup.FIRST_ROW} "
            f"down that are {closeup.PLAIN_CLOTHES} or {closeup.FIERY_CLOTHES}. The square starts "
            f"{closeup.BEHIND} pixels left of (his first column + his last) // 2, and "
            f"{closeup.ABOVE_FEET} above his last row. With no such pixel it stays where it was, "
            f"at first with its left and top at {closeup.FIRST_CORNER}. What lies off the screen "
            f"or above row {closeup.FIRST_ROW} is filled with the first pixel of row "
            f"{closeup.BACKDROP_ROW}."
        )
    if kind is wrappers.Resize:
        return f"A frame is scaled to {_by(after.shape)} by mario_a3c.wrappers.Resize."
    if kind is wrappers.FrameStack:
        return (
            f"The frames of the last {arguments['frames']} steps are stacked, with the newest "
            "last. At an episode's start, the first frame fills the stack."
        )
    if isinstance(step, wrappers.StaticNoise):
        return f"{_path(kind)} fills the top {arguments['share']:.0%} of a frame with noise."
    if before == after:
        return ""
    if after.dtype == np.float32 and len(after.shape or ()) == 1:
        return "An observation is flattened, as by gymnasium.spaces.flatten."
    return f"{_path(kind)} turns {_summary(before)} into {_summary(after)}."


def _usage(agent: Checkpoint, knows_actions: bool) -> list[str]:
    if agent.spaces.continuous:
        sentences = [
            "Draw an action from the normal distribution of mean and deviation, and clip it to "
            "-1 to 1. Give it back as previous_action, which is zeros at an episode's start."
        ]
        if knows_actions:
            sentences.append(
                "The bare game takes it reshaped like action_low, and stretched to "
                "action_low + (action + 1) / 2 * (action_high - action_low)."
            )
        else:
            sentences.append("make_env stretches -1 to 1 over the bounds of the game's actions.")
    else:
        sentences = [
            "Draw an action from probabilities. Give it back as previous_action, which is -1 at "
            "an episode's start."
        ]
        if knows_actions:
            sentences.append("The bare game takes it as game_actions[action].")
    if agent.config.lstm:
        sentences.append("Give next_memory back as memory, which is zeros at an episode's start.")
    sentences.append(
        "The output value is the critic's estimate of the discounted reward that training paid, "
        "with its scale and any curiosity, and is not a score."
    )
    return sentences


def _arguments(step: gym.Wrapper) -> dict[str, Any]:
    """Return what a wrapper was made with, as Gymnasium's `RecordConstructorArgs` keeps it."""
    return vars(step).get("_saved_kwargs", {})


def _path(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def _summary(space: gym.Space) -> str:
    if not isinstance(space, gym.spaces.Box):
        return f"a {type(space).__name__} observation"
    return f"{_by(space.shape)} values from {space.low.min():g} to {space.high.max():g}"


def _by(shape: tuple[int, ...] | None) -> str:
    return " x ".join(map(str, shape or ()))

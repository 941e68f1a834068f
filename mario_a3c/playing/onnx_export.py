"""`export -o agent.onnx`: the policy, and in the file's metadata, how to feed it."""

import importlib.util
import json
from pathlib import Path
from typing import Any

from mario_a3c.errors import InputError
from mario_a3c.games.atari import AtariGame
from mario_a3c.games.families import find_game
from mario_a3c.games.registry import install_command
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.outputs import check_output, write_output
from mario_a3c.version import VERSION

_MARIO_VIEWS = {
    "pixels": "The top 32 rows of the 240 x 256 screen, the status bar, are cut off.",
    "closeup": "A square of 192 pixels that follows Mario is cut from the screen.",
}


def export_onnx(agent: Checkpoint, path: Path) -> None:
    _check_exportable(agent)
    check_output(path)
    import onnx

    from mario_a3c.playing.onnx_graph import OPSET, policy_graph

    try:
        model = onnx.helper.make_model_gen_version(
            policy_graph(agent),
            opset_imports=[onnx.helper.make_opsetid("", OPSET)],
            producer_name="mario-a3c",
            producer_version=VERSION,
        )
        onnx.checker.check_model(model, full_check=True)
    except (KeyError, ValueError, onnx.shape_inference.InferenceError) as error:
        raise InputError("the saved weights do not fit the network that the agent names") from error
    onnx.helper.set_model_props(model, _metadata(agent))
    write_output(path, model.SerializeToString())


def _check_exportable(agent: Checkpoint) -> None:
    config = agent.config
    if config.encoder:
        raise InputError(
            f"an agent with an encoder of your own ({config.encoder}) cannot be exported to ONNX; "
            "export it as .safetensors"
        )
    if config.has_options:
        raise InputError(
            f"an agent of --algo {config.algo} cannot be exported to ONNX, since it picks and ends "
            "options outside its network; export it as .safetensors"
        )
    if importlib.util.find_spec("onnx") is None:
        raise InputError(f"export to ONNX needs: {install_command('onnx')}")


def _metadata(agent: Checkpoint) -> dict[str, str]:
    is_mario = _is_mario(agent.config.env)
    return {
        "agent": agent.caption,
        "env": agent.config.env,
        "settings": json.dumps(_settings(agent, is_mario)),
        "action_names": json.dumps(agent.spaces.action_names),
        "preprocessing": " ".join(_preprocessing(agent, is_mario)),
        "usage": " ".join(_usage(agent)),
    }


def _is_mario(env: str) -> bool:
    try:
        return find_game(env).has_tiles
    except InputError:  # a drawn stage, whose file is not here
        return True


def _settings(agent: Checkpoint, is_mario: bool) -> dict[str, Any]:
    """Return those that decide what the agent sees, and what its actions mean."""
    config, names = agent.config, ["frame_skip"]
    if agent.spaces.kind == "pixels":
        names += ["frame_size", "frame_stack"]
    if is_mario:
        names += ["actions", "observation"]
    elif agent.config.emulator == "nes-py":
        names += ["actions", "emulator"]
    names += [name for name in ("wrapper", "inner_wrapper") if getattr(config, name)]
    if agent.spaces.vector_size:
        names += ["float_images"]
    if config.noise:
        names += ["noise", "noise_kind"]
    return {name: getattr(config, name) for name in names}


def _preprocessing(agent: Checkpoint, is_mario: bool) -> list[str]:
    config, spaces = agent.config, agent.spaces
    sentences = [
        "Observations are those of mario_a3c.make_env(mario_a3c.Config(env=env, **settings)).",
    ]
    if config.frame_skip > 1:
        sentences.append(f"Each action is held for {config.frame_skip} frames of the game.")
    if spaces.vector_size:
        sentences.append(
            f"An observation is {spaces.vector_size} float32 numbers, as gymnasium.spaces.flatten "
            "gives them. The graph standardises them itself."
        )
    elif spaces.planes:
        sentences.append(
            f"An observation is a uint8 grid of {' x '.join(map(str, spaces.shape))}: rows, "
            "columns and planes. The graph scales it itself."
        )
    else:
        if is_mario:
            sentences.append(_MARIO_VIEWS[config.observation])
        elif AtariGame.claims(config.env):
            sentences.append("Each pixel is the brighter of a step's last two frames.")
        sentences.append(
            "A frame is made gray as (77 R + 150 G + 29 B) >> 8, unless the game gives it so, and "
            f"is scaled to {config.frame_size} x {config.frame_size} by mario_a3c.wrappers.Resize, "
            f"which averages areas. An observation is the last {config.frame_stack}, one from each "
            "step, as uint8 rows x columns x frames with the newest last. At an episode's start, "
            "the first frame fills the stack. The graph adjusts the contrast itself."
        )
    if config.wrapper or config.inner_wrapper:
        sentences.append("The wrappers in the settings are not in the graph, and change this.")
    return sentences


def _usage(agent: Checkpoint) -> list[str]:
    if agent.spaces.continuous:
        sentences = [
            "Draw an action from the normal distribution of mean and deviation, and clip it to "
            "-1 to 1, which stand for the action's bounds. Give it back as previous_action, "
            "which is zeros at an episode's start."
        ]
    else:
        sentences = [
            "Draw an action from probabilities. Give it back as previous_action, which is -1 at "
            "an episode's start."
        ]
    if agent.config.lstm:
        sentences.append("Give next_memory back as memory, which is zeros at an episode's start.")
    return sentences

"""`export -o agent.onnx`: write the policy's graph, with instructions for playing it."""

import importlib.util
from pathlib import Path

from mario_a3c.errors import InputError
from mario_a3c.games.registry import install_command
from mario_a3c.playing.onnx_metadata import describe
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.outputs import check_output, write_output
from mario_a3c.version import VERSION


def export_onnx(agent: Checkpoint, path: Path) -> None:
    """Write one step of the agent's policy as an ONNX file. This needs no TensorFlow."""
    _check_exportable(agent)
    check_output(path)
    import onnx  # an optional extra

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
    onnx.helper.set_model_props(model, describe(agent))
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

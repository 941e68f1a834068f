"""One step of a policy as an ONNX graph. It mirrors `networks/`, and needs no TensorFlow."""

import math
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from mario_a3c.games.spaces import PLANE_UNIT
from mario_a3c.settings.groups.network import Convolution
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.mask import GRAY

OPSET = 17
_BATCH = "batch"  # the name of every input's and output's first axis


class _Builder:
    """Collects a graph's nodes. `graph("Add", x, 1.0)` adds one, and returns its result's name.

    An argument that is text names a value. Any other becomes a constant.
    """

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, dtype: int, *shape: int) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, dtype, [_BATCH, *shape]))
        return name

    def output(self, name: str, value: str, *shape: int) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [_BATCH, *shape])
        )

    def __call__(self, operator: str, *arguments: Any, **attributes: Any) -> str:
        (result,) = self.several(1, operator, *arguments, **attributes)
        return result

    def several(self, count: int, operator: str, *arguments: Any, **attributes: Any) -> list[str]:
        """Add a node that has so many results."""
        inputs = [value if isinstance(value, str) else self._constant(value) for value in arguments]
        results = [f"{operator}_{len(self._nodes)}_{number}" for number in range(count)]
        self._nodes.append(helper.make_node(operator, inputs, results, **attributes))
        return results

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        dtype = {"f": np.float32, "i": np.int64}.get(array.dtype.kind, array.dtype)
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array.astype(dtype), name))
        return name

    def finished(self) -> onnx.GraphProto:
        return helper.make_graph(
            self._nodes, "policy", self._inputs, self._outputs, self._constants
        )


def policy_graph(agent: Checkpoint) -> onnx.GraphProto:
    """Return the graph of `Policy.decide`. A weight that the agent lacks raises a KeyError."""
    graph = _Builder()
    config = agent.config
    names = ["policy", "critic"] if config.separate_critic else ["policy"]
    towers = [_Tower(graph, agent, name) for name in names]
    inputs = _network_input(graph, agent)
    previous = _previous_action(graph, agent)
    features = [graph("Concat", tower.encode(inputs), previous, axis=1) for tower in towers]

    memory_size = 2 * config.hidden_size * len(towers)  # each LSTM's output, and then its cell
    hidden = []
    next_memories = []
    if config.lstm:
        memory = graph.input("memory", TensorProto.FLOAT, memory_size)
        memories = graph.several(2 * len(towers), "Split", memory, axis=1)
        for number, tower in enumerate(towers):
            output, cell = tower.lstm(features[number], *memories[2 * number : 2 * number + 2])
            hidden.append(output)
            next_memories += [output, cell]
    else:
        for number, tower in enumerate(towers):
            hidden.append(tower.activated(tower.dense("hidden", features[number])))

    # The first tower has the actor, and the last has the critic.
    _action_outputs(graph, agent, towers[0].dense("actor", hidden[0]))
    graph.output("value", graph("Squeeze", towers[-1].dense("critic", hidden[-1]), [1]))
    if config.lstm:
        graph.output("next_memory", graph("Concat", *next_memories, axis=1), memory_size)
    return graph.finished()


def _network_input(graph: _Builder, agent: Checkpoint) -> str:
    """`Policy.view` and `network_input`. An image comes out with its channels first."""
    shape = agent.spaces.shape
    if agent.spaces.vector_size:
        moments = agent.statistics["observation"]
        observation = graph.input("observation", TensorProto.FLOAT, *shape)
        standardized = graph("Div", graph("Sub", observation, moments.mean), moments.scale)
        return graph("Clip", standardized, -10.0, 10.0)
    observation = graph.input("observation", TensorProto.UINT8, *shape)
    levels = graph("Cast", observation, to=TensorProto.FLOAT)
    if agent.view_wrapper:
        is_hidden = agent.view_wrapper.hidden[..., None] > 0
        levels = graph("Where", is_hidden, float(GRAY), levels)
    if agent.spaces.planes:
        scaled = graph("Div", levels, float(PLANE_UNIT))
    else:
        scaled = _contrast(graph, levels, shape)
    return graph("Transpose", scaled, perm=[0, 3, 1, 2])


def _contrast(graph: _Builder, levels: str, shape: tuple[int, ...]) -> str:
    """`encoders.contrast`: 3 softsign((pixel - median) / 10)."""
    # levels[:, ::4, ::4, -1:], as its starts, ends, axes and steps.
    samples = graph("Slice", levels, [0, 0, -1], shape, [1, 2, 3], [4, 4, 1])
    count = math.ceil(shape[0] / 4) * math.ceil(shape[1] / 4)
    lower_half, _ = graph.several(2, "TopK", graph("Flatten", samples), [count // 2 + 1], largest=0)
    median = graph("Reshape", graph("ReduceMax", lower_half, axes=[1]), [-1, 1, 1, 1])
    differences = graph("Div", graph("Sub", levels, median), 10.0)
    return graph("Mul", graph("Softsign", differences), 3.0)


def _previous_action(graph: _Builder, agent: Checkpoint) -> str:
    """`Distribution.encode`. The action -1 equals none, so it gives the zeros of a start."""
    size = agent.spaces.action_size
    if agent.spaces.continuous:
        return graph("Clip", graph.input("previous_action", TensorProto.FLOAT, size), -1.0, 1.0)
    action = graph("Unsqueeze", graph.input("previous_action", TensorProto.INT64), [1])
    return graph("Cast", graph("Equal", action, np.arange(size)), to=TensorProto.FLOAT)


def _action_outputs(graph: _Builder, agent: Checkpoint, actor: str) -> None:
    size = agent.spaces.action_size
    if agent.spaces.continuous:
        deviation = np.exp(agent.part("policy")["actor/log_deviation"])
        graph.output("mean", actor, size)
        graph.output("deviation", graph("Expand", deviation, graph("Shape", actor)), size)
    else:
        graph.output("probabilities", graph("Softmax", actor), size)


def _same_padding(length: int, convolution: Convolution) -> tuple[int, int]:
    """Return the zeros that TensorFlow's "same" adds before and after one side of an image.

    ONNX's SAME_UPPER differs where a stride exceeds its kernel: its padding goes below 0, and the
    first window starts inside the image.
    """
    windows = math.ceil(length / convolution.stride)
    total = max(0, (windows - 1) * convolution.stride + convolution.kernel - length)
    return total // 2, total - total // 2


class _Tower:
    """The layers of one of the policy's networks. Each method takes and gives names of values."""

    def __init__(self, graph: _Builder, agent: Checkpoint, name: str) -> None:
        self._graph = graph
        self._weights = agent.part(name)
        self._shape = agent.spaces.shape
        self._convolutions, self._widths = agent.config.layers_for(self._shape)
        self._activation = "Tanh" if agent.spaces.vector_size else "Relu"

    def activated(self, inputs: str) -> str:
        return self._graph(self._activation, inputs)

    def dense(self, name: str, inputs: str) -> str:
        kernel = self._weights[f"{name}/kernel"]
        return self._graph("Gemm", inputs, kernel, self._weights[f"{name}/bias"])

    def encode(self, inputs: str) -> str:
        if self._convolutions:
            inputs = self._convolve(inputs)
        for number in range(1, len(self._widths) + 1):
            inputs = self.activated(self.dense(f"dense{number}", inputs))
        return inputs

    def _convolve(self, maps: str) -> str:
        """Run every convolution, and flatten the result in Keras's order, with channels last."""
        graph = self._graph
        height, width, _ = self._shape
        for number, convolution in enumerate(self._convolutions, 1):
            kernel = self._weights[f"conv{number}/kernel"].transpose(3, 2, 0, 1)
            bias = self._weights[f"conv{number}/bias"]
            top, bottom = _same_padding(height, convolution)
            left, right = _same_padding(width, convolution)
            strides = [convolution.stride] * 2
            maps = graph(
                "Conv", maps, kernel, bias, strides=strides, pads=[top, left, bottom, right]
            )
            maps = self.activated(maps)
            height = math.ceil(height / convolution.stride)
            width = math.ceil(width / convolution.stride)
        return graph("Flatten", graph("Transpose", maps, perm=[0, 2, 3, 1]))

    def lstm(self, features: str, output: str, cell: str) -> tuple[str, str]:
        """One step of `LstmCore`. Return the new output and cell."""
        graph = self._graph
        recurrent = graph("MatMul", output, self._weights["lstm_recurrent/kernel"])
        gates = graph("Add", self.dense("lstm_input", features), recurrent)
        input_gate, forget_gate, candidate, output_gate = graph.several(4, "Split", gates, axis=1)
        kept = graph("Mul", graph("Sigmoid", graph("Add", forget_gate, 1.0)), cell)
        written = graph("Mul", graph("Sigmoid", input_gate), graph("Tanh", candidate))
        cell = graph("Add", kept, written)
        output = graph("Mul", graph("Sigmoid", output_gate), graph("Tanh", cell))
        return output, cell

"""One step of a policy as an ONNX graph. It mirrors `networks/`, and needs no TensorFlow."""

import math
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from mario_a3c.games.spaces import PLANE_UNIT
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.mask import GRAY

OPSET = 17
_BATCH = "batch"


class _Graph:
    """Values are known by their names. An argument that is not a name becomes a constant."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, kind: int, *shape: int) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, [_BATCH, *shape]))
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
        inputs = [value if isinstance(value, str) else self._constant(value) for value in arguments]
        results = [f"{operator}_{len(self._nodes)}_{number}" for number in range(count)]
        self._nodes.append(helper.make_node(operator, inputs, results, **attributes))
        return results

    def _constant(self, value: Any) -> str:
        array, name = np.asarray(value), f"constant_{len(self._constants)}"
        kind = {"f": np.float32, "i": np.int64}.get(array.dtype.kind, array.dtype)
        self._constants.append(numpy_helper.from_array(array.astype(kind), name))
        return name

    def finished(self) -> onnx.GraphProto:
        return helper.make_graph(
            self._nodes, "policy", self._inputs, self._outputs, self._constants
        )


def policy_graph(agent: Checkpoint) -> onnx.GraphProto:
    """A weight that the agent lacks is a KeyError."""
    graph, config, spaces = _Graph(), agent.config, agent.spaces
    seen, previous = _network_input(graph, agent), _previous_action(graph, agent)
    towers = ["policy", "critic"] if config.separate_critic else ["policy"]
    memory_size = 2 * config.hidden_size * len(towers)
    if config.lstm:
        memory = graph.input("memory", TensorProto.FLOAT, memory_size)
        memories = graph.several(2 * len(towers), "Split", memory, axis=1)
    hidden, next_memories = {}, []
    for number, name in enumerate(towers):
        tower = _Tower(graph, agent.part(name), "Tanh" if spaces.vector_size else "Relu")
        features = graph("Concat", tower.encode(seen, agent), previous, axis=1)
        if config.lstm:
            hidden[name], cell = tower.lstm(features, *memories[2 * number : 2 * number + 2])
            next_memories += [hidden[name], cell]
        else:
            hidden[name] = graph(tower.activation, tower.dense("hidden", features))
        if name == "policy":
            _action_outputs(graph, agent, tower.dense("actor", hidden[name]))
    graph.output("value", graph("Squeeze", tower.dense("critic", hidden[name]), [1]))
    if config.lstm:
        graph.output("next_memory", graph("Concat", *next_memories, axis=1), memory_size)
    return graph.finished()


def _network_input(graph: _Graph, agent: Checkpoint) -> str:
    shape = agent.spaces.shape
    if agent.spaces.vector_size:
        moments = agent.statistics["observation"]
        centred = graph("Sub", graph.input("observation", TensorProto.FLOAT, *shape), moments.mean)
        return graph("Clip", graph("Div", centred, moments.scale), -10.0, 10.0)
    levels = graph(
        "Cast", graph.input("observation", TensorProto.UINT8, *shape), to=TensorProto.FLOAT
    )
    if mask := agent.view_wrapper:
        levels = graph("Where", mask.hidden[..., None] > 0, float(GRAY), levels)
    scaled = (
        graph("Div", levels, float(PLANE_UNIT))
        if agent.spaces.planes
        else _contrast(graph, levels, shape)
    )
    return graph("Transpose", scaled, perm=[0, 3, 1, 2])  # ONNX's convolutions take channels first


def _contrast(graph: _Graph, levels: str, shape: tuple[int, ...]) -> str:
    """Each pixel's distance from the median of every fourth row and column of the newest frame."""
    starts, axes, steps = [0, 0, -1], [1, 2, 3], [4, 4, 1]
    samples = graph("Flatten", graph("Slice", levels, starts, shape, axes, steps))
    count = math.ceil(shape[0] / 4) * math.ceil(shape[1] / 4)
    lower_half, _ = graph.several(2, "TopK", samples, [count // 2 + 1], largest=0)
    median = graph("Reshape", graph("ReduceMax", lower_half, axes=[1]), [-1, 1, 1, 1])
    return graph("Mul", graph("Softsign", graph("Div", graph("Sub", levels, median), 10.0)), 3.0)


def _previous_action(graph: _Graph, agent: Checkpoint) -> str:
    size = agent.spaces.action_size
    if agent.spaces.continuous:
        return graph("Clip", graph.input("previous_action", TensorProto.FLOAT, size), -1.0, 1.0)
    action = graph("Unsqueeze", graph.input("previous_action", TensorProto.INT64), [1])
    return graph("Cast", graph("Equal", action, np.arange(size)), to=TensorProto.FLOAT)


def _action_outputs(graph: _Graph, agent: Checkpoint, actor: str) -> None:
    size = agent.spaces.action_size
    if not agent.spaces.continuous:
        graph.output("probabilities", graph("Softmax", actor), size)
        return
    deviation = np.exp(agent.part("policy")["actor/log_deviation"])
    graph.output("mean", actor, size)
    graph.output("deviation", graph("Expand", deviation, graph("Shape", actor)), size)


class _Tower:
    def __init__(self, graph: _Graph, weights: dict[str, np.ndarray], activation: str) -> None:
        self._graph, self._weights, self.activation = graph, weights, activation

    def dense(self, name: str, inputs: str) -> str:
        kernel, bias = self._weights[f"{name}/kernel"], self._weights[f"{name}/bias"]
        return self._graph("Gemm", inputs, kernel, bias)

    def encode(self, inputs: str, agent: Checkpoint) -> str:
        graph = self._graph
        convolutions, widths = agent.config.layers_for(agent.spaces.shape)
        for number, convolution in enumerate(convolutions, 1):
            kernel = self._weights[f"conv{number}/kernel"].transpose(3, 2, 0, 1)
            bias, strides = self._weights[f"conv{number}/bias"], [convolution.stride] * 2
            maps = graph("Conv", inputs, kernel, bias, strides=strides, auto_pad="SAME_UPPER")
            inputs = graph(self.activation, maps)
        if convolutions:
            inputs = graph("Flatten", graph("Transpose", inputs, perm=[0, 2, 3, 1]))
        for number in range(1, len(widths) + 1):
            inputs = graph(self.activation, self.dense(f"dense{number}", inputs))
        return inputs

    def lstm(self, features: str, output: str, cell: str) -> tuple[str, str]:
        graph = self._graph
        recurrent = graph("MatMul", output, self._weights["lstm_recurrent/kernel"])
        gates = graph("Add", self.dense("lstm_input", features), recurrent)
        write, forget, candidate, show = graph.several(4, "Split", gates, axis=1)
        kept = graph("Mul", graph("Sigmoid", graph("Add", forget, 1.0)), cell)
        cell = graph("Add", kept, graph("Mul", graph("Sigmoid", write), graph("Tanh", candidate)))
        return graph("Mul", graph("Sigmoid", show), graph("Tanh", cell)), cell

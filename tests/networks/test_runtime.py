"""How TensorFlow is set up: a user's own choices stand, and bfloat16 stays in its graphs."""

import subprocess
import sys

import numpy as np
import pytest
from tensorflow.python.util._pywrap_utils import IsDataTypeSupportedByOneDNNOnThisCPU

from mario_a3c.runtime import Graph, on_device, tf

# TensorFlow's devices can be set up only before they start, so this needs a process of its own.
# Its two GPUs are stand-ins in TensorFlow's own tables. They are hidden from the real start.
PROGRAM = """
import tensorflow as tf
from tensorflow.python.eager import context

tf.config.threading.set_intra_op_parallelism_threads(3)

from mario_a3c import runtime

assert tf.config.threading.get_intra_op_parallelism_threads() == 3

state = context.context()
real = [device for device in tf.config.list_physical_devices() if device.device_type != "GPU"]
gpus = [tf.config.PhysicalDevice(f"/physical_device:GPU:{n}", "GPU") for n in range(2)]
state._physical_devices = real + gpus
state._visible_device_list = real
limit = [tf.config.LogicalDeviceConfiguration(memory_limit=1024)]
start = tf.config.list_logical_devices


def growth_after(set_up):
    state._memory_growth_map = dict.fromkeys(gpus)
    state._virtual_device_map = {}
    set_up()
    runtime._start_devices.cache_clear()
    runtime.device_name("cpu")
    return [tf.config.experimental.get_memory_growth(gpu) for gpu in gpus]


def limit_the_second():
    tf.config.set_logical_device_configuration(gpus[1], limit)


def refuse_growth():
    for gpu in gpus:
        tf.config.experimental.set_memory_growth(gpu, False)


tf.config.list_logical_devices = lambda: []  # so that the devices do not start yet
assert growth_after(lambda: None) == [True, True]
assert growth_after(refuse_growth) == [False, False]
tf.config.list_logical_devices = start
assert growth_after(limit_the_second) == [None, None]
assert tf.config.get_logical_device_configuration(gpus[1]) == limit
assert runtime.Graph(tf.square)(3.0).numpy() == 9
"""


def test_a_programs_own_memory_limit_growth_and_threads_are_respected():
    result = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_bfloat16_stays_with_the_graphs_that_asked_for_it():
    def uses_bfloat16(graph):
        options = tf.compat.v1.ConfigProto.FromString(graph._options)
        return bool(options.graph_options.rewrite_options.auto_mixed_precision_onednn_bfloat16)

    with on_device("cpu", bfloat16=True):
        rough = Graph(tf.matmul)
    exact = Graph(tf.matmul)
    assert uses_bfloat16(rough)
    assert not uses_bfloat16(exact)

    matrix = np.random.default_rng(0).random((32, 32), np.float32)
    assert exact(matrix, matrix).numpy() == pytest.approx(matrix @ matrix, rel=1e-5)
    error = np.abs(rough(matrix, matrix).numpy() / (matrix @ matrix) - 1).max()
    assert error < 0.03
    if IsDataTypeSupportedByOneDNNOnThisCPU(tf.bfloat16):  # or TensorFlow leaves the graph as it is
        assert error > 1e-4

"""TensorFlow, imported quietly and set up for many small graphs on few cores.

Every module takes `tf` and `keras` from here, so that this setup comes first. Whatever the calling
program has set up for itself, such as a GPU's memory limit or a number of threads, is left alone.
"""

import contextlib
import contextvars
import functools
import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import optree

from mario_a3c import machine
from mario_a3c.errors import InputError
from mario_a3c.machine import temporary_environment
from mario_a3c.terminal import quoted

__all__ = ["Graph", "Tensor", "building", "device_name", "keras", "on_device", "record", "tf"]

Tensor: TypeAlias = Any

# Tracing holds the GIL, so taking turns costs nothing and gets the first worker going sooner.
_TRACING = threading.RLock()
_DEVICE = contextvars.ContextVar("device", default="/CPU:0")
_BFLOAT16 = contextvars.ContextVar("bfloat16", default=False)


@contextlib.contextmanager
def _silenced_stderr() -> Iterator[None]:
    """TensorFlow's C++ logs some lines before it reads its log level."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


@contextlib.contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """A quarter of the import's time would go on searching its new objects for garbage."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
_WAS_IMPORTED_BY_THE_CALLER = "tensorflow" in sys.modules

with (
    _silenced_stderr(),
    _no_garbage_collection(),
    temporary_environment(KERAS_BACKEND="tensorflow"),
):
    import keras
    import tensorflow as tf
    from tensorflow.core.protobuf.config_pb2 import ConfigProto
    from tensorflow.python.eager import record


def _use_one_thread_for_each_operation() -> None:
    """Each worker has a core of its own, so an operation that used several would only contend."""
    # Asking makes TensorFlow look for GPUs, so ask only if a number can have been chosen.
    if _WAS_IMPORTED_BY_THE_CALLER and tf.config.threading.get_intra_op_parallelism_threads():
        return
    with contextlib.suppress(RuntimeError):  # TensorFlow has started, and cannot be changed
        tf.config.threading.set_intra_op_parallelism_threads(1)


_use_one_thread_for_each_operation()


@functools.cache
def _start_devices() -> None:
    """Start TensorFlow's devices. This waits for their first use, so they can be set up first."""
    backend = keras.backend.backend()
    if backend != "tensorflow":
        raise InputError(f"Keras is already running on {backend}, and this needs it on tensorflow")
    with _silenced_stderr(), contextlib.suppress(RuntimeError):  # they may have started already
        gpus = tf.config.list_physical_devices("GPU")
        # All or none: TensorFlow refuses GPUs that differ in how they take memory.
        if not any(map(_was_set_up_by_the_caller, gpus)):
            for gpu in gpus:
                tf.config.experimental.set_memory_growth(gpu, True)  # or it takes all at once
            if machine.hides_gpus:
                tf.config.set_visible_devices([], "GPU")
        tf.config.list_logical_devices()


def _was_set_up_by_the_caller(gpu: Any) -> bool:
    """Return whether a GPU has been given a memory limit, been split, or had its growth chosen."""
    if tf.config.get_logical_device_configuration(gpu) is not None:
        return True
    try:
        return tf.config.experimental.get_memory_growth(gpu) is not None
    except KeyError:  # TensorFlow has no record of a choice for this device
        return False


def device_name(device: str) -> str:
    """From "cpu" or "gpu" to TensorFlow's name for it. A GPU that is missing is refused."""
    _start_devices()
    if device == "gpu" and not tf.config.list_logical_devices("GPU"):
        raise InputError(
            "TensorFlow sees no GPU; use --device cpu, or on Linux or WSL2, run: "
            f"pip install {quoted('tensorflow[and-cuda]')}"
        )
    return f"/{device.upper()}:0"


@contextlib.contextmanager
def on_device(device: str, bfloat16: bool = False) -> Iterator[None]:
    """The networks and graphs that this thread makes in here keep this device and precision."""
    device_token = _DEVICE.set(device_name(device))
    bfloat16_token = _BFLOAT16.set(bfloat16)
    try:
        yield
    finally:
        _DEVICE.reset(device_token)
        _BFLOAT16.reset(bfloat16_token)


@contextlib.contextmanager
def building() -> Iterator[None]:
    """Make layers and variables in here: on the chosen device, and with Keras's own defaults."""
    with _TRACING:
        _start_devices()
        with tf.device(_DEVICE.get()), _default_keras_settings():
            yield


@contextlib.contextmanager
def _default_keras_settings() -> Iterator[None]:
    """Our networks are float32 and channels-last, whatever the caller's own models are."""
    floatx = keras.config.floatx()
    data_format = keras.config.image_data_format()
    dtype_policy = keras.config.dtype_policy()
    _set_keras("float32", "channels_last", "float32")
    try:
        yield
    finally:
        _set_keras(floatx, data_format, dtype_policy)


def _set_keras(floatx: str, data_format: str, dtype_policy: Any) -> None:
    keras.config.set_floatx(floatx)
    keras.config.set_image_data_format(data_format)
    keras.config.set_dtype_policy(dtype_policy)


def _graph_options(bfloat16: bool) -> bytes:
    options = ConfigProto()
    rewriting = options.graph_options.rewrite_options
    rewriting.meta_optimizer_iterations = rewriting.ONE  # a second pass only delays the start
    if bfloat16:  # for products and convolutions; the weights stay in float32
        rewriting.auto_mixed_precision_onednn_bfloat16 = rewriting.ON
    return options.SerializeToString()


class _Trace(NamedTuple):
    function: Any  # a concrete function, of a flat list of tensors
    captured: list[Tensor]  # the variables and constants that it uses
    output_types: list[Any]
    output_structure: optree.PyTreeSpec


class Graph:
    """Like `tf.function`, but cheaper to call, which counts when a graph is small.

    The function is traced once for each set of shapes that it is called with. It takes arrays or
    tensors, in any nest of tuples and dicts, and gives tensors in such a nest.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._device = _DEVICE.get()
        self._options = _graph_options(_BFLOAT16.get())
        self._traces: dict[tuple[Any, ...], _Trace] = {}

    def __call__(self, *arguments: Any) -> Any:
        nest: Any = arguments
        leaves: list[Any] = optree.tree_leaves(nest)  # which is several times as quick as tf.nest
        # One NumPy scalar would send the whole call down TensorFlow's slow path.
        arrays = [np.asarray(leaf) if isinstance(leaf, np.generic) else leaf for leaf in leaves]
        shapes = tuple([tuple(np.shape(array)) for array in arrays])
        with tf.device(self._device):
            if shapes not in self._traces:
                self._traces[shapes] = self._trace(arguments)
            trace = self._traces[shapes]
            if "GPU" in self._device:  # an ordinary call moves ops with no GPU kernel to the CPU
                return trace.function(*map(tf.convert_to_tensor, arrays))
            # Called as an op, the graph runs on this thread. Called as a function, it would be
            # handed to a pool and back, which costs a fifth of the time of acting.
            outputs = tf.raw_ops.StatefulPartitionedCall(
                args=arrays + trace.captured,  # the op converts arrays faster than Python would
                Tout=trace.output_types,
                f=trace.function,
                config_proto=self._options,
            )
        return trace.output_structure.unflatten(outputs or [])

    def _trace(self, arguments: Any) -> _Trace:
        arrays, structure = optree.tree_flatten(arguments)

        def on_flat(*tensors: Tensor) -> Any:
            return self._function(*structure.unflatten(tensors))

        examples = map(tf.convert_to_tensor, arrays)
        with _TRACING, _default_keras_settings():
            traced = tf.function(on_flat, autograph=False).get_concrete_function(*examples)
        traced.add_to_graph()
        output_types = [output.dtype for output in traced.outputs]
        output_structure = optree.tree_structure(traced.structured_outputs)
        return _Trace(traced, traced.captured_inputs, output_types, output_structure)

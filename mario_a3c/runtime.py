"""TensorFlow, imported quietly and set up for many small graphs on few cores.

Every module takes `tf` and `keras` from here, so that these settings come first.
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
def _no_collecting() -> Iterator[None]:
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

with _silenced_stderr(), _no_collecting(), temporary_environment(KERAS_BACKEND="tensorflow"):
    import keras
    import tensorflow as tf
    from tensorflow.core.protobuf.config_pb2 import ConfigProto
    from tensorflow.python.eager import record

# Raised when the calling program has already started TensorFlow; its settings then stand.
with contextlib.suppress(RuntimeError):
    tf.config.threading.set_intra_op_parallelism_threads(1)  # each worker has its own core


@functools.cache
def _start_devices() -> None:
    """Not on import, when the device may be still to choose."""
    if (backend := keras.backend.backend()) != "tensorflow":
        raise InputError(f"Keras is already running on {backend}, and this needs it on tensorflow")
    with _silenced_stderr(), contextlib.suppress(RuntimeError):
        for gpu in tf.config.list_physical_devices("GPU"):
            tf.config.experimental.set_memory_growth(gpu, True)
        if machine.hides_gpus:
            tf.config.set_visible_devices([], "GPU")
        tf.config.list_logical_devices()


def device_name(device: str) -> str:
    _start_devices()
    if device == "gpu" and not tf.config.list_logical_devices("GPU"):
        raise InputError(
            "TensorFlow sees no GPU; use --device cpu, or on Linux or WSL2, run: "
            f"pip install {quoted('tensorflow[and-cuda]')}"
        )
    return f"/{device.upper()}:0"


@contextlib.contextmanager
def on_device(device: str, bfloat16: bool = False) -> Iterator[None]:
    """The networks and graphs that this thread makes in here live on that device for good."""
    token, precision = _DEVICE.set(device_name(device)), _BFLOAT16.set(bfloat16)
    try:
        yield
    finally:
        _DEVICE.reset(token)
        _BFLOAT16.reset(precision)


@contextlib.contextmanager
def building() -> Iterator[None]:
    """Make layers and variables in here, where the user's own Keras settings do not hold."""
    with _TRACING:
        _start_devices()
        with tf.device(_DEVICE.get()), _plain_keras():
            yield


@contextlib.contextmanager
def _plain_keras() -> Iterator[None]:
    def choose(floatx: str, data_format: str, policy: Any) -> None:
        keras.config.set_floatx(floatx)
        keras.config.set_image_data_format(data_format)
        keras.config.set_dtype_policy(policy)

    theirs = keras.config.floatx(), keras.config.image_data_format(), keras.config.dtype_policy()
    choose("float32", "channels_last", "float32")
    try:
        yield
    finally:
        choose(*theirs)


def _graph_options(bfloat16: bool) -> bytes:
    options = ConfigProto()
    rewriting = options.graph_options.rewrite_options
    rewriting.meta_optimizer_iterations = rewriting.ONE  # a second pass only delays the start
    if bfloat16:  # for products and convolutions; the weights stay in float32
        rewriting.auto_mixed_precision_onednn_bfloat16 = rewriting.ON
    return options.SerializeToString()


class _Trace(NamedTuple):
    function: Any
    captured: list[Tensor]
    output_types: list[Any]
    structure: Any


class Graph:
    """A function that is traced once for each set of shapes that it is called with."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._device, self._options = _DEVICE.get(), _graph_options(_BFLOAT16.get())
        self._traces: dict[tuple[Any, ...], _Trace] = {}

    def __call__(self, *arrays: Any) -> Any:
        flat = tf.nest.flatten(arrays)
        shapes = tuple(tuple(np.shape(array)) for array in flat)
        with tf.device(self._device):
            if (trace := self._traces.get(shapes)) is None:
                trace = self._traces[shapes] = self._trace(arrays)
            if "GPU" in self._device:  # an ordinary call moves ops with no GPU kernel to the CPU
                return trace.function(*map(tf.convert_to_tensor, flat))
            # Called as an op, the graph runs on this thread. Called as a function, it would be
            # handed to a pool and back, which costs a fifth of the time of acting.
            outputs = tf.raw_ops.StatefulPartitionedCall(
                args=flat + trace.captured,  # the op converts arrays faster than Python would
                Tout=trace.output_types,
                f=trace.function,
                config_proto=self._options,
            )
        return tf.nest.pack_sequence_as(trace.structure, outputs or [])

    def _trace(self, structure: Any) -> _Trace:
        def on_flat(*flat: Tensor) -> Any:
            return self._function(*tf.nest.pack_sequence_as(structure, flat))

        tensors = map(tf.convert_to_tensor, tf.nest.flatten(structure))
        with _TRACING, _plain_keras():
            traced = tf.function(on_flat, autograph=False).get_concrete_function(*tensors)
        traced.add_to_graph()
        types = [output.dtype for output in traced.outputs]
        return _Trace(traced, traced.captured_inputs, types, traced.structured_outputs)

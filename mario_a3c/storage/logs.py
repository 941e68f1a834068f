"""A run's JSONL logs and their TensorBoard copy."""

import io
import os
import time
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from mario_a3c.storage.atomic import append_whole
from mario_a3c.storage.jsonl import append_rows, drop_rows_after
from mario_a3c.storage.run_directory import RunDirectory

# TensorBoard groups its charts by the part of a tag before the slash.
_TAGS = {
    "steps_per_second": "charts/SPS",
    "mean_return": "charts/episodic_return",
    "mean_length": "charts/episodic_length",
    "mean_distance": "mario/distance",
    "flag_rate": "mario/flag_rate",
}
_LOSS_METRICS = (
    "policy_loss",
    "value_loss",
    "entropy",
    "grad_norm",
    "approx_kl",
    "clip_fraction",
    "explained_variance",
)
_CURIOSITY_PREFIXES = ("intrinsic_", "inverse_", "forward_", "contrastive_", "bonus_")


def _tag(name: str) -> str:
    """Return a metric's name in TensorBoard."""
    if name in _TAGS:
        return _TAGS[name]
    if name in _LOSS_METRICS:
        return f"losses/{name}"
    if name.startswith(_CURIOSITY_PREFIXES):
        return f"icm/{name}"
    if name.startswith("validation_"):
        return name.replace("_", "/", 1)
    if name.startswith("stages/"):
        return name
    return f"charts/{name}"


class RunLogs:
    """Appends to metrics.jsonl, episodes.jsonl and a TensorBoard event file."""

    def __init__(self, run: RunDirectory, step: int) -> None:
        """Open the logs to go on from `step`. Later rows are from training that was not saved."""
        self._run = run
        for path in (run.metrics, run.episodes):
            drop_rows_after(path, step)
        # We write events ourselves: the thread of TensorBoard's writer hangs on a full disk.
        self._events = run.tensorboard / f"events.out.tfevents.{time.time():.0f}.{os.getpid()}"
        self._add_event(file_version="brain.Event:2")
        # This makes TensorBoard forget the later steps in older event files.
        self._add_event(step=step + 1, session_log=SessionLog(status=SessionLog.START))

    def write(
        self,
        metrics: dict[str, float],
        by_worker: dict[int, dict[str, float]],
        episodes: list[dict[str, Any]],
    ) -> None:
        """Log one report: the run's metrics with their "step", each worker's, and new episodes."""
        append_rows(self._run.episodes, episodes)
        append_rows(self._run.metrics, [metrics])
        scalars = {_tag(name): value for name, value in metrics.items() if name != "step"}
        for worker, values in by_worker.items():
            scalars |= {f"worker_{worker}/{_tag(name)}": value for name, value in values.items()}
        points = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
        self._add_event(step=int(metrics["step"]), summary=Summary(value=points))

    def _add_event(self, **fields: Any) -> None:
        record = io.BytesIO()
        RecordWriter(record).write(Event(wall_time=time.time(), **fields).SerializeToString())
        append_whole(self._events, record.getvalue())

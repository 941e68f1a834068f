"""Times the film of a crowd of 200 at 1080p against its length, and makes the README's GIF."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import av
import harness

GIF = Path(__file__).parent.parent / "docs" / "crowd.gif"
# Not 1-1-curious, which takes a pipe, and so is off the map for half of the stage.
CROWD = ["player-curious", "--env", "1-1", "--crowd", "200"]
GIF_FLAGS = ["--size", "832x312", "--speed", "3", "--title", "No reward but curiosity"]
MOST_GIF_BYTES = 3_000_000


def record(path: Path, flags: list[str]) -> float:
    """Return the seconds that the whole command takes, with its start-up."""
    started = time.perf_counter()
    subprocess.run([*harness.COMMAND, "record", *CROWD, *flags, "-o", str(path)], check=True)
    return time.perf_counter() - started


def time_the_film() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "crowd.mp4"
        seconds = record(path, ["--size", "1080p"])
        with av.open(str(path)) as video:
            length = (video.duration or 0) / av.time_base
    result = {"film_seconds": length, "filming_seconds": seconds, "machine": harness.machine()}
    harness.save(harness.RESULTS / "crowd.json", result)
    print(f"A film of {length:.1f} s took {seconds:.1f} s: {seconds / length:.2f} times its length")


def make_the_gif() -> None:
    GIF.unlink(missing_ok=True)
    record(GIF, GIF_FLAGS)
    size = GIF.stat().st_size
    print(f"{GIF.name} has {size:,} bytes")
    if size >= MOST_GIF_BYTES:
        raise SystemExit(f"the README's GIF must be under {MOST_GIF_BYTES:,} bytes")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("time", "gif"), help="do just one of the two")
    only = parser.parse_args().only
    if only != "gif":
        time_the_film()
    if only != "time":
        make_the_gif()

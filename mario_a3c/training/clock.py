"""Time that leaves out a laptop's sleep."""

import threading
import time


class AwakeClock:
    """Seconds since the first reading. It must be read often: a longer gap is taken for sleep."""

    def __init__(self, longest_gap: float) -> None:
        self._longest_gap = longest_gap
        self._last_reading: float | None = None
        self._seconds = 0.0
        self._lock = threading.Lock()

    def read(self) -> float:
        with self._lock:
            now = time.monotonic()
            if self._last_reading is not None:
                self._seconds += min(now - self._last_reading, self._longest_gap)
            self._last_reading = now
            return self._seconds

"""What training prints: a live display on a terminal, and plain lines elsewhere."""

import datetime
import time
from collections import deque

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from mario_a3c.settings.config import Config
from mario_a3c.settings.groups.mario import describe_protocol
from mario_a3c.terminal import printable, printable_lines

_SECONDS_BETWEEN_LINES = 10
_ROWS_FOR_SPEED = 10


def describe_play(means: dict[str, float]) -> str:
    """Return a few words on how well the agent plays, from the means of some episodes."""
    if "flag_rate" in means:
        return f"distance {means['mean_distance']:.0f}  flag {means['flag_rate']:.0%}"
    if "mean_places" in means:
        return f"{means['mean_places']:.0f} places an episode"
    if "mean_return" in means:
        return f"return {means['mean_return']:.2f}"
    return "no episode yet"


class Progress:
    """Prints a run's messages and its newest metrics. A quiet one prints only warnings."""

    def __init__(self, config: Config, quiet: bool) -> None:
        self._config = config
        self._console = Console(quiet=quiet, markup=False, highlight=False, emoji=False)
        self._warnings = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._live = Live(console=self._console, auto_refresh=False)
        self._last_line = float("-inf")
        self._recent: deque[dict[str, float]] = deque(maxlen=_ROWS_FOR_SPEED)
        self.time_left = datetime.timedelta()  # as of the last row

    def say(self, message: str) -> None:
        self._console.print(printable(message), soft_wrap=True)

    def warn(self, message: str) -> None:
        # A warning must go through the live display's own console, or it would be drawn over.
        console = self._console if self._live.is_started else self._warnings
        console.print(f"warning: {printable_lines(message)}", soft_wrap=True)

    def show(self, row: dict[str, float], done: float) -> None:
        """Show the next row of metrics. `done` is the share of the run that is over."""
        self._recent.append(row)
        speed = self._speed()
        self.time_left = self._time_left(row, speed)
        total = f"/{self._config.steps:,}" if self._config.steps else ""
        pace = f"step {row['step']:,}{total}  {speed:,.0f} steps/s  {self.time_left} left"
        play = self._describe(row)
        if self._console.is_interactive and not self._console.quiet:
            self._live.start()
            bar = ProgressBar(total=1, completed=done, width=60)
            text = Text(f" {min(done, 1):.0%}\n{pace}\n{play}")
            self._live.update(Group(bar, text), refresh=True)
        elif done >= 1 or time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self.say(f"{pace}  {play}")

    def close(self) -> None:
        self._live.stop()

    def _describe(self, row: dict[str, float]) -> str:
        text = describe_play(row)
        if "flag_rate" in row:
            text += f" ({describe_protocol(self._config.sticky_frames)})"
        if "stages_found" in row:
            text += f"  stages {row['stages_found']}"
        if "archive_size" in row:
            text += f"  places {row['archive_size']:,}"
        if "intrinsic_reward" in row:
            text += f"  bonus {row['intrinsic_reward']:.4f} a step"
        return text

    def _speed(self) -> float:
        """Return the steps a second over several rows. Steps come in bursts, a rollout each."""
        first = self._recent[0]
        last = self._recent[-1]
        if last["seconds"] <= first["seconds"]:
            return last["steps_per_second"]
        return (last["step"] - first["step"]) / (last["seconds"] - first["seconds"])

    def _time_left(self, row: dict[str, float], speed: float) -> datetime.timedelta:
        seconds_left = []
        if self._config.steps:
            seconds_left.append((self._config.steps - row["step"]) / max(speed, 1.0))
        if self._config.minutes:
            seconds_left.append(60 * self._config.minutes - row["seconds"])
        return datetime.timedelta(seconds=round(max(0, min(seconds_left))))

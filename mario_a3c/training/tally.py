"""Sums up the workers' reports into the rows of metrics.jsonl."""

import math
from collections import defaultdict, deque
from statistics import fmean

from mario_a3c.games.episodes import Episode, episode_means
from mario_a3c.training.worker import Report

RECENT_EPISODES, _ON_A_STAGE = 100, 20


def _mean_metrics(reports: list[Report]) -> dict[str, float]:
    values = defaultdict(list)
    for report in reports:
        for name, value in report.metrics.items():
            if math.isfinite(value):  # those of a dropped update are not
                values[name].append(value)
    return {name: fmean(numbers) for name, numbers in values.items()}


def _episodes(reports: list[Report]) -> list[Episode]:
    return [
        {"step": report.step, "worker": report.worker, **episode}
        for report in sorted(reports, key=lambda report: report.step)
        for episode in report.episodes
    ]


class Tally:
    def __init__(self, step: int, seconds: float, by_stage: bool = False) -> None:
        self._by_stage = by_stage
        self._stages: dict[str, deque[Episode]] = defaultdict(lambda: deque(maxlen=_ON_A_STAGE))
        self._step, self._seconds = step, seconds
        self._reports: list[Report] = []
        self._recent: deque[Episode] = deque(maxlen=RECENT_EPISODES)

    def add(self, reports: list[Report]) -> None:
        self._reports += reports

    @property
    def has_news(self) -> bool:
        return any(report.step > self._step for report in self._reports)

    def close_interval(
        self, seconds: float
    ) -> tuple[dict[str, float], dict[int, dict[str, float]], list[Episode]]:
        """Return the overall row, the same for each worker, and the episodes that ended."""
        reports, self._reports = self._reports, []
        step = max(report.step for report in reports)
        episodes = _episodes(reports)
        self._recent.extend(episodes)
        row = {
            "step": step,
            "seconds": seconds,
            "steps_per_second": (step - self._step) / max(seconds - self._seconds, 1e-9),
            **episode_means(self._recent),
            **_mean_metrics(reports),
            **self._stage_metrics(episodes),
        }
        self._step, self._seconds = step, seconds
        by_worker = {}
        for worker in {report.worker for report in reports}:
            own = [report for report in reports if report.worker == worker]
            by_worker[worker] = _mean_metrics(own) | episode_means(_episodes(own))
        return row, by_worker, episodes

    def _stage_metrics(self, episodes: list[Episode]) -> dict[str, float]:
        for episode in episodes if self._by_stage else ():
            self._stages[episode["stage"]].append(episode)
        return {
            f"stages/{stage}/{name}": episode_means(recent)[name]
            for stage, recent in sorted(self._stages.items())
            for name in ("flag_rate", "mean_distance")
        }

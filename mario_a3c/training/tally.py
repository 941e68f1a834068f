"""Sums up the workers' reports into the rows of metrics.jsonl."""

from collections import defaultdict, deque
from pathlib import Path

from mario_a3c.games.coverage import Coverage
from mario_a3c.games.episodes import Episode, episode_means
from mario_a3c.games.game import Game
from mario_a3c.maths.statistics import finite_means
from mario_a3c.storage.jsonl import append_rows, drop_rows_after, read_rows
from mario_a3c.training.worker import Report

RECENT_EPISODES, _ON_A_STAGE = 100, 20


def _mean_metrics(reports: list[Report]) -> dict[str, float]:
    return finite_means(report.metrics for report in reports)


def _episodes(reports: list[Report]) -> list[Episode]:
    return [
        {"step": report.step, "worker": report.worker, **episode}
        for report in sorted(reports, key=lambda report: report.step)
        for episode in report.episodes
    ]


class Tally:
    def __init__(self, step: int, seconds: float, game: Game, places: Path) -> None:
        """`places` is the log of when each place was first reached."""
        self._places, self._coverage = places, Coverage()
        if places.exists():
            drop_rows_after(places, step)
            self._coverage = Coverage.of(read_rows(places))
        self._game, self._by_stage = game, bool(game.stages)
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
            **self._stage_metrics(episodes),
            **self._coverage_after(reports),
        }
        row |= _mean_metrics(reports) | row  # a user's metric cannot replace one of these
        self._step, self._seconds = step, seconds
        by_worker = {}
        for worker in {report.worker for report in reports}:
            own = [report for report in reports if report.worker == worker]
            by_worker[worker] = _mean_metrics(own) | episode_means(_episodes(own))
        return row, by_worker, episodes

    def _coverage_after(self, reports: list[Report]) -> dict[str, float]:
        rows = []
        for report in sorted(reports, key=lambda report: report.step):
            if new := self._coverage.add(report.coverage).as_record():
                rows.append({"step": report.step, **new})
        if rows:
            append_rows(self._places, rows)
        return self._coverage.as_metric()

    def _stage_metrics(self, episodes: list[Episode]) -> dict[str, float]:
        for episode in episodes if self._by_stage else ():
            self._stages[self._game.stage_of(episode)].append(episode)
        return {
            f"stages/{stage}/{name}": episode_means(recent)[name]
            for stage, recent in sorted(self._stages.items())
            for name in ("flag_rate", "mean_distance")
        }

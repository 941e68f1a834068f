"""Sums up the workers' reports into the rows of metrics.jsonl."""

from collections import defaultdict, deque
from pathlib import Path

from mario_a3c.games.coverage import Coverage
from mario_a3c.games.episodes import Episode, episode_means
from mario_a3c.games.game import Game
from mario_a3c.maths.statistics import finite_means
from mario_a3c.storage.jsonl import append_rows, drop_rows_after, read_rows
from mario_a3c.training.worker import Report

Metrics = dict[str, float]

_RECENT_EPISODES = 100
_RECENT_ON_A_STAGE = 20
# Steps come in bursts, a rollout each, and a run's last row may follow the one before at once.
_LEAST_SECONDS_OF_A_SPEED = 1.0


class Tally:
    """Collects reports, and turns those since the last row into the next."""

    def __init__(self, step: int, seconds: float, game: Game, places: Path) -> None:
        """Go on from `step` and `seconds`. `places` logs when each place was first reached."""
        self._game = game
        self._has_stages = bool(game.stages)
        self._places = places
        self._coverage = Coverage()
        if places.exists():
            drop_rows_after(places, step)
            self._coverage = Coverage.of(read_rows(places))
        self._stages_found = set(map(game.stage_of_place, self._coverage.places)) - {None}
        self._new_stages: dict[str, int] = {}
        self._last_step = step
        self._timed_from = deque([(step, seconds)])  # of recent rows, oldest first
        self._reports: list[Report] = []
        self._recent: deque[Episode] = deque(maxlen=_RECENT_EPISODES)
        self._recent_by_stage: dict[str, deque[Episode]] = defaultdict(
            lambda: deque(maxlen=_RECENT_ON_A_STAGE)
        )

    def add(self, reports: list[Report]) -> None:
        self._reports += reports

    @property
    def has_news(self) -> bool:
        """Whether training has moved on since the last row."""
        return any(report.step > self._last_step for report in self._reports)

    def close_interval(self, seconds: float) -> tuple[Metrics, dict[int, Metrics], list[Episode]]:
        """Return the next row, each worker's own metrics, and the episodes that have ended."""
        reports = sorted(self._reports, key=lambda report: report.step)
        self._reports = []
        step = reports[-1].step
        episodes = _episodes(reports)
        self._recent.extend(episodes)
        row = {
            "step": step,
            "seconds": seconds,
            "steps_per_second": self._speed_up_to(step, seconds),
            **episode_means(self._recent),
            **self._stage_metrics(episodes),
            **self._log_new_places(reports),
        }
        for name, value in _mean_metrics(reports).items():
            row.setdefault(name, value)  # a user's metric cannot replace one of ours
        self._last_step = step
        return row, _by_worker(reports), episodes

    def take_new_stages(self) -> dict[str, int]:
        """Return the stages of a whole game that were found since the last call, with the step."""
        new_stages = self._new_stages
        self._new_stages = {}
        return new_stages

    def _speed_up_to(self, step: int, seconds: float) -> float:
        """Return the steps a second since the latest row that is long enough ago."""
        rows = self._timed_from
        rows.append((step, seconds))
        while seconds - rows[1][1] >= _LEAST_SECONDS_OF_A_SPEED:
            rows.popleft()
        first_step, first_seconds = rows[0]
        return (step - first_step) / max(seconds - first_seconds, 1e-9)

    def _log_new_places(self, reports: list[Report]) -> Metrics:
        """Append the places that were reached for the first time, and return the coverage."""
        rows = []
        for report in reports:
            new_places = self._coverage.add(report.coverage).as_record()
            if new_places:
                rows.append({"step": report.step, **new_places})
                self._note_stages(new_places.get("places", []), report.step)
        if rows:
            append_rows(self._places, rows)
        metrics = self._coverage.as_metric()
        if self._stages_found:
            metrics["stages_found"] = len(self._stages_found)
        return metrics

    def _note_stages(self, places: list[str], step: int) -> None:
        for stage in map(self._game.stage_of_place, places):
            if stage and stage not in self._stages_found:
                self._stages_found.add(stage)
                self._new_stages[stage] = step

    def _stage_metrics(self, episodes: list[Episode]) -> Metrics:
        if not self._has_stages:
            return {}
        for episode in episodes:
            self._recent_by_stage[self._game.stage_of(episode)].append(episode)
        return {
            f"stages/{stage}/{name}": episode_means(recent)[name]
            for stage, recent in sorted(self._recent_by_stage.items())
            for name in ("flag_rate", "mean_distance")
        }


def _by_worker(reports: list[Report]) -> dict[int, Metrics]:
    metrics = {}
    for worker in {report.worker for report in reports}:
        own = [report for report in reports if report.worker == worker]
        metrics[worker] = _mean_metrics(own) | episode_means(_episodes(own))
    return metrics


def _mean_metrics(reports: list[Report]) -> Metrics:
    return finite_means(report.metrics for report in reports)


def _episodes(reports: list[Report]) -> list[Episode]:
    return [
        {"step": report.step, "worker": report.worker, **episode}
        for report in reports
        for episode in report.episodes
    ]

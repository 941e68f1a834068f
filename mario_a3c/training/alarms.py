"""Plain-word warnings about a run that goes on, but has stopped learning well."""

import math
from collections import Counter

_COLLAPSED_ENTROPY = 0.05  # the policy takes one action about 99 times in 100
_FLAT_BONUS = 0.01  # a normalised bonus has a deviation of 0.4 or more
_REPORTS_IN_A_ROW = 3

_IMMEDIATE_WARNINGS = {
    "rejected_updates": "an update was dropped, because a reward, an observation or a gradient "
    "was not finite; rejected_updates in the metrics counts them",
}
_WARNINGS_IF_LASTING = {
    "entropy": "the policy's entropy has collapsed: it nearly always takes the same action in "
    "the same place, and no longer explores. If it does not play well yet, raise "
    "--entropy-weight or lower --learning-rate",
    "bonus_variation": "the curiosity bonus has stopped varying: every step is paid alike, so it "
    "no longer steers the agent. Try another --curiosity, or a lower --curiosity-learning-rate",
}


class Alarms:
    """Watches the rows of metrics, and gives each warning at most once."""

    def __init__(self, curiosity_weight: float, continuous: bool = False) -> None:
        self._pays_curiosity = curiosity_weight > 0
        # A Gaussian's entropy has no floor, and is rightly low once the task is learned.
        self._least_entropy = -math.inf if continuous else _COLLAPSED_ENTROPY
        self._streaks: Counter[str] = Counter()  # rows in a row with each trouble
        self._not_yet_given = _IMMEDIATE_WARNINGS | _WARNINGS_IF_LASTING

    def warnings(self, row: dict[str, float]) -> list[str]:
        """Take the next row of metrics, and return the warnings that are due now."""
        is_flat = row.get("bonus_variation", 1) < _FLAT_BONUS
        troubles = {
            "rejected_updates": row["rejected_updates"] > 0,
            "entropy": row.get("entropy", 1) < self._least_entropy,
            "bonus_variation": self._pays_curiosity and is_flat,
        }
        due = []
        for name, is_present in troubles.items():
            self._streaks[name] = self._streaks[name] + 1 if is_present else 0
            needed = 1 if name in _IMMEDIATE_WARNINGS else _REPORTS_IN_A_ROW
            if self._streaks[name] >= needed and name in self._not_yet_given:
                due.append(self._not_yet_given.pop(name))
        return due

"""Names and numbers as a report shows them."""

import re
from collections import Counter
from collections.abc import Sequence

from matplotlib.ticker import EngFormatter

from mario_a3c.terminal import printable

LONGEST_LABEL = 90


def shortened(text: str, width: int) -> str:
    """Cut the middle out of a long name, since names that are alike often differ at the end."""
    text = printable(text)
    if len(text) <= width:
        return text
    half = (width - 1) // 2
    return f"{text[:half]}…{text[-half:]}"


def distinct_labels(wanted: Sequence[str], paths: Sequence[str]) -> list[str]:
    """Return short labels of which no two are the same. Those that clash get their path too."""
    labels = [shortened(label, LONGEST_LABEL) for label in wanted]
    uses = Counter(labels)
    distinct: list[str] = []
    for label, path in zip(labels, paths, strict=True):
        if uses[label] > 1:
            label = f"{shortened(label, 50)} [{shortened(path, 36)}]"
        numbered = label
        copies = 1
        while numbered in distinct:
            copies += 1
            numbered = f"{label} #{copies}"
        distinct.append(numbered)
    return distinct


def rough_count(steps: float) -> str:
    """Return a count to two digits, such as 20, 4.1k or 1.5M."""
    return EngFormatter(sep="").format_eng(float(f"{steps:.2g}"))


def game_title(short_id: str) -> str:
    """Return "World 1-1" for a real stage, and a drawn stage's name without its digest."""
    if re.fullmatch(r"\d-\d", short_id):
        return f"World {short_id}"
    return re.sub(r"@\w+", "", short_id)

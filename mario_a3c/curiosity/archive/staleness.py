"""Staleness: for how long the way to a moment has only gone over old ground.

In an unknown game, a walk back or a game over shows earlier stages again, at a greater age than any
other place has. Nothing in one picture tells that from progress, because games also reuse their
scenery. But after reused scenery comes something new, and a second game stays stale.
"""

STALEST = 1000  # steps; nothing staler is kept

_OLD_GROUND = 200  # steps after a sight was first seen
_RECOVERY = 4  # steps of old ground that one step on new ground makes up for


def staleness_after(staleness: int, steps: int, since_first_seen: float) -> int:
    """Return it after so many more steps, to a sight that was first seen so many steps earlier."""
    if since_first_seen > _OLD_GROUND:
        return staleness + steps
    return max(0, staleness - _RECOVERY * steps)


def depth(age: int, staleness: int) -> int:
    """Return how far into the game a place counts as being. A stale step is a step back."""
    return age - 2 * staleness

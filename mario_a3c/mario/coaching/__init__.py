"""Help that a training run may have, and a score never has.

curriculum.py  which stage an episode plays, and where in it the episode starts
places.py      the saved states that a deep start is drawn from
shaping.py     extra reward for a clear, and a charge for a death
mazes.py       wrong turns, and the way down the pipes of 8-4
"""

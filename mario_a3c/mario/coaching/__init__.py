"""Help that a training run may have, and a score never has.

curriculum.py  which stage an episode plays, and how Mario enters it
shaping.py     extra reward for a clear, and a charge for a death
mazes.py       what counts as a wrong turn
"""

"""Curiosity's second job: to pick where to go back to (after Go-Explore, Ecoffet et al. 2021).

`keys.py` tells places apart, `archive.py` keeps them for all workers, and `going_back.py` starts a
worker's episodes at them. All three see observations and the ends of episodes, and nothing else.
"""

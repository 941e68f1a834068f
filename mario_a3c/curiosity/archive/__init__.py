"""Curiosity's second job: to pick where to go back to (after Go-Explore, Ecoffet et al. 2021).

keys.py        sums up an observation in a few numbers
index.py       decides which keys are one place
archive.py     keeps the places for all workers, and draws starts from them
ways.py        keeps the presses that lead to them
retries.py     keeps a worker's recent failures
oddities.py    finds and keeps moments that are unusual for their place
going_back.py  starts a worker's episodes there

They choose by observations and the ends of episodes, and by nothing else.
"""

"""Curiosity's second job: to pick where to go back to (after Go-Explore, Ecoffet et al. 2021).

keys.py        sums up an observation in a few numbers
index.py       decides which keys are one place
archive.py     keeps the places for all workers, and draws starts from them
ways.py        keeps the presses that lead to them
retries.py     keeps a worker's recent failures
oddities.py    finds and keeps moments that are unusual for their place
starts.py      chooses among all those, for a worker's next episode
going_back.py  plays those episodes, and reports what they see

They choose by observations and the ends of episodes, and by nothing else.
"""

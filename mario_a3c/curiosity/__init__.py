"""Curiosity: a reward that the agent pays itself, from observations and actions alone.

Read `base.py` for what a bonus is, `icm.py` for the default one, and `reward.py` for how any bonus
becomes a reward. Each other bonus has a file of its own.
"""

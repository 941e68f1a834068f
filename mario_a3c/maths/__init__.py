"""Losses, returns and statistics, as pure functions.

Shapes are written with T for steps, B for games, A for actions and D for features.
"""

"""Losses, returns and statistics, as pure functions. T is time, B the batch and A the actions."""

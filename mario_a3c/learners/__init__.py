"""Learners, which turn rollouts or examples into gradients."""

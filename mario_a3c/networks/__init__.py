"""The policy's networks: observations go through an encoder, a core and heads, to a distribution.

Start with `policy.py`. Shapes are written with T for steps, B for games and A for actions.
"""

"""Lets compiled code call the plain functions of the rules.

The rules import no Numba, so that nes-py runs without it. Compiled code imports them from here.
"""

import inspect

from numba.extending import register_jitable

from mario_a3c.mario.rules import judging, ram, squares
from mario_a3c.nes.state import KERNEL_OPTIONS

__all__ = ["judging", "ram", "squares"]

for _module in (judging, ram, squares):
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__:
            register_jitable(**KERNEL_OPTIONS)(_function)

"""Lets compiled code call the plain functions of these modules, which import no Numba."""

import inspect

from numba.extending import register_jitable

from mario_a3c.mario.rules import judging as rules
from mario_a3c.mario.rules import ram, squares
from mario_a3c.nes.state import KERNEL_OPTIONS

__all__ = ["ram", "rules", "squares"]

for _module in (ram, rules, squares):
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__:
            register_jitable(**KERNEL_OPTIONS)(_function)

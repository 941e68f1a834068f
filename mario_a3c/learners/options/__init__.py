"""Agents with options: option-critic (Bacon et al. 2017) and eigenoptions (Machado et al. 2018).

A is the number of moves and N that of learned options. K is the number of choices that the critic
has: the N options and then, for eigenoptions, each single move.
"""

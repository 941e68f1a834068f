"""Agents with options: option-critic (Bacon et al. 2017) and eigenoptions (Machado et al. 2018).

An option is a small policy that runs for several steps, and learns when to end. A *move* is one of
the game's own actions. A *choice* is what the critic picks when an option ends: another option, or
with eigenoptions also a single move. Shapes are written with these letters:

    T  steps    N  options    K  choices: N, or N + A for eigenoptions
    B  games    A  moves      D  features
"""

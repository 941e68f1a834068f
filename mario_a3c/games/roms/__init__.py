"""Any NES game, of which nothing is known but its picture. Imports point down this list.

gym.py           NES-v0, for other people's learners
game.py          `RomGame`, through which the rest of the product sees all of this
batch.py         many games at once, in compiled code
env.py           one game as a Gymnasium environment
saved_states.py  a console's state as bytes, for the archive
session.py       what both ways of playing share: starts, slips, and noticing a frozen game
places.py        how the picture is told apart for a score

A ROM's id, and how its file is found again, are in ../rom_files.py.
"""

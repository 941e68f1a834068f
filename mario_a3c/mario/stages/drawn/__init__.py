"""Stages that are drawn as text, and that the real game runs.

files -> grid (checked text) -> layout (the game's blocks and enemies) -> patching (the ROM)

starts.py places Mario where no M does, and routine.py is the 6502 code that the patches add.
"""

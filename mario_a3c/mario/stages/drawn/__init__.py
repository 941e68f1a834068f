"""Stages that are drawn as text, and that the real game runs.

files -> grid (checked text) -> layout (the game's blocks and enemies) -> patching (the ROM)
"""

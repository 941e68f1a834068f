"""The stages: the game's own, generated ones and drawn ones, and how each is started."""

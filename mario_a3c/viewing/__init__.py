"""The window, the panel and films.

`recording` is the way in for a film, and `session` for the window of `play`.
"""

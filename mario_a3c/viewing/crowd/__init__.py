"""Many episodes at once, on the map of their stage.

`tracks` plays them, `direction` picks the pace and points the camera, `world` draws the players on
the map, `picture` lays out a frame, and `film` joins these.
"""

"""The layout of the game's screen, in pixels."""

SCREEN_HEIGHT = 240
SCREEN_WIDTH = 256
SCREEN_SHAPE = (SCREEN_HEIGHT, SCREEN_WIDTH)
STATUS_BAR_HEIGHT = 32  # the score and the clock, along the top
BLOCK_PIXELS = 16  # the side of a brick, and so the width of a stage's column

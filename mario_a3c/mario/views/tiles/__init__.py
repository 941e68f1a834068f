"""A grid around Mario, read from RAM. Saved agents depend on every number here and in its modules.

Cells are fixed to the stage, and the window moves over them by whole cells.
"""

CELL = 8  # pixels
ROWS, COLUMNS = 32, 24
ROWS_ABOVE_FEET, COLUMNS_BEHIND = 12, 6
TERRAIN, HAZARDS, EARLIER_HAZARDS, STATUS = PLANES = range(4)
SHAPE = (ROWS, COLUMNS, len(PLANES))

# The terrain plane. Mario passes through the first four, and stands on the rest.
EMPTY, POWER_UP, VINE, GOAL = 0, 32, 64, 96
SPRINGBOARD, PIPE_MOUTH, LIFT, SOLID = 160, 192, 224, 255

# The hazard planes, in a cell that is wholly covered. Lifts are there so that their motion shows.
LIFT_TRACE, RESTING_SHELL, STOMPABLE, DEADLY = 32, 64, 144, 255

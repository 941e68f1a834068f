"""A grid around Mario, read from RAM. Saved agents depend on every number here and in its modules.

Cells are fixed to the stage, and the window moves over them by whole cells.
"""

CELL = 8  # pixels
ROWS = 32
COLUMNS = 24
ROWS_ABOVE_FEET = 12
COLUMNS_BEHIND = 6
# Planes: what stands still, what moves, what moved one step ago, and Mario's own state.
TERRAIN, HAZARDS, EARLIER_HAZARDS, STATUS = PLANES = range(4)
SHAPE = (ROWS, COLUMNS, len(PLANES))

# The terrain plane. Mario passes through the first four, and stands on the rest.
EMPTY = 0
POWER_UP = 32
VINE = 64
GOAL = 96
SPRINGBOARD = 160
PIPE_MOUTH = 192
LIFT = 224
SOLID = 255

# The hazard planes, in a cell that is wholly covered. Lifts are there so that their motion shows.
LIFT_TRACE = 32
RESTING_SHELL = 64
STOMPABLE = 144
DEADLY = 255

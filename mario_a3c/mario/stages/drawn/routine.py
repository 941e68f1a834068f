"""The 6502 routines that lift the limits of the game's level format, and their places in the ROM.

The game builds a stage one column at a time: 13 blocks go into a buffer, and from there to the
screen and to the map that things collide with. `ROUTINE` lets the game do that, replaces the
blocks from a table, and has the game store them again. The routines and tables lie over the real
stages' data, and only changed jump tables lead to them, so none of the game's code is altered.
"""

from mario_a3c.mario.stages.drawn.blocks import ROWS, SCENERY

ROUTINE_AT = 0x9D70
COLUMNS_AT, COLUMNS = 0x9DB0, 512  # for each column of the stage, which pattern it has
OBJECTS_AT, ENEMIES_AT = 0x9FB0, 0xA0B0  # the game's usual lists
PATTERNS_AT, PATTERNS = 0xA1B0, 256  # for each row, the block of each pattern
GUARD_AT = PATTERNS_AT + ROWS * PATTERNS

# The game's own code and variables.
_BUILD_COLUMN, _STORE_COLUMN, _STEER_MARIO = 0x93FC, 0x94D6, 0xB0E9
_PAGE, _COLUMN_IN_PAGE, _BUFFER = 0x0725, 0x0726, 0x06A1
_QUEUE_LENGTH, _QUEUE = 0x0300, 0x0301  # of changes to the picture, which ends at a zero
_QUEUE_IS_FULL = 36  # of 63 bytes, as a frame may add two entries of 14
_POINTER = 0x00  # and the next byte, which any routine may use

# Opcodes, named by what their operand is.
_JSR, _JMP, _BCC, _BEQ, _BNE = 0x20, 0x4C, 0x90, 0xF0, 0xD0
_ASL, _TAX, _TAY, _INX = 0x0A, 0xAA, 0xA8, 0xE8
_LDA_VALUE, _LDX_VALUE, _CMP_VALUE, _CPX_VALUE = 0xA9, 0xA2, 0xC9, 0xE0
_LDA_ADDRESS, _ORA_ADDRESS, _LDA_ADDRESS_X, _STA_ADDRESS_X = 0xAD, 0x0D, 0xBD, 0x9D
_STA_ADDRESS, _STA_ZERO_PAGE, _INC_ZERO_PAGE, _LDA_POINTER_Y = 0x8D, 0x85, 0xE6, 0xB1


def word(address: int) -> bytes:
    return address.to_bytes(2, "little")


def _unless(branch: int, *code: int) -> list[int]:
    """Run the code unless the branch is taken."""
    return [branch, len(code), *code]


def _repeat(branch: int, *code: int) -> list[int]:
    """Run the code, and again for as long as the branch is taken."""
    return [*code, branch, -(len(code) + 2) & 0xFF]


# fmt: off
ROUTINE = bytes([
    _JSR, *word(_BUILD_COLUMN),

    # X = 16 * page + column. Its ninth bit is left in the carry.
    _LDA_ADDRESS, *word(_PAGE),
    _ASL, _ASL, _ASL, _ASL,
    _ORA_ADDRESS, *word(_COLUMN_IN_PAGE),
    _TAX,

    # Y = that column's pattern.
    _LDA_ADDRESS_X, *word(COLUMNS_AT),
    *_unless(_BCC,
        _LDA_ADDRESS_X, *word(COLUMNS_AT + 256),
    ),
    _TAY,

    # For each row X, copy the pattern's block. The rows of the table are 256 bytes apart.
    _LDA_VALUE, PATTERNS_AT & 0xFF, _STA_ZERO_PAGE, _POINTER,
    _LDA_VALUE, PATTERNS_AT >> 8, _STA_ZERO_PAGE, _POINTER + 1,
    _LDX_VALUE, 0,
    *_repeat(_BNE,
        _LDA_POINTER_Y, _POINTER,
        _CMP_VALUE, SCENERY,
        *_unless(_BEQ,
            _STA_ADDRESS_X, *word(_BUFFER),
        ),
        _INC_ZERO_PAGE, _POINTER + 1,
        _INX,
        _CPX_VALUE, ROWS,
    ),

    _JMP, *word(_STORE_COLUMN),
])

# Each coin queues new digits for the status bar, and the queue waits while a coin is being erased.
# Among more coins than a real stage has, it would overflow and freeze the game, so it is emptied.
GUARD = bytes([
    _LDA_ADDRESS, *word(_QUEUE_LENGTH),
    _CMP_VALUE, _QUEUE_IS_FULL,
    *_unless(_BCC,
        _LDA_VALUE, 0,
        _STA_ADDRESS, *word(_QUEUE_LENGTH),
        _STA_ADDRESS, *word(_QUEUE),
    ),
    _JMP, *word(_STEER_MARIO),
])
# fmt: on

CODE = {ROUTINE_AT: ROUTINE, GUARD_AT: GUARD}

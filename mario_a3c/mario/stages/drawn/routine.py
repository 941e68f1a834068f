"""The 6502 routines that lift the limits of the game's level format, and their places in the ROM.

The game builds a stage one column at a time: 13 blocks go into a buffer, and from there to the
screen and to the map that things collide with. `ROUTINE` lets the game do that, replaces the
blocks from a table, and has the game store them again. The routines and tables lie over the real
stages' data, and only changed jump tables lead to them, so none of the game's code is altered.
"""

from mario_a3c.mario.stages.drawn.blocks import ROWS, SCENERY

ROUTINE_AT = 0x9D70
COLUMNS_AT = 0x9DB0  # for each column of the stage, which pattern it has
COLUMNS = 512
OBJECTS_AT = 0x9FB0  # the game's two usual lists
ENEMIES_AT = 0xA0B0
PATTERNS_AT = 0xA1B0  # for each row, the block of each pattern
PATTERNS = 256
GUARD_AT = PATTERNS_AT + ROWS * PATTERNS

# The game's own code and variables.
_BUILD_COLUMN = 0x93FC
_STORE_COLUMN = 0x94D6
_STEER_MARIO = 0xB0E9
_PAGE = 0x0725
_COLUMN_IN_PAGE = 0x0726
_BUFFER = 0x06A1
_QUEUE_LENGTH = 0x0300
_QUEUE = 0x0301  # of changes to the picture, which ends at a zero
_QUEUE_IS_FULL = 36  # of 63 bytes, as a frame may add two entries of 14
_POINTER = 0x00  # and the next byte, which any routine may use

# Opcodes, named by what their operand is.
_JSR = 0x20
_JMP = 0x4C
_BCC = 0x90
_BEQ = 0xF0
_BNE = 0xD0
_ASL = 0x0A
_TAX = 0xAA
_TAY = 0xA8
_INX = 0xE8
_LDA_VALUE = 0xA9
_LDX_VALUE = 0xA2
_CMP_VALUE = 0xC9
_CPX_VALUE = 0xE0
_LDA_ADDRESS = 0xAD
_ORA_ADDRESS = 0x0D
_LDA_ADDRESS_X = 0xBD
_STA_ADDRESS_X = 0x9D
_STA_ADDRESS = 0x8D
_STA_ZERO_PAGE = 0x85
_INC_ZERO_PAGE = 0xE6
_LDA_POINTER_Y = 0xB1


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

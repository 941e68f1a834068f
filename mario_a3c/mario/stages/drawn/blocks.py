"""From symbols to the game's 16-pixel blocks (metatiles). A block may depend on its neighbours."""

import re
from collections.abc import Sequence

ROWS = 13  # under the status bar

SCENERY = 0xFF  # not a block: it leaves the game's sky and clouds as they are
BLANK = 0x00
GROUND = 0x54
STONE = 0x61
POLE_BALL = 0x24
POLE = 0x25
PIPE_MOUTH = (0x12, 0x13)  # left and right
PIPE_SHAFT = (0x14, 0x15)
BARREL = 0x64
CANNON_NECK = 0x65
CANNON_BASE = 0x66
_TREETOP_LEFT = 0x16
_TREETOP = 0x17
_TREETOP_RIGHT = 0x18

SOLID = frozenset("X#%SCUL?@Q!DtT<>[]*Bb")
HIDDEN = frozenset("12")  # solid once Mario has hit them from below
_PLAIN = {
    "X": GROUND,
    "#": STONE,
    "%": _TREETOP,
    "|": 0x4C,  # a tree's trunk, which is behind Mario
    "S": 0x51,  # a brick
    "U": 0x55,  # a brick with a power-up
    "C": 0x58,  # with coins
    "L": 0x59,  # with a life
    "2": 0x5F,  # a hidden coin
    "1": 0x60,  # a hidden life
    **dict.fromkeys("Q!", 0xC0),  # a question block with a coin
    **dict.fromkeys("?@", 0xC1),  # with a power-up
    "o": 0xC2,  # a coin
    "D": 0xC4,  # a used block
    "<": PIPE_MOUTH[0],
    ">": PIPE_MOUTH[1],
    "[": PIPE_SHAFT[0],
    "]": PIPE_SHAFT[1],
    **dict.fromkeys("tT", STONE),  # unless it is one of a pair
    **dict.fromkeys("*B", BARREL),
    "b": CANNON_NECK,
}
_AS_BLOCKS = bytes(_PLAIN.get(chr(code), SCENERY) for code in range(256))
OPEN = {SCENERY, BLANK, *(block for symbol, block in _PLAIN.items() if symbol not in SOLID)}


def blocks_of(rows: Sequence[str]) -> list[bytearray]:
    """Return a row of blocks for each row of symbols."""
    blocks = [bytearray(row.encode().translate(_AS_BLOCKS)) for row in rows]
    width = len(rows[0])
    uppers = [" " * width, *rows[:-1]]
    lowers = [*rows[1:], "X" * width]
    for y, (above, row, below) in enumerate(zip(uppers, rows, lowers, strict=True)):
        for pair in re.finditer("[tT]{2}", row):
            is_shaft = set(above[pair.start() : pair.end()]) <= set("tT<>[]")
            blocks[y][pair.start() : pair.end()] = PIPE_SHAFT if is_shaft else PIPE_MOUTH
        for ledge in re.finditer("%{2,}", row):
            blocks[y][ledge.start()] = _TREETOP_LEFT
            blocks[y][ledge.end() - 1] = _TREETOP_RIGHT
        for x in (found.start() for found in re.finditer("[*b]", row)):
            if above[x] in "*Bb":
                blocks[y][x] = CANNON_NECK if blocks[y - 1][x] == BARREL else CANNON_BASE
        for x in (found.start() for found in re.finditer("X", row)):
            if below[x] not in SOLID:
                blocks[y][x] = STONE  # ground that is hit from below would break like a brick
    return blocks

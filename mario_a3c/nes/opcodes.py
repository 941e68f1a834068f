"""The 6502's documented instructions: what each opcode does, to what, and for how long."""

from enum import IntEnum
from typing import Any, cast

import numpy as np

from mario_a3c.nes.state import INSTRUCTION, PROGRAM_START, RAM_SIZE

# Each cell is OPCODE/CYCLES. The CPU tests for ranges of rows, so their order matters.
_TABLE = """
     none   imm    rel    zp     zp,x   zp,y   abs    abs,x  abs,y  (zp,x) (zp),y (abs)
LDA  .      A9/2   .      A5/3   B5/4   .      AD/4   BD/4   B9/4   A1/6   B1/5   .
STA  .      .      .      85/3   95/4   .      8D/4   9D/5   99/5   81/6   91/6   .
LDX  .      A2/2   .      A6/3   .      B6/4   AE/4   .      BE/4   .      .      .
LDY  .      A0/2   .      A4/3   B4/4   .      AC/4   BC/4   .      .      .      .
BNE  .      .      D0/2   .      .      .      .      .      .      .      .      .
BEQ  .      .      F0/2   .      .      .      .      .      .      .      .      .
BCC  .      .      90/2   .      .      .      .      .      .      .      .      .
BCS  .      .      B0/2   .      .      .      .      .      .      .      .      .
BPL  .      .      10/2   .      .      .      .      .      .      .      .      .
BMI  .      .      30/2   .      .      .      .      .      .      .      .      .
BVC  .      .      50/2   .      .      .      .      .      .      .      .      .
BVS  .      .      70/2   .      .      .      .      .      .      .      .      .
INX  E8/2
INY  C8/2
DEX  CA/2
DEY  88/2
JSR  .      .      .      .      .      .      20/6   .      .      .      .      .
RTS  60/6
JMP  .      .      .      .      .      .      4C/3   .      .      .      .      6C/5
CMP  .      C9/2   .      C5/3   D5/4   .      CD/4   DD/4   D9/4   C1/6   D1/5   .
CPX  .      E0/2   .      E4/3   .      .      EC/4   .      .      .      .      .
CPY  .      C0/2   .      C4/3   .      .      CC/4   .      .      .      .      .
STX  .      .      .      86/3   .      96/4   8E/4   .      .      .      .      .
STY  .      .      .      84/3   94/4   .      8C/4   .      .      .      .      .
ADC  .      69/2   .      65/3   75/4   .      6D/4   7D/4   79/4   61/6   71/5   .
SBC  .      E9/2   .      E5/3   F5/4   .      ED/4   FD/4   F9/4   E1/6   F1/5   .
AND  .      29/2   .      25/3   35/4   .      2D/4   3D/4   39/4   21/6   31/5   .
ORA  .      09/2   .      05/3   15/4   .      0D/4   1D/4   19/4   01/6   11/5   .
EOR  .      49/2   .      45/3   55/4   .      4D/4   5D/4   59/4   41/6   51/5   .
BIT  .      .      .      24/3   .      .      2C/4   .      .      .      .      .
ASL  0A/2   .      .      06/5   16/6   .      0E/6   1E/7   .      .      .      .
LSR  4A/2   .      .      46/5   56/6   .      4E/6   5E/7   .      .      .      .
ROL  2A/2   .      .      26/5   36/6   .      2E/6   3E/7   .      .      .      .
ROR  6A/2   .      .      66/5   76/6   .      6E/6   7E/7   .      .      .      .
INC  .      .      .      E6/5   F6/6   .      EE/6   FE/7   .      .      .      .
DEC  .      .      .      C6/5   D6/6   .      CE/6   DE/7   .      .      .      .
TAX  AA/2
TAY  A8/2
TXA  8A/2
TYA  98/2
TSX  BA/2
TXS  9A/2
PHA  48/3
PLA  68/4
PHP  08/3
PLP  28/4
CLC  18/2
SEC  38/2
CLI  58/2
SEI  78/2
CLD  D8/2
SED  F8/2
CLV  B8/2
RTI  40/6
BRK  00/7
NOP  EA/2
"""


class Mode(IntEnum):
    """Addressing modes, in the order of the table's columns."""

    NONE = 0
    IMMEDIATE = 1
    RELATIVE = 2
    ZERO_PAGE = 3
    ZERO_PAGE_X = 4
    ZERO_PAGE_Y = 5
    ABSOLUTE = 6
    ABSOLUTE_X = 7
    ABSOLUTE_Y = 8
    INDIRECT_X = 9
    INDIRECT_Y = 10
    INDIRECT = 11


_ROWS = [row.split() for row in _TABLE.strip().splitlines()[1:]]

# Any, because a type checker cannot see members that come from the table.
Op = cast(Any, IntEnum)("Op", ["UNKNOWN", *(row[0] for row in _ROWS)], start=0)

_THREE_BYTES = (Mode.ABSOLUTE, Mode.ABSOLUTE_X, Mode.ABSOLUTE_Y, Mode.INDIRECT)


def _opcode_table() -> np.ndarray:
    table = np.zeros(256, INSTRUCTION)
    for name, *cells in _ROWS:
        for mode, cell in enumerate(cells):
            if cell != ".":
                opcode, cycles = cell.split("/")
                entry = table[int(opcode, 16)]
                entry["operation"], entry["mode"], entry["cycles"] = Op[name], mode, int(cycles)
                # Indexing across a page costs a cycle. On hardware shifts, INC and DEC are
                # exempt, like STA; nes-py charges them, and lag frames follow its count.
                entry["page_cycles"] = name != "STA"
    return table


def decode(program: np.ndarray) -> np.ndarray:
    """Return the instruction that starts at each of the 65,536 addresses.

    ROM never changes, so this is done once. Addresses below it decode as unknown.
    """
    memory = np.concatenate([np.zeros(PROGRAM_START, np.int64), program])
    instructions = _opcode_table()[memory]
    instructions[:PROGRAM_START] = np.zeros(1, INSTRUCTION)
    operation, mode = instructions["operation"], instructions["mode"]
    is_long = np.isin(mode, _THREE_BYTES)
    length = np.select([operation == Op.UNKNOWN, mode == Mode.NONE, is_long], [0, 1, 3], 2)
    following = np.arange(len(memory)) + length
    low, high = np.roll(memory, -1), np.roll(memory, -2)
    operand = np.select(
        [mode == Mode.RELATIVE, is_long], [following + low.astype(np.int8), low | high << 8], low
    )
    instructions["following"], instructions["operand"] = following, operand

    # Two cases of absolute addressing can take a cheaper mode's path.
    is_absolute = mode == Mode.ABSOLUTE
    mode[is_absolute & (operand < RAM_SIZE)] = Mode.ZERO_PAGE
    mode[is_absolute & np.isin(operation, (Op.JMP, Op.JSR))] = Mode.IMMEDIATE
    return instructions

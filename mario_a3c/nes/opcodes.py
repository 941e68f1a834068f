"""The 6502's instructions: what each opcode does, to what, and for how long."""

from enum import IntEnum
from typing import Any, cast

import numpy as np

# Each cell is OPCODE/CYCLES, under its addressing mode. A row may be given more than once.
_DOCUMENTED = """
     none   imm    rel    target (abs)  zp     zp,x   zp,y   abs    abs,x  abs,y  (zp,x) (zp),y
LDA  .      A9/2   .      .      .      A5/3   B5/4   .      AD/4   BD/4   B9/4   A1/6   B1/5
LDX  .      A2/2   .      .      .      A6/3   .      B6/4   AE/4   .      BE/4
LDY  .      A0/2   .      .      .      A4/3   B4/4   .      AC/4   BC/4
STA  .      .      .      .      .      85/3   95/4   .      8D/4   9D/5   99/5   81/6   91/6
STX  .      .      .      .      .      86/3   .      96/4   8E/4
STY  .      .      .      .      .      84/3   94/4   .      8C/4
ADC  .      69/2   .      .      .      65/3   75/4   .      6D/4   7D/4   79/4   61/6   71/5
SBC  .      E9/2   .      .      .      E5/3   F5/4   .      ED/4   FD/4   F9/4   E1/6   F1/5
AND  .      29/2   .      .      .      25/3   35/4   .      2D/4   3D/4   39/4   21/6   31/5
ORA  .      09/2   .      .      .      05/3   15/4   .      0D/4   1D/4   19/4   01/6   11/5
EOR  .      49/2   .      .      .      45/3   55/4   .      4D/4   5D/4   59/4   41/6   51/5
CMP  .      C9/2   .      .      .      C5/3   D5/4   .      CD/4   DD/4   D9/4   C1/6   D1/5
CPX  .      E0/2   .      .      .      E4/3   .      .      EC/4
CPY  .      C0/2   .      .      .      C4/3   .      .      CC/4
BIT  .      .      .      .      .      24/3   .      .      2C/4
ASL  0A/2   .      .      .      .      06/5   16/6   .      0E/6   1E/7
LSR  4A/2   .      .      .      .      46/5   56/6   .      4E/6   5E/7
ROL  2A/2   .      .      .      .      26/5   36/6   .      2E/6   3E/7
ROR  6A/2   .      .      .      .      66/5   76/6   .      6E/6   7E/7
INC  .      .      .      .      .      E6/5   F6/6   .      EE/6   FE/7
DEC  .      .      .      .      .      C6/5   D6/6   .      CE/6   DE/7
BNE  .      .      D0/2
BEQ  .      .      F0/2
BCC  .      .      90/2
BCS  .      .      B0/2
BPL  .      .      10/2
BMI  .      .      30/2
BVC  .      .      50/2
BVS  .      .      70/2
JMP  .      .      .      4C/3   6C/5
JSR  .      .      .      20/6
RTS  60/6
RTI  40/6
BRK  00/7
INX  E8/2
INY  C8/2
DEX  CA/2
DEY  88/2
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
NOP  EA/2
"""

# Those that every console runs alike. Of the rest, twelve stop the CPU, and six give results that
# vary from chip to chip. All of these are JAM here.
_UNDOCUMENTED = """
     none   imm    rel    target (abs)  zp     zp,x   zp,y   abs    abs,x  abs,y  (zp,x) (zp),y
SLO  .      .      .      .      .      07/5   17/6   .      0F/6   1F/7   1B/7   03/8   13/8
RLA  .      .      .      .      .      27/5   37/6   .      2F/6   3F/7   3B/7   23/8   33/8
SRE  .      .      .      .      .      47/5   57/6   .      4F/6   5F/7   5B/7   43/8   53/8
RRA  .      .      .      .      .      67/5   77/6   .      6F/6   7F/7   7B/7   63/8   73/8
DCP  .      .      .      .      .      C7/5   D7/6   .      CF/6   DF/7   DB/7   C3/8   D3/8
ISC  .      .      .      .      .      E7/5   F7/6   .      EF/6   FF/7   FB/7   E3/8   F3/8
SAX  .      .      .      .      .      87/3   .      97/4   8F/4   .      .      83/6
LAX  .      AB/2   .      .      .      A7/3   .      B7/4   AF/4   .      BF/4   A3/6   B3/5
LAS  .      .      .      .      .      .      .      .      .      .      BB/4
ANC  .      0B/2
ANC  .      2B/2
ALR  .      4B/2
ARR  .      6B/2
AXS  .      CB/2
SBC  .      EB/2
NOP  1A/2   80/2   .      .      .      04/3   14/4   .      0C/4   1C/4
NOP  3A/2   82/2   .      .      .      44/3   34/4   .      .      3C/4
NOP  5A/2   89/2   .      .      .      64/3   54/4   .      .      5C/4
NOP  7A/2   C2/2   .      .      .      .      74/4   .      .      7C/4
NOP  DA/2   E2/2   .      .      .      .      D4/4   .      .      DC/4
NOP  FA/2   .      .      .      .      .      F4/4   .      .      FC/4
"""
JAM_OPCODE = 0x02


class Mode(IntEnum):
    """Addressing modes, in the order of the columns. From ZERO_PAGE on, they name a byte."""

    NONE = 0
    IMMEDIATE = 1
    RELATIVE = 2
    TARGET = 3  # of a jump
    INDIRECT = 4
    ZERO_PAGE = 5
    ZERO_PAGE_X = 6
    ZERO_PAGE_Y = 7
    ABSOLUTE = 8
    ABSOLUTE_X = 9
    ABSOLUTE_Y = 10
    INDIRECT_X = 11
    INDIRECT_Y = 12


WORD_MODES = (Mode.TARGET, Mode.INDIRECT, Mode.ABSOLUTE, Mode.ABSOLUTE_X, Mode.ABSOLUTE_Y)


def _cells(table: str) -> dict[int, tuple[str, Mode, int]]:
    """Return each opcode's name, mode and cycles."""
    cells = {}
    for row in table.strip().splitlines()[1:]:
        name, *columns = row.split()
        for mode, cell in zip(Mode, columns, strict=False):
            if cell != ".":
                opcode, cycles = cell.split("/")
                cells[int(opcode, 16)] = (name, mode, int(cycles))
    return cells


DOCUMENTED_OPCODES = frozenset(_cells(_DOCUMENTED))
_CELLS = _cells(_DOCUMENTED) | _cells(_UNDOCUMENTED)
_NAMES = dict.fromkeys(name for name, _, _ in _CELLS.values())

# The operations. It is Any, because a type checker cannot see members that come from a table.
Op = cast(Any, IntEnum)("Op", ["JAM", *_NAMES], start=0)

STORES = (Op.STA, Op.STX, Op.STY, Op.SAX)
# Indexing across a page costs a cycle, except in an instruction that writes, which always takes the
# longer time. nes-py charges it to the shifts, INC and DEC too, and so does this console.
_NO_PAGE_CYCLE = (*STORES, Op.SLO, Op.RLA, Op.SRE, Op.RRA, Op.DCP, Op.ISC)


def _length(mode: Mode) -> int:
    if mode == Mode.NONE:
        return 1
    return 3 if mode in WORD_MODES else 2


def _table() -> np.ndarray:
    table = np.zeros((256, 6), np.uint8)
    for opcode, (name, mode, cycles) in _CELLS.items():
        operation = Op[name]
        pays_for_page = operation not in _NO_PAGE_CYCLE
        reads = mode >= Mode.ZERO_PAGE and operation not in STORES
        table[opcode] = operation, mode, _length(mode), cycles, pays_for_page, reads
    return table


# Each is an array by opcode. A JAM has length 0, so the CPU stays on it.
OPERATIONS, MODES, LENGTHS, CYCLES, PAGE_CYCLES, READS_MEMORY = _table().T.copy()

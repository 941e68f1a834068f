"""Assembles small ROMs for the tests."""

import re

from mario_a3c.nes import opcodes
from mario_a3c.nes.cartridge import parse_cartridge
from mario_a3c.nes.console import Console
from mario_a3c.nes.opcodes import Mode, Op

KB = 1024
CODE_START = 0xE000  # in the last bank, which every mapper shows at power-on
VERTICAL, BATTERY, TRAINER, FOUR_SCREENS = 0x01, 0x02, 0x04, 0x08  # the header's flags

# How an operand is written, and the modes that it may mean. `@` stands for a number or a label.
_SYNTAX = {
    "": [Mode.NONE],
    "#@": [Mode.IMMEDIATE],
    "@": [Mode.RELATIVE, Mode.TARGET, Mode.ZERO_PAGE, Mode.ABSOLUTE],
    "@,x": [Mode.ZERO_PAGE_X, Mode.ABSOLUTE_X],
    "@,y": [Mode.ZERO_PAGE_Y, Mode.ABSOLUTE_Y],
    "(@)": [Mode.INDIRECT],
    "(@,x)": [Mode.INDIRECT_X],
    "(@),y": [Mode.INDIRECT_Y],
}
_ZERO_PAGE_MODES = (Mode.ZERO_PAGE, Mode.ZERO_PAGE_X, Mode.ZERO_PAGE_Y)
_OPCODES = {
    (opcodes.OPERATIONS[opcode], opcodes.MODES[opcode]): opcode
    for opcode in [*range(256), *opcodes.DOCUMENTED_OPCODES]  # so that a documented one wins
}


def _encode(statement, address, labels):
    name, _, operand = statement.partition(" ")
    if name == "jam":
        return bytes([opcodes.JAM_OPCODE])
    word = re.search(r"\$?\w+|$", operand)[0]
    if word.startswith("$"):
        value = int(word[1:], 16)
    else:
        value = int(word) if word.isdigit() else labels.get(word, 0xFFFF)
    for mode in _SYNTAX[operand.replace(word, "@", 1) if word else ""]:
        opcode = _OPCODES.get((Op[name.upper()], mode))
        if opcode is None or (mode in _ZERO_PAGE_MODES and value > 0xFF):
            continue
        if mode == Mode.RELATIVE:
            value = (value - address - 2) & 0xFF
        return bytes([opcode, *value.to_bytes(2, "little")])[: opcodes.LENGTHS[opcode]]
    raise ValueError(f"cannot assemble {statement!r}")


def assemble(source, origin=CODE_START):
    """Return the code and its labels. Statements are separated by new lines or by `;`."""
    labels = {}
    for _ in range(2):  # the first pass finds the labels
        code = b""
        for statement in re.split(r"[;\n]", source):
            label, _, statement = statement.rpartition(":")
            if label:
                labels[label.strip()] = origin + len(code)
            if statement.strip():
                code += _encode(statement.strip(), origin + len(code), labels)
    return code, labels


def header(mapper=0, program=32 * KB, patterns=8 * KB, flags=0):
    fields = [program // (16 * KB), patterns // (8 * KB), mapper << 4 & 0xF0 | flags, mapper & 0xF0]
    return b"NES\x1a" + bytes(fields) + bytes(8)


def numbered_banks(size, bank_size):
    """Return a ROM in which every byte is the number of its bank."""
    return b"".join(bytes([bank]) * bank_size for bank in range(size // bank_size))


def rom(code, nmi="inc $FF", irq="inc $FF", mapper=0, program=None, patterns=None, flags=0):
    """Return an iNES image that runs the code, given as text or bytes, and then waits.

    The code and the two handlers replace the last 8 KB of `program`.
    """
    if isinstance(code, str):
        code, _ = assemble(code)
    ending = f"wait: jmp wait; nmi: {nmi}; rti; irq: {irq}; rti"
    tail, labels = assemble(ending, CODE_START + len(code))
    vectors = [labels["nmi"], CODE_START, labels["irq"]]
    last_bank = (code + tail).ljust(8 * KB - 6, b"\0")
    last_bank += b"".join(vector.to_bytes(2, "little") for vector in vectors)
    program = (program or bytes(32 * KB))[: -8 * KB] + last_bank
    patterns = bytes(8 * KB) if patterns is None else patterns
    return header(mapper, len(program), len(patterns), flags) + program + patterns


def console_of(image):
    return Console(parse_cartridge(image, "test.nes"))


def run(code, frames=1, ram=None, **options):
    """Return a console that has run the code, from RAM with these bytes by their addresses."""
    console = console_of(rom(code, **options))
    for address, value in (ram or {}).items():
        console.ram[address] = value
    for _ in range(frames):
        console.advance(0)
    return console


def store(address, *values):
    """Return statements that write each value to one address."""
    return "".join(f"lda #{value}; sta {address};" for value in values)


def at_video(address):
    """Return statements that point the picture unit's data port at an address."""
    return store(0x2006, address >> 8, address & 0xFF)


def read_video(address, into):
    return f"{at_video(address)} lda $2007; lda $2007; sta {into};"


PICTURE_OFF = store(0x2001, 0)
NO_AUDIO_IRQ = store(0x4017, 0x40)

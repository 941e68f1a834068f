"""Where things are among the CPU's 65,536 addresses, and among the picture unit's 16,384."""

# The CPU's addresses, in order.
RAM_SIZE = 0x0800  # it repeats up to PPU_START
STACK = 0x0100
PPU_START = 0x2000
AUDIO_START = 0x4000
OAM_DMA = 0x4014
CONTROLLER_1 = 0x4016
CONTROLLER_2 = 0x4017  # when it is read; a write goes to the audio unit
AUDIO_END = 0x4018
CARTRIDGE_RAM_START = 0x6000
CARTRIDGE_RAM_SIZE = 0x2000
TRAINER_START = 0x7000
PROGRAM_START = 0x8000
PROGRAM_SIZE = 0x8000
NMI_VECTOR = 0xFFFA
RESET_VECTOR = 0xFFFC
IRQ_VECTOR = 0xFFFE  # BRK goes there too

# The program's addresses are four slots, and a mapper chooses the bank of ROM that each shows.
PROGRAM_SLOTS = 4
PROGRAM_BANK_BITS = 13
PROGRAM_BANK_SIZE = 1 << PROGRAM_BANK_BITS

# The picture unit's addresses: patterns (the pixels of tiles), name tables (which tile goes
# where), and the palette.
PATTERNS_SIZE = 0x2000
NAME_TABLES_START = 0x2000
PALETTE_START = 0x3F00
LAST_VIDEO_ADDRESS = 0x3FFF

# The patterns' addresses are eight slots. A name table is as large as one of their banks.
PATTERN_SLOTS = 8
VIDEO_BANK_BITS = 10
VIDEO_BANK_SIZE = 1 << VIDEO_BANK_BITS

# Mirroring: how the four name tables share the console's memory, which holds only two.
ONE_SCREEN_LOWER = 0
ONE_SCREEN_UPPER = 1
VERTICAL_MIRRORING = 2  # two screens side by side
HORIZONTAL_MIRRORING = 3  # one screen above the other

"""What the CPU sees at each address."""

from mario_a3c.nes import ppu, ppu_ports
from mario_a3c.nes.intrinsics import load_word, store_word
from mario_a3c.nes.state import (
    AUDIO_LOG_SIZE,
    PROGRAM_START,
    RAM_SIZE,
    Canvas,
    Cartridge,
    Machine,
    inlined,
    int64,
    kernel,
)

PPU_START, PPU_END = 0x2000, 0x4000
OAM_DMA, CONTROLLER_1, CONTROLLER_2 = 0x4014, 0x4016, 0x4017
LAST_AUDIO_REGISTER = 0x4017  # which is the second controller only when it is read
DMA_CYCLES = 513  # the CPU waits while 256 bytes are read and written
CONTROLLER_OPEN_BUS = 0x40  # the unwired bits keep the address's high byte


@inlined
def peek(nes: Machine, address: int) -> int:
    """Read RAM or ROM, with no side effect."""
    if address >= PROGRAM_START:
        return int64(nes.program[address & (PROGRAM_START - 1)])
    return int64(nes.ram[address & (RAM_SIZE - 1)])


@kernel
def _skip_polling(nes: Machine, status: int) -> None:
    """Pass the laps of a loop that only waits for the picture unit's status to change.

    Two reads with the same registers and result, and no write between them, prove that
    the CPU will repeat itself until the status differs.
    """
    # Packed side by side into one word, so that one comparison does.
    flags = nes.result << 6 | nes.mode_flags << 2 | nes.overflow << 3 | nes.carry << 2 | status >> 6
    registers = nes.pc << 47 | nes.a << 39 | nes.x << 31 | nes.y << 23 | nes.sp << 15 | flags
    now = nes.instruction_clock
    if registers == nes.poll_registers:
        lap = now - nes.poll_clock
        limit = min(nes.deadline, ppu.cycle_after(nes, ppu.dots_to_status_change(nes)))
        skipped = (limit - 1 - now) // lap * lap
        nes.clock += skipped
        now += skipped
    nes.poll_registers = registers
    nes.poll_clock = now


@kernel
def read_device(nes: Machine, rom: Cartridge, canvas: Canvas, address: int) -> int:
    if address < PPU_END:
        ppu.catch_up(nes, rom, canvas, nes.instruction_clock)
        value = ppu_ports.read(nes, rom, address & ppu_ports.PORT_BITS)
        if address & ppu_ports.PORT_BITS == ppu_ports.STATUS:
            _skip_polling(nes, value)
        else:
            nes.poll_registers = 0
        return value
    nes.poll_registers = 0
    if address == CONTROLLER_1:
        if nes.strobe:
            return CONTROLLER_OPEN_BUS | nes.buttons & 1
        bit = nes.latched_buttons & 1
        nes.latched_buttons >>= 1
        return CONTROLLER_OPEN_BUS | bit
    return CONTROLLER_OPEN_BUS if address == CONTROLLER_2 else 0


@inlined
def _copy_sprites(nes: Machine, page: int) -> None:
    if nes.oam_address == 0 and page < PPU_START:  # the usual case, which is a plain copy
        for offset in range(0, 256, 8):
            store_word(nes.oam, offset, load_word(nes.ram, (page & (RAM_SIZE - 1)) + offset))
        return
    for offset in range(256):
        nes.oam[(nes.oam_address + offset) & 0xFF] = peek(nes, page | offset)


@kernel
def write_device(nes: Machine, rom: Cartridge, canvas: Canvas, address: int, value: int) -> None:
    if address < PPU_END or address == OAM_DMA:
        ppu.catch_up(nes, rom, canvas, nes.instruction_clock)
    if address < PPU_END:
        ppu_ports.write(nes, rom, canvas, address & ppu_ports.PORT_BITS, value)
    elif address == OAM_DMA:
        _copy_sprites(nes, value << 8)
        canvas.prepared = 0
        nes.clock += DMA_CYCLES + (nes.instruction_clock & 1)  # the copy starts on an even cycle
    elif address == CONTROLLER_1:
        nes.strobe = value & 1
        if not nes.strobe:
            nes.latched_buttons = nes.buttons
    elif address <= LAST_AUDIO_REGISTER and nes.audio_writes < AUDIO_LOG_SIZE:
        entry = nes.audio_log[nes.audio_writes]
        entry[0], entry[1], entry[2] = nes.instruction_clock, address, value
        nes.audio_writes += 1

"""What the CPU's reads and writes do at each address."""

from mario_a3c.nes import audio_status, mappers, ppu, ppu_ports, tiles
from mario_a3c.nes.audio_registers import STATUS as AUDIO_STATUS
from mario_a3c.nes.intrinsics import load_word, store_word
from mario_a3c.nes.memory_map import (
    AUDIO_END,
    AUDIO_START,
    CARTRIDGE_RAM_SIZE,
    CARTRIDGE_RAM_START,
    CONTROLLER_1,
    CONTROLLER_2,
    OAM_DMA,
    PPU_START,
    PROGRAM_START,
    RAM_SIZE,
)
from mario_a3c.nes.state import AUDIO_LOG_SIZE, Canvas, Cartridge, Machine, inlined, kernel
from mario_a3c.nes.windows import peek, set_cpu_windows, set_video_windows

_DMA_CYCLES = 513  # the CPU waits while 256 bytes are read and written
_CONTROLLER_OPEN_BUS = 0x40  # the unwired bits keep the address's high byte
_READ_DELAY = 3  # on hardware, `LDA $2002` reads so many cycles after it starts


@inlined
def is_device(address: int) -> bool:
    return PPU_START <= address < CARTRIDGE_RAM_START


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
        if nes.control & tiles.NMI_ENABLED:
            limit -= _READ_DELAY  # see `_sees_vblank_early`
        skipped = max(0, limit - 1 - now) // lap * lap
        nes.clock += skipped
        now += skipped
    nes.poll_registers = registers
    nes.poll_clock = now


@inlined
def _sees_vblank_early(nes: Machine) -> bool:
    """Say whether the blank begins during this read of the status, with its interrupt on.

    On hardware such a read sees the flag before the interrupt's handler can clear it, and some
    games wait for that. Here the read takes effect at its start, so it would never see the flag.
    """
    if not nes.control & tiles.NMI_ENABLED:
        return False
    return ppu.cycle_after(nes, ppu.dots_to_vblank(nes)) <= nes.instruction_clock + _READ_DELAY


@inlined
def _read_controller(nes: Machine) -> int:
    nes.has_read_controller = 1
    if nes.strobe:
        return nes.buttons & 1
    bit = nes.latched_buttons & 1
    nes.latched_buttons = nes.latched_buttons >> 1 | 0x80  # after the eight buttons come ones
    return bit


@kernel
def _read_device(nes: Machine, rom: Cartridge, canvas: Canvas, address: int) -> int:
    if address < AUDIO_START:
        ppu.catch_up(nes, rom, canvas, nes.instruction_clock)
        port = address & ppu_ports.PORT_BITS
        value = ppu_ports.read(nes, port)
        if port != ppu_ports.STATUS:
            nes.poll_registers = 0
            return value
        if _sees_vblank_early(nes):
            value |= ppu.IN_VBLANK
        _skip_polling(nes, value)
        return value
    nes.poll_registers = 0
    if address == CONTROLLER_1:
        return _CONTROLLER_OPEN_BUS | _read_controller(nes)
    if address == CONTROLLER_2:
        return _CONTROLLER_OPEN_BUS
    if address == AUDIO_STATUS:
        return audio_status.read(nes)
    return 0


@inlined
def read(nes: Machine, rom: Cartridge, canvas: Canvas, address: int) -> int:
    if is_device(address):
        return _read_device(nes, rom, canvas, address)
    return peek(nes, address)


@inlined
def _copy_sprites(nes: Machine, page: int) -> None:
    if nes.oam_address == 0 and page < PPU_START:  # the usual case, which is a plain copy
        for offset in range(0, 256, 8):
            store_word(nes.oam, offset, load_word(nes.ram, (page & (RAM_SIZE - 1)) + offset))
        return
    for offset in range(256):
        nes.oam[(nes.oam_address + offset) & 0xFF] = peek(nes, page | offset)


@inlined
def _write_audio(nes: Machine, address: int, value: int) -> None:
    audio_status.write(nes, address, value)
    if nes.audio_writes < AUDIO_LOG_SIZE:
        nes.audio_log[nes.audio_writes, 0] = nes.instruction_clock
        nes.audio_log[nes.audio_writes, 1] = address
        nes.audio_log[nes.audio_writes, 2] = value
        nes.audio_writes += 1


@kernel
def _write_device(nes: Machine, rom: Cartridge, canvas: Canvas, address: int, value: int) -> None:
    if address < AUDIO_START:
        ppu.catch_up(nes, rom, canvas, nes.instruction_clock)
        ppu_ports.write(nes, rom, canvas, address & ppu_ports.PORT_BITS, value)
    elif address == OAM_DMA:
        ppu.catch_up(nes, rom, canvas, nes.instruction_clock)
        _copy_sprites(nes, value << 8)
        canvas.prepared = 0
        nes.clock += _DMA_CYCLES + (nes.instruction_clock & 1)  # the copy starts on an even cycle
    elif address == CONTROLLER_1:
        nes.strobe = value & 1
        if not nes.strobe:
            nes.latched_buttons = nes.buttons
    elif address < AUDIO_END:
        _write_audio(nes, address, value)


@kernel
def _write_mapper(
    nes: Machine, rom: Cartridge, canvas: Canvas, address: int, first_value: int, value: int
) -> None:
    if mappers.is_line_counter(rom, address):
        ppu.catch_up(nes, rom, canvas, nes.instruction_clock)
        mappers.write(nes, rom, address, first_value, value)
        nes.deadline = min(nes.deadline, ppu.next_mapper_interrupt(nes, rom))
        return
    old_pattern_banks = load_word(nes.pattern_banks, 0)
    old_mirroring = nes.mirroring
    mappers.write(nes, rom, address, first_value, value)
    mappers.choose_banks(nes, rom)
    set_cpu_windows(nes, rom)
    if load_word(nes.pattern_banks, 0) != old_pattern_banks or nes.mirroring != old_mirroring:
        # The picture so far is drawn through the old windows.
        ppu.catch_up(nes, rom, canvas, nes.instruction_clock)
        set_video_windows(nes, rom)


@inlined
def write(
    nes: Machine, rom: Cartridge, canvas: Canvas, address: int, first_value: int, value: int
) -> None:
    """Store `value`. `first_value` matters only to a mapper: see `mappers.write`."""
    nes.poll_registers = 0
    if address < PPU_START:
        nes.ram[address & (RAM_SIZE - 1)] = value
    elif address < CARTRIDGE_RAM_START:
        _write_device(nes, rom, canvas, address, value)
    elif address < PROGRAM_START:
        nes.cartridge_ram[address & (CARTRIDGE_RAM_SIZE - 1)] = value
        nes.uses_cartridge_ram = 1
    else:
        _write_mapper(nes, rom, canvas, address, first_value, value)

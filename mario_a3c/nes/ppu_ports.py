"""The picture unit's eight registers, as the CPU reads and writes them."""

from mario_a3c.nes import tiles
from mario_a3c.nes.intrinsics import byte_at, set_byte_at
from mario_a3c.nes.memory_map import LAST_VIDEO_ADDRESS, NAME_TABLES_START, PALETTE_START
from mario_a3c.nes.ppu import IN_VBLANK
from mario_a3c.nes.state import Canvas, Cartridge, Machine, inlined, int64, kernel
from mario_a3c.nes.windows import video_place

CONTROL, MASK, STATUS, OAM_ADDRESS, OAM_DATA, SCROLL, ADDRESS, DATA = range(8)
PORT_BITS = 0x07  # the eight repeat from $2000 to $3FFF


@inlined
def _palette_index(address: int) -> int:
    """The first colour of each sprite palette is that of the matching background palette."""
    return address & (0x1F if address & 3 else 0x0F)


@inlined
def _take_data_address(nes: Machine) -> int:
    """Return the address that the data port is at, and move it on."""
    address = nes.address & LAST_VIDEO_ADDRESS
    step = tiles.COLUMNS if nes.control & tiles.INCREMENT_BY_ROW else 1
    nes.address = (nes.address + step) & 0xFFFF
    return address


@inlined
def _read_data(nes: Machine) -> int:
    address = _take_data_address(nes)
    if address >= PALETTE_START:
        return int64(nes.palette[_palette_index(address)])
    value = nes.read_buffer  # all but the palette arrives one read late
    nes.read_buffer = byte_at(video_place(nes, address))
    return value


@kernel
def read(nes: Machine, port: int) -> int:
    if port == STATUS:
        status = nes.status  # reading it also clears the flag, and the pairing of writes
        nes.status &= ~IN_VBLANK
        nes.second_write = 0
        return status
    if port == OAM_DATA:
        return int64(nes.oam[nes.oam_address & 0xFF])
    if port == DATA:
        return _read_data(nes)
    return 0


@inlined
def _set_next_address(nes: Machine, field: int, bits: int) -> None:
    nes.next_address = nes.next_address & ~field | bits


@inlined
def _write_scroll(nes: Machine, pixels: int) -> None:
    """The first write is x, and the second is y."""
    tile = pixels >> 3
    fine = pixels & 7
    if nes.second_write:
        _set_next_address(nes, tiles.ROW, tile << tiles.ROW_SHIFT)
        _set_next_address(nes, tiles.FINE_Y, fine << tiles.FINE_Y_SHIFT)
    else:
        _set_next_address(nes, tiles.COLUMN, tile)
        nes.fine_x = fine
    nes.second_write ^= 1


@inlined
def _write_address(nes: Machine, value: int) -> None:
    """The first write is the high byte, and the second is the low."""
    if nes.second_write:
        _set_next_address(nes, 0x00FF, value)
        nes.address = nes.next_address
    else:
        _set_next_address(nes, 0xFF00, value << 8 & LAST_VIDEO_ADDRESS)
    nes.second_write ^= 1


@inlined
def _write_data(nes: Machine, rom: Cartridge, canvas: Canvas, value: int) -> None:
    address = _take_data_address(nes)
    if address >= PALETTE_START:
        nes.palette[_palette_index(address)] = value
        canvas.prepared = 0
    elif address >= NAME_TABLES_START or rom.pattern_ram_size:
        set_byte_at(video_place(nes, address), value)


@kernel
def write(nes: Machine, rom: Cartridge, canvas: Canvas, port: int, value: int) -> None:
    if port == CONTROL:
        nes.control = value
        table = (value & tiles.START_TABLE) << tiles.TABLE_SHIFT
        _set_next_address(nes, tiles.TABLE_X | tiles.TABLE_Y, table)
    elif port == MASK:
        nes.mask = value
    elif port == OAM_ADDRESS:
        nes.oam_address = value
    elif port == OAM_DATA:
        nes.oam[nes.oam_address & 0xFF] = value
        nes.oam_address = (nes.oam_address + 1) & 0xFF
        canvas.prepared = 0
    elif port == SCROLL:
        _write_scroll(nes, value)
    elif port == ADDRESS:
        _write_address(nes, value)
    elif port == DATA:
        _write_data(nes, rom, canvas, value)

"""The picture unit's eight registers, as the CPU reads and writes them."""

from mario_a3c.nes import tiles
from mario_a3c.nes.ppu import IN_VBLANK
from mario_a3c.nes.state import Canvas, Cartridge, Machine, inlined, int64, kernel

CONTROL, MASK, STATUS, OAM_ADDRESS, OAM_DATA, SCROLL, ADDRESS, DATA = range(8)
PORT_BITS = 0x07  # the eight repeat from $2000 to $3FFF
NAME_TABLES_START, PALETTE_START, LAST_ADDRESS = 0x2000, 0x3F00, 0x3FFF


@inlined
def _palette_index(address: int) -> int:
    """The first colour of each sprite palette is that of the matching background palette."""
    return address & (0x1F if address & 3 else 0x0F)


@inlined
def _take_data_address(nes: Machine) -> int:
    address = nes.address & LAST_ADDRESS
    nes.address = (nes.address + (32 if nes.control & tiles.INCREMENT_BY_ROW else 1)) & 0xFFFF
    return address


@kernel
def read(nes: Machine, rom: Cartridge, port: int) -> int:
    if port == STATUS:
        status = nes.status  # reading it also clears the flag, and the pairing of writes
        nes.status &= ~IN_VBLANK
        nes.second_write = 0
        return status
    if port == OAM_DATA:
        return int64(nes.oam[nes.oam_address & 0xFF])
    if port != DATA:
        return 0
    address = _take_data_address(nes)
    if address >= PALETTE_START:
        return int64(nes.palette[_palette_index(address)])
    value = nes.read_buffer  # all but the palette arrives one read late
    if address < NAME_TABLES_START:
        nes.read_buffer = rom.patterns[address]
    else:
        nes.read_buffer = nes.name_tables[tiles.name_table_index(rom, address)]
    return value


@kernel
def write(nes: Machine, rom: Cartridge, canvas: Canvas, port: int, value: int) -> None:
    if port == CONTROL:
        nes.control = value  # its two low bits choose the name table to scroll from
        nes.next_address = nes.next_address & ~(tiles.TABLE_X | tiles.TABLE_Y) | (value & 3) << 10
    elif port == MASK:
        nes.mask = value
    elif port == OAM_ADDRESS:
        nes.oam_address = value
    elif port == OAM_DATA:
        nes.oam[nes.oam_address & 0xFF] = value
        nes.oam_address = (nes.oam_address + 1) & 0xFF
        canvas.prepared = 0
    elif port == SCROLL:  # x, then y
        if nes.second_write:
            kept = nes.next_address & ~(tiles.FINE_Y | tiles.ROW)
            row = (value >> 3) << tiles.ROW_SHIFT
            nes.next_address = kept | (value & 7) << tiles.FINE_Y_SHIFT | row
        else:
            nes.next_address = nes.next_address & ~tiles.COLUMN | value >> 3
            nes.fine_x = value & 7
        nes.second_write ^= 1
    elif port == ADDRESS:  # the high byte, then the low
        if nes.second_write:
            nes.address = nes.next_address = nes.next_address & 0xFF00 | value
        else:
            nes.next_address = nes.next_address & 0x00FF | (value & 0x3F) << 8
        nes.second_write ^= 1
    elif port == DATA:
        address = _take_data_address(nes)
        if address >= PALETTE_START:
            nes.palette[_palette_index(address)] = value
            canvas.prepared = 0
        elif address >= NAME_TABLES_START:
            nes.name_tables[tiles.name_table_index(rom, address)] = value

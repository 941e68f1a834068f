"""The picture unit's features that Super Mario Bros. does not use."""

import numpy as np
import pytest

from mario_a3c.nes import power_on
from tests.conftest import needs_nes_py
from tests.nes.roms import NO_AUDIO_IRQ, PICTURE_OFF, at_video, rom, run, store


def random_scene(control, mask):
    """Return code that fills the tiles and palette from page 3, and the sprites from page 2."""
    source = PICTURE_OFF
    for page in (0x20, 0x21, 0x22, 0x23, 0x2C, 0x2F, 0x3F):
        source += f"{at_video(page << 8)} to{page}: lda $0300,x; sta $2007; inx; bne to{page};"
    return source + store(0x4014, 2) + store(0x2000, control) + store(0x2001, mask)


@needs_nes_py
@pytest.mark.parametrize(
    ("seed", "control", "mask"),
    [(0, 0x20, 0x1E), (1, 0x18, 0x18), (2, 0x31, 0x1C), (3, 0x02, 0x1A)],
)
@pytest.mark.parametrize("pauses", [0, 3])
def test_it_draws_as_nes_py_does(seed, control, mask, pauses, tmp_path):
    """Random tiles, tall and flipped sprites, hidden edges, and scrolling changed in mid-line."""
    generator = np.random.default_rng(seed)
    source = random_scene(control, mask)
    source += "scroll: lda $2002; sta 0,x; stx $2005; stx $2005; inx;"
    for pause in range(pauses):  # each is eleven lines long
        source += f"pause{pause}: dey; bne pause{pause};"
    path = tmp_path / "test.nes"
    path.write_bytes(rom(source + "jmp scroll", flags=seed % 2, patterns=generator.bytes(0x2000)))
    ours = power_on("builtin", path)
    theirs = power_on("nes-py", path)
    sprites = generator.integers(220, size=256).tolist()
    tiles = generator.integers(64, size=256).tolist()
    for nes in (ours, theirs):
        nes.ram[0x200:0x400] = bytes(sprites + tiles)
    for frame in range(6):
        ours.advance(0)
        theirs.advance(0)
        assert bytes(ours.ram) == bytes(theirs.ram)
        # The set-up replaces the sprites in mid-picture, which shows a line later on nes-py.
        assert frame == 0 or np.array_equal(ours.rgb(), theirs.rgb())
    assert len(np.unique(ours.gray())) > 8 and 0x40 in bytes(ours.ram[:256])


def test_the_background_scrolls_the_same_with_the_sprites_off():
    generator = np.random.default_rng(0)
    ram = dict.fromkeys(range(0x200, 0x300), 0xFF)  # every sprite is below the picture
    ram |= enumerate(generator.integers(64, size=256).tolist(), 0x300)
    patterns = generator.bytes(0x2000)
    both, alone = (
        run(random_scene(0, mask) + store(0x2005, 13, 27), 4, ram, patterns=patterns).gray()
        for mask in (0x1E, 0x0E)
    )
    assert np.array_equal(both, alone) and len(np.unique(alone)) > 8


def test_a_loop_that_waits_for_the_blank_ends_although_the_handler_clears_the_flag():
    source = NO_AUDIO_IRQ + store(0x2000, 0x80) + "blank: lda $2002; bpl blank; inc 0"
    assert run(source, 8, nmi="bit $2002").ram[0] == 1

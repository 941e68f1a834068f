"""The audio unit's registers and their bits."""

# From $4000, the two pulses, the triangle and the noise have these four registers each.
CONTROL, SWEEP, PERIOD_LOW, PERIOD_HIGH = range(4)
TRIANGLE = 2  # the channel's number

SAMPLE_CONTROL = 0x4010
OUTPUT_LEVEL = 0x4011
SAMPLE_ADDRESS = 0x4012
SAMPLE_LENGTH = 0x4013
STATUS = 0x4015  # a bit for each channel: write to enable it, and read whether it is playing
SEQUENCER = 0x4017

# In CONTROL.
VOLUME_BITS = 0x0F  # the volume, or else how slowly it fades
CONSTANT_VOLUME = 0x10
HALT = 0x20  # the note goes on until it is replaced
TRIANGLE_HALT = 0x80
# In SWEEP.
SWEEP_SHIFT_BITS = 0x07
SWEEP_NEGATED = 0x08
SWEEP_WAIT_BITS = 0x70
SWEEP_ENABLED = 0x80
# In the noise's PERIOD_LOW.
SHORT_NOISE = 0x80
# In SAMPLE_CONTROL.
SAMPLE_RATE_BITS = 0x0F
SAMPLE_LOOPS = 0x40
SAMPLE_INTERRUPTS = 0x80
# In STATUS.
SAMPLE_CHANNEL = 0x10
SEQUENCER_INTERRUPTED = 0x40
SAMPLE_INTERRUPTED = 0x80
# In SEQUENCER.
NO_INTERRUPT = 0x40
FIVE_STEPS = 0x80

# A note's length in half frames, by the top five bits of PERIOD_HIGH.
NOTE_LENGTHS = (
    *(10, 254, 20, 2, 40, 4, 80, 6, 160, 8, 60, 10, 14, 12, 26, 14),
    *(12, 16, 24, 18, 48, 20, 96, 22, 192, 24, 72, 26, 16, 28, 32, 30),
)

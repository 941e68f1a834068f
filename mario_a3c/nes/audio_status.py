"""The part of the audio unit that a program can notice: which notes still play, and interrupts.

It runs in every frame, on NTSC's clock like the CPU. The sound itself is made by `apu`, and only
for a listener.
"""

import numpy as np

from mario_a3c.nes import audio_registers as registers
from mario_a3c.nes.memory_map import AUDIO_START
from mario_a3c.nes.regions import NTSC
from mario_a3c.nes.state import NEVER, SAMPLE_IRQ, SEQUENCER_IRQ, Machine, inlined, kernel

# The cycles in each half of the sequencer's round. Notes count down at the end of both.
FIRST_HALF = 14_913
_SECOND_HALF = 14_917
_SECOND_HALF_OF_FIVE_STEPS = 22_369

_NOTE_LENGTHS = np.array(registers.NOTE_LENGTHS)
_SAMPLE_PERIODS = np.array(NTSC.sample_periods)
_SILENT_SEQUENCER = registers.NO_INTERRUPT | registers.FIVE_STEPS  # either stops its interrupt


@inlined
def _count_notes_down(nes: Machine) -> None:
    for channel in range(4):
        halt = registers.TRIANGLE_HALT if channel == registers.TRIANGLE else registers.HALT
        if nes.note_lengths[channel] and not nes.channel_controls[channel] & halt:
            nes.note_lengths[channel] -= 1


@inlined
def _sample_cycles(nes: Machine) -> int:
    """A sample is over when its last byte is fetched, which is a byte before it falls silent."""
    bytes_after_first = 16 * nes.sample_length
    period = _SAMPLE_PERIODS[nes.sample_control & registers.SAMPLE_RATE_BITS]
    return 1 + 8 * bytes_after_first * period


@kernel
def catch_up(nes: Machine, cycle: int) -> None:
    """Run up to the end of this CPU cycle."""
    while nes.half_frame_clock <= cycle:
        _count_notes_down(nes)
        if nes.in_second_half:
            if not nes.sequencer_mode & _SILENT_SEQUENCER:
                nes.irq_lines |= SEQUENCER_IRQ
            nes.half_frame_clock += FIRST_HALF
        elif nes.sequencer_mode & registers.FIVE_STEPS:
            nes.half_frame_clock += _SECOND_HALF_OF_FIVE_STEPS
        else:
            nes.half_frame_clock += _SECOND_HALF
        nes.in_second_half ^= 1
    if 0 < nes.sample_end <= cycle:
        if nes.sample_control & registers.SAMPLE_LOOPS:
            nes.sample_end = cycle + _sample_cycles(nes)
        else:
            nes.sample_end = 0
            if nes.sample_control & registers.SAMPLE_INTERRUPTS:
                nes.irq_lines |= SAMPLE_IRQ


@inlined
def next_interrupt(nes: Machine) -> int:
    """Return a cycle before which the audio unit will not ask for an interrupt."""
    cycle = NEVER
    if not nes.sequencer_mode & _SILENT_SEQUENCER and not nes.irq_lines & SEQUENCER_IRQ:
        cycle = nes.half_frame_clock
    ending = nes.sample_control & (registers.SAMPLE_INTERRUPTS | registers.SAMPLE_LOOPS)
    if nes.sample_end and ending == registers.SAMPLE_INTERRUPTS:
        cycle = min(cycle, nes.sample_end)
    return cycle


@kernel
def read(nes: Machine) -> int:
    """Read the status register, which also acknowledges the sequencer's interrupt."""
    catch_up(nes, nes.instruction_clock)
    status = 0
    for channel in range(4):
        if nes.note_lengths[channel]:
            status |= 1 << channel
    if nes.sample_end:
        status |= registers.SAMPLE_CHANNEL
    if nes.irq_lines & SEQUENCER_IRQ:
        status |= registers.SEQUENCER_INTERRUPTED
    if nes.irq_lines & SAMPLE_IRQ:
        status |= registers.SAMPLE_INTERRUPTED
    nes.irq_lines &= ~SEQUENCER_IRQ
    nes.deadline = min(nes.deadline, next_interrupt(nes))
    return status


@inlined
def _enable_channels(nes: Machine, channels: int) -> None:
    nes.enabled_channels = channels
    for channel in range(4):
        if not channels >> channel & 1:
            nes.note_lengths[channel] = 0
    nes.irq_lines &= ~SAMPLE_IRQ
    if not channels & registers.SAMPLE_CHANNEL:
        nes.sample_end = 0
    elif not nes.sample_end:
        nes.sample_end = nes.instruction_clock + _sample_cycles(nes)


@inlined
def _restart_sequencer(nes: Machine, mode: int) -> None:
    nes.sequencer_mode = mode
    nes.in_second_half = 0
    nes.half_frame_clock = nes.instruction_clock + FIRST_HALF
    if mode & registers.FIVE_STEPS:
        _count_notes_down(nes)
    if mode & registers.NO_INTERRUPT:
        nes.irq_lines &= ~SEQUENCER_IRQ


@inlined
def write(nes: Machine, address: int, value: int) -> None:
    catch_up(nes, nes.instruction_clock)
    if address < registers.SAMPLE_CONTROL:
        channel = (address - AUDIO_START) >> 2 & 3
        register = address & 3
        if register == registers.CONTROL:
            nes.channel_controls[channel] = value
        elif register == registers.PERIOD_HIGH and nes.enabled_channels >> channel & 1:
            nes.note_lengths[channel] = _NOTE_LENGTHS[value >> 3 & 31]
        return
    if address == registers.SAMPLE_CONTROL:
        nes.sample_control = value
        if not value & registers.SAMPLE_INTERRUPTS:
            nes.irq_lines &= ~SAMPLE_IRQ
    elif address == registers.SAMPLE_LENGTH:
        nes.sample_length = value
    elif address == registers.STATUS:
        _enable_channels(nes, value)
    elif address == registers.SEQUENCER:
        _restart_sequencer(nes, value)
    nes.deadline = min(nes.deadline, next_interrupt(nes))

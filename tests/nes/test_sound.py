"""The audio unit against the hardware's documented formulas, and its way to a file or a device."""

import itertools
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pygame
import pytest

from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.stages.levels import Level, rom_path
from mario_a3c.nes import power_on
from mario_a3c.nes.apu import AudioUnit
from mario_a3c.nes.regions import NTSC, PAL, region_of
from mario_a3c.nes.synthesiser import SAMPLE_RATE, Synthesiser
from mario_a3c.viewing import films
from mario_a3c.viewing.speaker import Speaker
from mario_a3c.viewing.video import write_video
from tests.conftest import needs_nes_py, wait_until
from tests.nes.roms import NO_AUDIO_IRQ, console_of, rom, run, store

PULSE, SECOND_PULSE, TRIANGLE, NOISE = range(4)
LOUD = 0x3F  # a constant volume of 15, and no end
# The CPU's clock, and the sequencer's quarter frames, in Hz.
REGIONS = pytest.mark.parametrize(
    ("region", "clock", "beats"), [(NTSC, 1_789_773, 240), (PAL, 1_662_607, 200)], ids=["60", "50"]
)


def note(channel, control, period, sweep=0x08, length=1):
    """The writes that start a note. Length 1 is the longest, of 254 half frames."""
    values = control, sweep, period & 0xFF, length << 3 | period >> 8
    return [(0x4015, 0x0F), *enumerate(values, 0x4000 + 4 * channel)]


def played(writes, region=NTSC, frames=60):
    """Return the sound of each frame, after these writes at the start of the first."""
    unit = AudioUnit(region, read_rom=lambda address: 0)
    first = unit.play([(0.0, *write) for write in writes])
    return [first, *(unit.play([]) for _ in range(frames - 1))]


def listen(nes, frames, buttons=0):
    sounds = []
    for _ in range(frames):
        nes.advance(buttons)
        sounds.append(nes.sound())
    return sounds


def heard(sounds, rate=60):
    synthesiser = Synthesiser()
    return np.concatenate([synthesiser.samples(sound, 1 / rate) for sound in sounds])


def changes(sounds, channel, field, rate=60):
    """Return each new value of a channel's field, and the second at which it begins."""
    stretches = [
        (notes["tones"][channel][field], (frame + start) / rate)
        for frame, sound in enumerate(sounds)
        for start, notes in zip([0, *sound["until"]], sound, strict=False)
        if notes["until"] > start
    ]
    firsts = [next(group) for _, group in itertools.groupby(stretches, lambda each: each[0])]
    return map(list, zip(*firsts, strict=True))


def spectrum(samples):
    """Return the amplitude at each whole number of Hz."""
    return np.abs(np.fft.rfft(samples * np.hanning(len(samples)), SAMPLE_RATE))


def pitch(samples):
    return spectrum(samples).argmax()


@REGIONS
@pytest.mark.parametrize("period", [20, 253, 1000])
@pytest.mark.parametrize(
    ("channel", "control", "steps"),
    [(PULSE, 0xBF, 16), (SECOND_PULSE, 0xBF, 16), (TRIANGLE, 0xFF, 32)],
)
def test_pitch(region, clock, beats, period, channel, control, steps):
    samples = heard(played(note(channel, control, period), region, 30))
    assert pitch(samples) == pytest.approx(clock / (steps * (period + 1)), abs=1)


@pytest.mark.parametrize(("duty", "share"), [(0, 1 / 8), (1, 1 / 4), (2, 1 / 2), (3, 3 / 4)])
def test_duty(duty, share):
    samples = heard(played(note(PULSE, duty << 6 | LOUD, 100), frames=10))
    assert np.mean(samples[1000:] > 0) == pytest.approx(share, abs=0.03)


def test_a_high_note_does_not_alias():
    amplitudes = spectrum(heard(played(note(PULSE, 0x80 | LOUD, 20), frames=30)))
    assert amplitudes[:5000].max() < amplitudes[5327] / 50


def test_loudness_follows_the_mixer():
    soft, loud = (heard(played(note(PULSE, 0xB0 | v, 100), frames=10)).std() for v in (3, 15))
    assert loud / soft == pytest.approx((8128 / 3 + 100) / (8128 / 15 + 100), rel=0.01)


@REGIONS
@pytest.mark.parametrize("channel", [PULSE, NOISE])
@pytest.mark.parametrize("divider", [0, 6])
@pytest.mark.parametrize("loops", [False, True])
def test_envelope(region, clock, beats, channel, divider, loops):
    sounds = played(note(channel, loops << 5 | divider, 100), region, 40)
    volumes, times = changes(sounds, channel, "volume", region.frames_per_second)
    assert volumes[:19] == [0, *range(15, -1, -1), *([15, 14] if loops else [])]
    assert np.diff(times[1:]) == pytest.approx((divider + 1) / beats, rel=0.001)


@REGIONS
@pytest.mark.parametrize("channel", [PULSE, NOISE])
@pytest.mark.parametrize(("index", "half_frames"), [(0, 10), (3, 2), (10, 60), (24, 192), (31, 30)])
def test_length(region, clock, beats, channel, index, half_frames):
    sounds = played(note(channel, 0x1F, 100, length=index), region, 100)
    volumes, times = changes(sounds, channel, "volume", region.frames_per_second)
    assert volumes == [15, 0] and times[1] == pytest.approx(2 * half_frames / beats, rel=0.001)


def test_five_steps_clock_at_once_and_then_twice_in_five():
    sounds = played([*note(PULSE, 0x1F, 100, length=12), (0x4017, 0x80)])  # 14 half frames
    _, times = changes(sounds, PULSE, "volume")
    assert times[1] == pytest.approx((6 * 5 + 2) / 240, rel=0.001)


def test_the_triangle_stops_at_its_linear_counter_and_holds_its_level():
    sounds = played(note(TRIANGLE, 24, 300), frames=20)
    rates, times = changes(sounds, TRIANGLE, "steps_per_second")
    assert np.sign(rates).tolist() == [0, 1, 0]
    assert times[2] - times[1] == pytest.approx(24 / 240, rel=0.001)
    assert np.abs(np.diff(heard(sounds))).max() < 0.04  # with no click


@pytest.mark.parametrize(
    ("channel", "sweep", "periods"),
    [
        (PULSE, 0xA2, [400, 500, 625, 781, 976]),
        (PULSE, 0xAA, [400, 299, 224, 167, 125]),
        (SECOND_PULSE, 0xAA, [400, 300, 225, 169, 127]),
        (PULSE, 0x22, [400]),
        (PULSE, 0xA8, [400]),
    ],
    ids=["down", "up by one more", "up", "off", "no shift"],
)
def test_sweep(channel, sweep, periods):
    rates, times = changes(played(note(channel, LOUD, 400, sweep)), channel, "steps_per_second")
    assert [round(1_789_773 / (2 * rate)) - 1 for rate in rates[:5]] == periods
    assert np.diff(times[1:5]) == pytest.approx([3 / 120] * (len(periods) - 2), rel=0.001)


@pytest.mark.parametrize(
    "writes",
    [
        note(PULSE, LOUD, 7),
        note(PULSE, LOUD, 0x400, sweep=0),
        note(PULSE, LOUD, 100)[1:],
        [*note(PULSE, LOUD, 100), (0x4015, 0x0E)],
    ],
    ids=["too high", "the sweep's target is too low", "never enabled", "disabled"],
)
def test_a_muted_pulse(writes):
    assert np.abs(heard(played(writes, frames=3))).max() < 1e-6


@pytest.mark.parametrize(
    ("region", "clock", "period"), [(NTSC, 1_789_773, 202), (PAL, 1_662_607, 188)]
)
def test_noise_repeats_after_93_steps_only_in_its_short_mode(region, clock, period):
    def likeness(mode):
        samples = heard(played(note(NOISE, LOUD, mode | 8), region, 20))
        lag = round(93 * period / clock * SAMPLE_RATE)
        return np.corrcoef(samples[lag:], samples[:-lag])[0, 1]

    assert likeness(0x80) > 0.9 and abs(likeness(0)) < 0.1


@pytest.mark.parametrize(("tv_system", "hertz"), [(0, 440), (1, 409)])
def test_a_program_is_heard_at_the_clock_that_its_header_names(tv_system, hertz):
    writes = note(PULSE, 0x80 | LOUD, 253)
    image = bytearray(rom("".join(store(*write) for write in writes)))
    image[9] = tv_system
    assert pitch(heard(listen(console_of(bytes(image)), 30))) == hertz


def sample(control, length, channels=0x10):
    """Return code that starts a sampled sound of 16 * length + 1 bytes, from $C040."""
    level = store(0x4011, 64)
    place = store(0x4012, 1) + store(0x4013, length)
    return NO_AUDIO_IRQ + level + store(0x4010, control) + place + store(0x4015, channels)


@pytest.mark.parametrize("loops", [False, True])
def test_a_sampled_sound_has_its_pitch_and_length(loops):
    triangles = bytes(0x4040) + (b"\xff\x00" * 129).ljust(0x3FC0, b"\0")  # 16 bits a wave
    control = 0x4C if loops else 0x0C  # 106 cycles a bit
    sounds = listen(console_of(rom(sample(control, 16), program=triangles)), 12)
    assert pitch(heard(sounds[:7])) == pytest.approx(1_789_773 / 106 / 16, abs=2)
    last_frame = 11 if loops else 257 * 8 * 106 * 60 // 1_789_773
    playing = [frame for frame, sound in enumerate(sounds) if np.ptp(sound["level"])]
    assert playing == list(range(last_frame + 1))


def test_a_program_can_tell_which_channels_still_play():
    start = "".join(store(*write) for write in note(SECOND_PULSE, 0x1F, 100, length=0))
    console = run(
        start + sample(0x0F, 12, channels=0x1F) + store(0x2000, 0x80),
        7,
        nmi="lda $4015; sta 0,x; inx",
    )
    # The note lasts 10 half frames, and the sample lasts 2.8 frames.
    assert list(console.ram[:7]) == [0x12, 0x12, 0x02, 0x02, 0x02, 0, 0]


@pytest.mark.parametrize(("mode", "interrupts"), [(0x00, 9), (0x40, 0), (0x80, 0)])
def test_the_sequencer_interrupts_once_a_round_unless_told_not_to(mode, interrupts):
    console = run(store(0x4017, mode) + "cli", 10, irq="inc 0; bit $4015")
    assert console.ram[0] == interrupts


def test_a_sample_can_interrupt_when_it_ends():
    handler = "inc 0; lda $4015; sta 1;" + store(0x4015, 0)
    for frames, expected in [(2, [0, 0]), (3, [1, 0x80]), (9, [1, 0x80])]:
        assert list(run(sample(0x8F, 12) + "cli", frames, irq=handler).ram[:2]) == expected


def theme(lost_levels=False, frames=100):
    nes = MarioEnv(Level(lost_levels, 1, 1), "builtin").nes
    shots = []
    for _ in range(frames):
        nes.advance(0)
        shots.append((nes.rgb(), nes.sound()))
    return shots


@pytest.mark.parametrize(("lost_levels", "rate"), [(False, 50), (True, 60)])
def test_both_roms_open_with_the_same_notes(lost_levels, rate):
    """Their tables of periods differ, so a wrong clock would put one out by over a semitone."""
    assert region_of(rom_path(lost_levels)).frames_per_second == rate
    sounds = [sound for _, sound in theme(lost_levels)]
    rates, _ = changes(sounds, SECOND_PULSE, "steps_per_second")
    semitones_above_a = np.round(12 * np.log2(np.array(rates[1:5]) / 8 / 440))
    assert semitones_above_a.tolist() == [7, 3, 7, 10]  # E C E G


def test_listening_changes_nothing_and_a_restore_ends_the_notes():
    listened, alone = (MarioEnv(Level(), "builtin").nes for _ in range(2))
    start = listened.snapshot()
    takes = []
    for _ in range(2):
        listened.restore(start)
        takes.append([sound.tobytes() for sound in listen(listened, 50, 0x81)])
    for _ in range(50):
        alone.advance(0x81)
    assert np.array_equal(listened.snapshot(), alone.snapshot())
    assert takes[0] == takes[1] and len(set(takes[0])) > 10


@needs_nes_py
def test_nes_py_is_silent():
    nes = power_on("nes-py", rom_path(False))
    nes.advance(0)
    assert nes.sound() is None


def decoded(path):
    """Return each picture's time and brightness, and the samples from time 0."""
    with av.open(path) as video:
        pictures = [(f.time, f.to_ndarray(format="gray").mean()) for f in video.decode(video=0)]
    with av.open(path) as video:
        if not video.streams.audio:
            return pictures, None
        frames = list(video.decode(audio=0))
        assert frames[0].time == 0 and video.streams.audio[0].codec_context.name == "aac"
        return pictures, np.concatenate([frame.to_ndarray()[0] for frame in frames])


@pytest.mark.parametrize(
    ("rate", "speed", "frames"), [(50, 1, 1000), (60, 4, 800), (50, 0.25, 100), (35, 1.5, 300)]
)
def test_a_beep_comes_with_its_flash_and_keeps_its_pitch_at_any_speed(rate, speed, frames):
    beep = played(note(PULSE, 0x80 | LOUD, 253), frames=frames)
    lit = [n < 5 or frames - 40 <= n < frames - 10 for n in range(frames)]
    moments = (
        films.Moment(
            np.full((15, 17, 3), 255 * is_lit, np.uint8).copy,
            sound if is_lit else None,
            Fraction(1, rate),
        )
        for is_lit, sound in zip(lit, beep, strict=True)
    )
    path = Path("beep.mp4")
    films.write(path, moments, films.Style(speed=speed), lambda: False)
    pictures, samples = decoded(path)
    assert len(samples) / SAMPLE_RATE == pytest.approx(len(pictures) / rate, abs=0.025)
    half = len(samples) // 2
    flash = [time for time, light in pictures[len(pictures) // 2 :] if light > 128]
    loud = (half + np.flatnonzero(np.abs(samples[half:]) > 0.08)) / SAMPLE_RATE
    assert [loud[0], loud[-1]] == pytest.approx([flash[0], flash[-1] + 1 / rate], abs=0.004)
    assert pitch(samples[round(loud[0] * SAMPLE_RATE) :][:6000]) == pytest.approx(440, abs=3)


def test_a_video_holds_the_theme_unless_it_is_given_no_sound(tmp_path):
    shots = theme(frames=50)
    write_video(tmp_path / "theme.mp4", shots, 50)
    expected = heard([sound for _, sound in shots], 50)
    assert np.corrcoef(decoded(tmp_path / "theme.mp4")[1][:SAMPLE_RATE], expected)[0, 1] > 0.98
    write_video(tmp_path / "mute.mp4", [picture for picture, _ in shots[:2]], 50)
    assert decoded(tmp_path / "mute.mp4")[1] is None


def test_the_speaker_plays_each_sample_once_and_in_order(tmp_path, monkeypatch):
    """SDL's `disk` driver is a device that writes what it plays to a file."""
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    played_file = tmp_path / "played.raw"
    monkeypatch.setenv("SDL_DISKAUDIOFILE", str(played_file))
    sounds = played(note(PULSE, 0x84, 253), frames=6)
    speaker = Speaker()
    expected = heard(sounds)
    for sound in sounds:
        speaker.play(sound, 1 / 60)

    def has_played_all():
        speaker.play(None, 0)  # which hands over what waits
        return np.count_nonzero(np.fromfile(played_file, np.float32)) >= np.count_nonzero(expected)

    try:
        wait_until(has_played_all)
    finally:
        speaker.close()
    samples = np.fromfile(played_file, np.float32)
    assert np.array_equal(samples[samples != 0], expected[expected != 0])


def test_with_no_audio_device_the_speaker_says_nothing(monkeypatch, capfd):
    monkeypatch.setenv("SDL_AUDIODRIVER", "alsa")
    monkeypatch.setenv("AUDIODEV", "no-such-device")
    speaker = Speaker()
    speaker.play(played(note(PULSE, LOUD, 253), frames=1)[0], 1 / 60)
    assert not pygame.mixer.get_init()
    speaker.close()
    assert capfd.readouterr() == ("", "")

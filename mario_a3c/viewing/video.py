"""Streams pictures to a GIF, or pictures and sound to an MP4. Only one frame is held at a time."""

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

from mario_a3c.nes import palette
from mario_a3c.nes.synthesiser import SAMPLE_RATE, Synthesiser
from mario_a3c.storage.outputs import output_file
from mario_a3c.viewing import canvas
from mario_a3c.viewing.ghost import GHOST_COLOURS

# Browsers slow a GIF down if a frame lasts under 20 ms, so faster frames are dropped instead.
_FASTEST_GIF = 50
_TRANSPARENT = 255  # the palette entry that the GIF encoder uses for pixels that did not change


def write_video(
    path: Path,
    frames: Iterable[np.ndarray | tuple[np.ndarray, np.ndarray | None]],
    frames_per_second: int | Fraction,
) -> None:
    """Write an .mp4 or a .gif. A frame is an RGB picture, or a picture and the console's sound.

    An MP4 has a sound track if its first frame has a sound.
    """
    kind = path.suffix.lower().lstrip(".")
    options = {"movflags": "+faststart"} if kind == "mp4" else {}
    pairs = (frame if isinstance(frame, tuple) else (frame, None) for frame in frames)
    # "file:" keeps FFmpeg from reading a name with a colon as a network address.
    with (
        output_file(path) as partial,
        av.open(f"file:{partial.absolute()}", "w", format=kind, options=options) as container,
    ):
        if kind == "mp4":
            encoded = _encode_mp4(container, pairs, frames_per_second)
        else:
            encoded = _encode_gif(container, (picture for picture, _ in pairs), frames_per_second)
        for packets in encoded:
            container.mux(packets)


def _encode_mp4(
    container: Any, frames: Iterator[tuple[np.ndarray, np.ndarray | None]], rate: int | Fraction
) -> Iterator[Any]:
    first_picture, first_sound = next(frames)
    stream = container.add_stream("libx264", rate, options={"crf": "18", "preset": "veryfast"})
    codec = stream.codec_context
    codec.height, codec.width = _with_even_sides(first_picture).shape[:2]
    codec.pix_fmt = "yuv420p"
    # Players guess the colours from the picture's size, unless the file states them.
    codec.colorspace = Colorspace.ITU601
    codec.color_range = ColorRange.MPEG
    track = None if first_sound is None else _SoundTrack(container)
    for picture, sound in itertools.chain([(first_picture, first_sound)], frames):
        yield stream.encode(av.VideoFrame.from_ndarray(_with_even_sides(picture), format="rgb24"))
        if track:
            yield track.encode(sound, float(1 / rate))
    yield stream.encode()
    if track:
        yield track.stream.encode()


def _with_even_sides(picture: np.ndarray) -> np.ndarray:
    """H.264 keeps one colour for each square of four pixels."""
    extra_row = picture.shape[0] % 2
    extra_column = picture.shape[1] % 2
    if not extra_row and not extra_column:
        return picture
    return np.pad(picture, ((0, extra_row), (0, extra_column), (0, 0)), "edge")


class _SoundTrack:
    """Each picture gets just as much sound as it is shown for, so the two cannot drift apart."""

    def __init__(self, container: Any) -> None:
        self.stream = container.add_stream("aac", SAMPLE_RATE, layout="mono")
        self.stream.codec_context.bit_rate = 128_000
        self._synthesiser = Synthesiser()
        self._samples_written = 0

    def encode(self, sound: np.ndarray | None, seconds: float) -> Any:
        samples = self._synthesiser.samples(sound, seconds)
        frame = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
        frame.sample_rate = SAMPLE_RATE
        frame.time_base = Fraction(1, SAMPLE_RATE)
        frame.pts = self._samples_written
        self._samples_written += len(samples)
        return self.stream.encode(frame)


def _encode_gif(
    container: Any, pictures: Iterator[np.ndarray], rate: int | Fraction
) -> Iterator[Any]:
    first = next(pictures)
    gif_rate = min(rate, _FASTEST_GIF)
    stream = container.add_stream("gif", gif_rate)
    codec = stream.codec_context
    codec.height, codec.width = first.shape[:2]
    codec.pix_fmt = "pal8"
    colours = _GifPalette()
    written = 0
    for number, picture in enumerate(itertools.chain([first], pictures)):
        is_due = number * gif_rate >= written * rate
        if is_due:
            frame = av.VideoFrame.from_ndarray((colours.indices(picture), colours.argb), "pal8")
            frame.time_base = Fraction(1, gif_rate)
            frame.pts = written
            written += 1
            yield stream.encode(frame)
    yield stream.encode()


class _GifPalette:
    """One palette for the whole file: the NES's colours exactly, the panel's, and grays."""

    def __init__(self) -> None:
        inks = (canvas.TEXT, canvas.MUTED, canvas.ACCENT, canvas.BAR)
        wanted = [
            palette.RGB,
            np.array(GHOST_COLOURS),
            # The soft edges of text and lines.
            *(np.linspace(canvas.BACKGROUND, ink, 12) for ink in inks),
            *(np.linspace(canvas.BACKGROUND, ink, 6) for ink in (canvas.GOOD, canvas.BAD)),
            np.linspace(canvas.TRACK, canvas.ACCENT, 12),
            # A coarse cube, for other games.
            np.array(list(itertools.product((0, 85, 170, 255), repeat=3))),
        ]
        colours = np.unique(np.vstack(wanted).round(), axis=0)
        grays = np.linspace((0, 0, 0), (255, 255, 255), _TRANSPARENT - len(colours))
        self._rgb = np.vstack([colours, grays]).round().astype(np.int32)
        self.argb = np.zeros((256, 4), np.uint8)
        self.argb[:_TRANSPARENT, 0] = 255
        self.argb[:_TRANSPARENT, 1:] = self._rgb
        # The nearest entry to each RGB colour. It is worked out when the colour is first met.
        self._nearest = np.full(2**24, _TRANSPARENT, np.uint8)

    def indices(self, picture: np.ndarray) -> np.ndarray:
        """Return the palette entry of each pixel, [height, width]."""
        red, green, blue = np.moveaxis(picture, -1, 0).astype(np.int32)
        codes = red << 16 | green << 8 | blue
        indices = self._nearest.take(codes)
        new = np.unique(codes[indices == _TRANSPARENT])
        if not len(new):
            return indices
        rgb = new[:, None] >> np.array([16, 8, 0]) & 0xFF
        self._nearest[new] = np.square(rgb[:, None] - self._rgb).sum(-1).argmin(1)
        return self._nearest.take(codes)

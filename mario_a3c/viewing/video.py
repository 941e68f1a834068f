"""Streams pictures to a GIF, or pictures and sound to an MP4."""

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeAlias

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

from mario_a3c.nes import palette
from mario_a3c.nes.synthesiser import SAMPLE_RATE, Synthesiser
from mario_a3c.storage.outputs import output_file
from mario_a3c.viewing import canvas
from mario_a3c.viewing.race import GHOST

# Browsers slow a GIF down if a frame lasts under 20 ms, so faster frames are dropped instead.
_FASTEST_GIF = 50
_Rate: TypeAlias = int | Fraction
_Shot: TypeAlias = tuple[np.ndarray, np.ndarray | None]


def write_video(path: Path, frames: Iterable[np.ndarray | _Shot], frames_per_second: _Rate) -> None:
    """A frame is a picture, or a picture and its sound. An MP4 has a track if the first has one."""
    kind = path.suffix.lower().lstrip(".")
    options = {"movflags": "+faststart"} if kind == "mp4" else {}
    encode = _encode_mp4 if kind == "mp4" else _encode_gif
    shots = (frame if isinstance(frame, tuple) else (frame, None) for frame in frames)
    # "file:" keeps FFmpeg from reading a name with a colon as a network address.
    with (
        output_file(path) as partial,
        av.open(f"file:{partial.absolute()}", "w", format=kind, options=options) as container,
    ):
        for packets in encode(container, shots, frames_per_second):
            container.mux(packets)


def _encode_mp4(container: Any, shots: Iterator[_Shot], rate: _Rate) -> Iterator[Any]:
    first = first_picture, first_sound = next(shots)
    stream = container.add_stream("libx264", rate, options={"crf": "18", "preset": "veryfast"})
    codec = stream.codec_context
    codec.height, codec.width, codec.pix_fmt = *_even(first_picture).shape[:2], "yuv420p"
    # Stated, because players otherwise guess the colours from the picture's size.
    codec.colorspace, codec.color_range = Colorspace.ITU601, ColorRange.MPEG
    track = None if first_sound is None else _Track(container)
    for picture, sound in itertools.chain([first], shots):
        yield stream.encode(av.VideoFrame.from_ndarray(_even(picture), format="rgb24"))
        if track:
            yield track.encode(sound, float(1 / rate))
    yield stream.encode()
    if track:
        yield track.stream.encode()


def _even(picture: np.ndarray) -> np.ndarray:
    """H.264 keeps one colour for each square of four pixels."""
    rows, columns = picture.shape[0] % 2, picture.shape[1] % 2
    return (
        np.pad(picture, ((0, rows), (0, columns), (0, 0)), "edge") if rows or columns else picture
    )


class _Track:
    """Each picture gets just as much sound as it is shown for, so the two cannot drift apart."""

    def __init__(self, container: Any) -> None:
        self.stream = container.add_stream("aac", SAMPLE_RATE, layout="mono")
        self.stream.codec_context.bit_rate = 128_000
        self._synthesiser, self._written = Synthesiser(), 0

    def encode(self, sound: np.ndarray | None, seconds: float) -> Any:
        samples = self._synthesiser.samples(sound, seconds)
        frame = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
        frame.sample_rate, frame.pts = SAMPLE_RATE, self._written
        frame.time_base = Fraction(1, SAMPLE_RATE)
        self._written += len(samples)
        return self.stream.encode(frame)


def _encode_gif(container: Any, shots: Iterator[_Shot], rate: _Rate) -> Iterator[Any]:
    pictures = (picture for picture, _ in shots)
    first = next(pictures)
    gif_rate = min(rate, _FASTEST_GIF)
    stream = container.add_stream("gif", gif_rate)
    codec = stream.codec_context
    codec.height, codec.width, codec.pix_fmt = *first.shape[:2], "pal8"
    colours, written = _GifColours(), 0
    for number, picture in enumerate(itertools.chain([first], pictures)):
        if number * gif_rate >= written * rate:
            frame = av.VideoFrame.from_ndarray((colours.indices(picture), colours.argb), "pal8")
            frame.pts, frame.time_base = written, Fraction(1, gif_rate)
            written += 1
            yield stream.encode(frame)
    yield stream.encode()


class _GifColours:
    """One palette for the whole file: the NES's colours exactly, the panel's, and grays."""

    def __init__(self) -> None:
        inks = [canvas.TEXT, canvas.MUTED, canvas.ACCENT, canvas.BAR]
        blends = [np.linspace(canvas.BACKGROUND, ink, 12) for ink in inks]
        blends += [np.linspace(canvas.BACKGROUND, ink, 6) for ink in (canvas.GOOD, canvas.BAD)]
        trace = np.linspace(canvas.TRACK, canvas.ACCENT, 12)
        cube = list(itertools.product((0, 85, 170, 255), repeat=3))
        colours = np.unique(np.vstack([palette.RGB, *blends, trace, cube, GHOST]).round(), axis=0)
        grays = np.linspace((0, 0, 0), (255, 255, 255), 255 - len(colours))
        self._rgb = np.vstack([colours, grays]).round().astype(np.int32)
        # The encoder uses the last, transparent entry for pixels that did not change.
        self.argb = np.zeros((256, 4), np.uint8)
        self.argb[:-1, 0], self.argb[:-1, 1:] = 255, self._rgb
        self._unseen = 255
        self._nearest = np.full(2**24, self._unseen, np.uint8)

    def indices(self, picture: np.ndarray) -> np.ndarray:
        red, green, blue = np.moveaxis(picture, -1, 0).astype(np.int32)
        codes = red << 16 | green << 8 | blue
        indices = self._nearest.take(codes)
        new = np.unique(codes[indices == self._unseen])
        if not len(new):
            return indices
        rgb = new[:, None] >> np.array([16, 8, 0]) & 0xFF
        self._nearest[new] = np.square(rgb[:, None] - self._rgb).sum(-1).argmin(1)
        return self._nearest.take(codes)

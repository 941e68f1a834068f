"""A film is a stream of moments. This turns one into a video or a picture."""

import contextlib
import itertools
from collections.abc import Callable, Generator, Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from mario_a3c.errors import InputError
from mario_a3c.storage.outputs import output_file
from mario_a3c.viewing.style import Style
from mario_a3c.viewing.video import write_video

PICTURE_SUFFIX = ".png"
RESULT_SECONDS = 2  # for which a contest's last picture stays up

_LARGEST_DENOMINATOR = 100  # of a frame rate


class Moment(NamedTuple):
    """A stretch of the film's time, which may be longer or shorter than a frame of the video."""

    draw: Callable[[], np.ndarray]  # called only if it is shown, and before the next moment
    sound: np.ndarray | None
    seconds: Fraction


Moments = Generator[Moment, None, None]


def period_of(frames_per_second: float) -> Fraction:
    """Return the seconds that a frame lasts, exactly, so that no error builds up."""
    return 1 / Fraction(frames_per_second).limit_denominator(_LARGEST_DENOMINATOR)


def write(path: Path, moments: Moments, style: Style, cancelled: Callable[[], bool]) -> None:
    """Write the kind of file that the path's suffix names. The first moment sets the frame rate."""
    with contextlib.closing(moments):
        if path.suffix.lower() == PICTURE_SUFFIX:
            picture = _picture_at(moments, style.at)
            with output_file(path) as partial:
                Image.fromarray(picture).save(partial, "PNG")
            return
        first = next(moments)
        rest = itertools.takewhile(lambda _: not cancelled(), moments)
        frames = _at_speed(itertools.chain([first], rest), first.seconds, style)
        write_video(path, frames, 1 / first.seconds)


def _at_speed(
    moments: Iterable[Moment], period: Fraction, style: Style
) -> Iterator[tuple[np.ndarray, np.ndarray | None]]:
    """Drop or repeat moments, each with its sound, so that the video has one frame rate."""
    seconds_per_frame = period * Fraction(str(style.speed))
    seconds_unshown = Fraction()
    for moment in moments:
        seconds_unshown += moment.seconds
        if seconds_unshown <= 0:
            continue
        picture = moment.draw()
        sound = None if style.mute else moment.sound
        while seconds_unshown > 0:
            seconds_unshown -= seconds_per_frame
            yield picture, sound


def _picture_at(moments: Iterable[Moment], at: float | None) -> np.ndarray:
    elapsed = Fraction()
    for moment in moments:
        elapsed += moment.seconds
        if at is not None and elapsed > Fraction(str(at)):
            return moment.draw()
    if at is not None:
        raise InputError(f"there is no moment at {at:g} s: the film lasts {float(elapsed):.2f} s")
    return moment.draw()

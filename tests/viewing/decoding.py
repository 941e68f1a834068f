"""Reads what `record` wrote, as a player would."""

import av
import numpy as np
from PIL import Image

from mario_a3c import record
from mario_a3c.nes.synthesiser import SAMPLE_RATE


def decoded(path):
    """Return its codec, pixel format and rate, and then its frames."""
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(stream)]
        codec = stream.codec_context
        return (codec.name, codec.pix_fmt, stream.average_rate), frames


def sound_of(path):
    """Return its seconds and its loudness, or None if it has no track."""
    with av.open(str(path)) as container:
        if not container.streams.audio:
            return None
        samples = np.hstack([frame.to_ndarray() for frame in container.decode(audio=0)])
        return samples.shape[1] / SAMPLE_RATE, samples.std()


def picture(agent, **options):
    record(agent, "moment.png", **options)
    return np.array(Image.open("moment.png"))


def enlarged(screen, times):
    return screen.repeat(times, 0).repeat(times, 1)


def columns_of(colour, image):
    return np.flatnonzero((image == colour).all(-1).any(0))

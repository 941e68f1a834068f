"""The encoder that the built-in bonuses share."""

from mario_a3c.curiosity.base import Curiosity
from mario_a3c.networks.encoders import Encoder, stacked_encoder
from mario_a3c.networks.settings import Convolution
from mario_a3c.runtime import Tensor, tf

HIDDEN = 256

_VECTOR_WIDTHS = (64, 32)
_PIXEL_MEAN, _PIXEL_DEVIATION = 135.0, 40.0  # roughly, in Mario


def scaled_pixels(observations: Tensor) -> Tensor:
    return (tf.cast(observations, tf.float32) - _PIXEL_MEAN) * (1 / _PIXEL_DEVIATION)


def feature_encoder(
    bonus: Curiosity, filters: tuple[int, ...] = (16, 16, 32, 32), activation: str = "relu"
) -> Encoder:
    if bonus.spaces.vector_size:
        return stacked_encoder(bonus, bonus.spaces.shape, (), _VECTOR_WIDTHS, activation)
    return stacked_encoder(bonus, bonus.spaces.shape, [*map(Convolution, filters)], (), activation)

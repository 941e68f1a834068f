"""The encoder that the built-in bonuses share."""

from mario_a3c.curiosity.base import Curiosity
from mario_a3c.networks.encoders import Encoder, stacked_encoder
from mario_a3c.networks.settings import Convolution
from mario_a3c.runtime import Tensor, tf

HIDDEN = 256

_VECTOR_WIDTHS = (64, 32)
_PIXEL_MEAN, PIXEL_DEVIATION = 135.0, 40.0  # roughly, in Mario


def scaled_pixels(observations: Tensor) -> Tensor:
    return (tf.cast(observations, tf.float32) - _PIXEL_MEAN) * (1 / PIXEL_DEVIATION)


def plain_view(bonus: Curiosity, observations: Tensor) -> Tensor:
    return observations if bonus.spaces.vector_size else scaled_pixels(observations)


def normalized(features: Tensor) -> Tensor:
    """Standardise each row, so that an error cannot drift with the scale of the features."""
    mean, variance = tf.nn.moments(features, [1], keepdims=True)
    return (features - mean) * tf.math.rsqrt(variance + 1e-5)


def feature_encoder(
    bonus: Curiosity,
    filters: tuple[int, ...] = (16, 16, 32, 32),
    activation: str = "relu",
    name: str = "",
) -> Encoder:
    shape = bonus.spaces.shape
    if bonus.spaces.vector_size:
        return stacked_encoder(bonus, shape, (), _VECTOR_WIDTHS, activation, name)
    return stacked_encoder(bonus, shape, [*map(Convolution, filters)], (), activation, name)

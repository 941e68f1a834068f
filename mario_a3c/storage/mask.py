"""Some agents of format 2 were trained with part of their view hidden, and still need that."""

from dataclasses import dataclass

import numpy as np

TENSOR = "mask/hidden"
GRAY = np.uint8(135)  # what such an agent sees in place of a hidden pixel


@dataclass(frozen=True)
class Mask:
    """Applied to observations before the policy sees them, in training and in play."""

    hidden: np.ndarray  # [H, W]: 1 for a hidden pixel, and 0 for the rest

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        """Return frames [..., H, W, C] with the hidden pixels gray."""
        return np.where(self.hidden[..., None], GRAY, frames)

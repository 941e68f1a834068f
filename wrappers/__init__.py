"""Gymnasium wrappers that turn a game into an agent's view of it. Each works alone."""

from mario_a3c.wrappers.actions import ACTION_SETS, ActionSet, StickyActions
from mario_a3c.wrappers.closeup import Closeup
from mario_a3c.wrappers.images import Crop, FrameStack, Grayscale, Resize
from mario_a3c.wrappers.noise import StaticNoise, VideoNoise
from mario_a3c.wrappers.timing import FrameSkip, NoopStart

__all__ = [
    "ACTION_SETS",
    "ActionSet",
    "Closeup",
    "Crop",
    "FrameSkip",
    "FrameStack",
    "Grayscale",
    "NoopStart",
    "Resize",
    "StaticNoise",
    "StickyActions",
    "VideoNoise",
]

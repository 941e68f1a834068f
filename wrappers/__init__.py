"""Gymnasium wrappers that turn a game into an agent's view of it. Each works alone."""

from wrappers.actions import ACTION_SETS, ActionSet, StickyActions
from wrappers.images import Crop, FrameStack, Grayscale, Resize, StaticNoise
from wrappers.timing import FrameSkip, NoopStart

__all__ = [
    "ACTION_SETS",
    "ActionSet",
    "Crop",
    "FrameSkip",
    "FrameStack",
    "Grayscale",
    "NoopStart",
    "Resize",
    "StaticNoise",
    "StickyActions",
]

"""Intrinsic rewards, one file each, behind `Curiosity`."""

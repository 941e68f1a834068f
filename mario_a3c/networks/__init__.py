"""Encoders, cores, heads and action distributions."""

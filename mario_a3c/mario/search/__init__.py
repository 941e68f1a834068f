"""Finds routes through stages. It reads RAM and restores snapshots, as no agent may."""

"""Scoring, showing and recording an agent. Nothing here changes one."""

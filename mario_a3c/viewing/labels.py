"""The words that films and windows put beside a game."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mario_a3c.games.episodes import MARIO_FACTS, ROM_FACTS, facts_in
from mario_a3c.games.routes import Route
from mario_a3c.playing.frames import Frame
from mario_a3c.playing.match import Match
from mario_a3c.settings.groups.mario import describe_protocol
from mario_a3c.terminal import printable

SEPARATOR = "  ·  "
ROUTE_LABEL = "A route of fixed presses, not an agent"


def name_of(source: Any) -> str:
    """Name a player. A film is for showing to others, so it has only the last part of a path."""
    if isinstance(source, str | os.PathLike):
        return printable(Path(os.path.abspath(source)).name.removesuffix(".safetensors"))
    if isinstance(source, Route):
        return "the journey"
    return "the shipped agent" if source is None else type(source).__name__


def protocol_labels(match: Match) -> list[str]:
    """Say how hard the game is made, wherever a score is shown."""
    settings = match.settings
    labels = []
    if match.game.has_buttons:
        labels.append(describe_protocol(settings.sticky_frames))
    if settings.sticky:
        labels.append(f"sticky actions {settings.sticky:g}")
    if match.player.greedy:
        labels.append("greedy")
    return labels


def speed_labels(speed: float) -> list[str]:
    return [] if speed == 1 else [f"{speed:g}x speed"]


def describe_score(frame: Frame) -> list[str]:
    """Return the stage, if the game has stages, and then the score with how the episode ended."""
    facts = facts_in(frame.record.info, MARIO_FACTS)
    score = f"distance {facts['distance']}" if facts else f"return {frame.record.total_reward:.1f}"
    if places := facts_in(frame.record.info, ROM_FACTS):
        score = f"places {places['place_count']}"
    if frame.result:
        score += f", {frame.result['ending']}"
    return [facts["stage"], score] if facts else [score]


def split_shared(facts: Sequence[Sequence[str]]) -> tuple[list[str], list[list[str]]]:
    """From each player's facts, return those that all share, and what is left of each one's."""
    shared = [fact for fact in facts[0] if all(fact in own for own in facts)]
    return shared, [[fact for fact in own if fact not in shared] for own in facts]

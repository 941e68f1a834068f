"""A race through one stage, against the ghosts of episodes that were played beforehand."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.games.episodes import Episode
from mario_a3c.playing.endings import standing
from mario_a3c.playing.frames import Frame
from mario_a3c.playing.match import Match
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.viewing.canvas import BAD, GOOD, MUTED, TEXT, Canvas
from mario_a3c.viewing.ghost import GHOST_COLOURS, Ghost
from mario_a3c.viewing.labels import protocol_labels
from mario_a3c.viewing.panel import draw_buttons
from mario_a3c.viewing.stage_strip import draw_strip


def on_the_start_line(match: Match) -> Match:
    """Return the match without its random wait, so that all who race start on the same frame."""
    if not match.game.has_positions or match.game.is_whole_game:
        raise InputError(f"a race is through one of Mario's stages, not {match.game.id}")
    return match._replace(settings=dataclasses.replace(match.settings, noops=0))


def refuse_a_wait(noops: object) -> None:
    """`noops` is what the user asked for, if anything."""
    if noops is not None and str(noops).strip() != "0":
        raise InputError("all who race start on the same frame; leave out --noops")


class Race:
    """Add its ghosts, and then `enter` each runner. The clock runs against the best ghost.

    `runner` is what the panel calls whoever is playing.
    """

    def __init__(self, runner: str) -> None:
        self._runner = runner
        self._ghosts: list[Ghost] = []

    @property
    def ghost_to_beat(self) -> Ghost:
        return max(self._ghosts, key=lambda ghost: standing(ghost.episode))

    def add_ghost(self, match: Match, name: str, episode: int = 0) -> None:
        """Play the episode of this number now."""
        colour = GHOST_COLOURS[len(self._ghosts) % len(GHOST_COLOURS)]
        self._ghosts.append(Ghost(self.enter(match), name, colour, episode))

    def enter(self, match: Match) -> Match:
        """Return the match on the start line. In a game of many stages, it is the first ghost's."""
        if self._ghosts:
            stage = self._ghosts[0].stage.start or {}
            match.player.start_options = (match.player.start_options or {}) | stage
        return on_the_start_line(match)

    def with_ghosts(self, screen: np.ndarray, frame: Frame) -> np.ndarray:
        screen = screen.copy()
        for ghost in self._ghosts:
            ghost.draw(screen, frame)
        return screen

    def verdict(self, episode: Episode) -> str:
        """Return a line for each ghost."""
        if len(self._ghosts) == 1:
            return self._ghosts[0].verdict(episode)
        return "\n".join(f"{ghost.verdict(episode)} ({ghost.name})" for ghost in self._ghosts)

    def labels(self, said_already: Sequence[str], with_names: bool) -> list[str]:
        """Say in what way each ghost's game was harder or easier than the runner's."""
        labels = []
        for ghost in self._ghosts:
            unsaid = [label for label in protocol_labels(ghost.match) if label not in said_already]
            if with_names or (unsaid and len(self._ghosts) > 1):
                labels.append(", ".join([f"Ghost: {ghost.name}", *unsaid]))
            elif unsaid:
                labels.append(f"The ghost had {', '.join(unsaid)}")
        return labels

    def draw_panel(self, canvas: Canvas, game: WatchedGame, frame: Frame) -> None:
        assert frame.position
        rival = self.ghost_to_beat
        canvas.fill().text(f"{rival.seconds(frame):.2f} s", 0, 56, TEXT, 48, bold=True)
        lead = rival.lead(frame)
        colour = GOOD if lead is None or lead > 0 else BAD
        canvas.text(rival.describe_gap(frame), 0, 100, TEXT if lead == 0 else colour, 28, bold=True)
        if frame.result:
            canvas.text(rival.verdict(frame.result), 0, 134, TEXT, 14, bold=True)
        else:
            canvas.text(f"To beat: the ghost {rival.result(rival.episode)}", 0, 134, MUTED, 14)

        marks = {ghost.colour: ghost.position_at(frame).along for ghost in self._ghosts}
        marks[BAD] = frame.position.along
        draw_strip(canvas.part(0, 170, canvas.width, 40), frame.position.map, marks)
        legend = [(self._runner, BAD)]
        legend += [(f"Ghost: {ghost.name}", ghost.colour) for ghost in self._ghosts]
        room = canvas.width / len(legend)
        for place, (name, colour) in enumerate(legend):
            canvas.text(f"▼ {name}", place * room, 228, colour, room=room - 8)
        draw_buttons(canvas.part(0, 270, canvas.width, 130), game, frame)

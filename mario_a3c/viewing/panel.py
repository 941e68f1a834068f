"""Draws the game with crisp pixels, and beside it what the agent sees, chooses and wonders at."""

import cv2
import numpy as np

from mario_a3c.games.episodes import MARIO_FACTS, facts_in
from mario_a3c.playing.player import RoutePlayer
from mario_a3c.playing.watching import RECENT_BONUSES, Playthrough, StepRecord

Colour = tuple[int, int, int]

BACKGROUND: Colour = (20, 22, 30)
TEXT: Colour = (232, 232, 232)
MUTED: Colour = (150, 155, 170)
TRACK: Colour = (42, 46, 60)
BAR: Colour = (104, 136, 252)
ACCENT: Colour = (252, 160, 68)

_HEIGHT, _WIDTH, _MARGIN = 480, 320, 16
_INNER = _WIDTH - 2 * _MARGIN
_FRAMES_TOP, _ACTIONS_TOP, _ACTIONS_HEIGHT, _TRACE_TOP, _TRACE_HEIGHT = 58, 154, 210, 392, 60
_VECTOR_HEIGHT = 68
_SHOWN_FRAMES, _SHOWN_ACTIONS, _SHOWN_DEVIATIONS = 4, 18, 3
_LABEL_WIDTH = 84
_ROUTE_BANNER, _BANNER_HEIGHT = "A ROUTE found by search, not an agent", 24


def _text(image: np.ndarray, text: str, x: int, y: int, colour: Colour, size: float = 0.42) -> None:
    cv2.putText(image, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, size, colour, 1, cv2.LINE_AA)


def _enlarged(image: np.ndarray, width: int, height: int) -> np.ndarray:
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_NEAREST)


def _draw_frames(panel: np.ndarray, observation: np.ndarray, are_tiles: bool) -> None:
    what = "tiles from RAM, not the screen" if are_tiles else "pixels, oldest first"
    _text(panel, f"It sees {what}", _MARGIN, _FRAMES_TOP - 7, MUTED)
    pitch = _INNER // _SHOWN_FRAMES
    side = pitch - 3
    for index, frame in enumerate(np.moveaxis(observation, -1, 0)[-_SHOWN_FRAMES:]):
        left = _MARGIN + index * pitch
        tile = cv2.cvtColor(_enlarged(frame, side, side), cv2.COLOR_GRAY2RGB)
        panel[_FRAMES_TOP : _FRAMES_TOP + side, left : left + side] = tile


def _draw_vector(panel: np.ndarray, vector: np.ndarray) -> None:
    _text(panel, "What it sees", _MARGIN, _FRAMES_TOP - 7, MUTED)
    right, bottom = _MARGIN + _INNER, _FRAMES_TOP + _VECTOR_HEIGHT
    cv2.rectangle(panel, (_MARGIN, _FRAMES_TOP), (right, bottom), TRACK, cv2.FILLED)
    shown = np.clip(vector[:_INNER] / _SHOWN_DEVIATIONS, -1, 1)
    pitch, middle = _INNER // len(shown), (_FRAMES_TOP + bottom) // 2
    for index, level in enumerate(shown):
        left, end = _MARGIN + index * pitch, middle - round(float(level) * _VECTOR_HEIGHT / 2)
        cv2.rectangle(panel, (left + (pitch > 2), middle), (left + pitch - 1, end), BAR, cv2.FILLED)


def _draw_actions(
    panel: np.ndarray, record: StepRecord, names: tuple[str, ...], is_route: bool
) -> None:
    continuous = isinstance(record.action, list)
    title = "Actions, from lowest to highest" if continuous else "Action probabilities"
    _text(panel, "Buttons" if is_route else title, _MARGIN, _ACTIONS_TOP - 7, MUTED)
    shown = np.sort(np.argsort(-np.abs(record.levels), kind="stable")[:_SHOWN_ACTIONS])
    pitch = min(30, _ACTIONS_HEIGHT // len(shown))
    left, right = _MARGIN + _LABEL_WIDTH, _MARGIN + _INNER
    _text(panel, record.note, right - _LABEL_WIDTH, _ACTIONS_TOP - 7, ACCENT)
    zero = (left + right) // 2 if continuous else left
    for row, action in enumerate(shown):
        top, chosen = _ACTIONS_TOP + row * pitch, not continuous and action == record.action
        bottom, name = top + pitch * 3 // 4, names[action]
        _text(panel, name, _MARGIN, (top + bottom) // 2 + 4, ACCENT if chosen else TEXT, 0.4)
        cv2.rectangle(panel, (left, top), (right, bottom), TRACK, cv2.FILLED)
        if length := round(float(record.levels[action]) * (right - zero)):
            colour = ACCENT if chosen else BAR
            cv2.rectangle(panel, (zero, top), (zero + length, bottom), colour, cv2.FILLED)


def _draw_trace(panel: np.ndarray, trace: tuple[float, ...]) -> None:
    right, bottom = _MARGIN + _INNER, _TRACE_TOP + _TRACE_HEIGHT
    cv2.rectangle(panel, (_MARGIN, _TRACE_TOP), (right, bottom), TRACK, cv2.FILLED)
    title = f"Curiosity {trace[-1]:.2f}" if trace else "Curiosity: this agent has none"
    _text(panel, title, _MARGIN, _TRACE_TOP - 7, MUTED)
    if trace:
        xs = right - np.arange(len(trace))[::-1] * _INNER / RECENT_BONUSES
        ys = bottom - np.array(trace) / (1.1 * max(1.0, *trace)) * _TRACE_HEIGHT
        cv2.polylines(
            panel, [np.stack([xs, ys], 1).astype(np.int32)], False, ACCENT, 1, cv2.LINE_AA
        )


def _draw_panel(panel: np.ndarray, record: StepRecord, playthrough: Playthrough) -> None:
    player = playthrough.match.player
    is_route = isinstance(player, RoutePlayer)
    cv2.rectangle(panel, (0, 0), (_WIDTH, len(panel)), BACKGROUND, cv2.FILLED)
    title = f"Episode {record.episode + 1}"
    if facts := facts_in(record.info, MARIO_FACTS):
        title += f"   {facts['stage']}   distance {facts['distance']}"
    else:
        title += f"   return {record.total_reward:.1f}"
    _text(panel, title, _MARGIN, 26, TEXT, 0.48)
    _draw_actions(panel, record, playthrough.action_names, is_route)
    if not is_route:
        if record.observation.ndim == 1:
            _draw_vector(panel, record.observation)
        else:
            _draw_frames(panel, record.observation, player.spaces.planes)
        _draw_trace(panel, record.bonuses)
    _text(panel, player.caption, _MARGIN, _HEIGHT - 9, MUTED, 0.38)


class Composer:
    """Makes pictures with even sides, as H.264 needs. Each overwrites the one before."""

    def __init__(self, playthrough: Playthrough, panel: bool) -> None:
        self._playthrough = playthrough
        self._panel_width = _WIDTH if panel else 0
        self._picture: np.ndarray | None = None
        self._drawn: StepRecord | None = None

    def compose(self, screen: np.ndarray, record: StepRecord) -> np.ndarray:
        scale = max(1, _HEIGHT // max(screen.shape[0], screen.shape[1] // 2))
        height, width = scale * screen.shape[0], scale * screen.shape[1]
        if self._picture is None:
            shape = (max(_HEIGHT, height + height % 2), width + width % 2 + self._panel_width, 3)
            self._picture = np.zeros(shape, np.uint8)
        self._picture[:height, :width] = _enlarged(screen, width, height)
        # On the game itself, so that a video with no panel says it too.
        if isinstance(self._playthrough.match.player, RoutePlayer):
            self._picture[height - _BANNER_HEIGHT : height, :width] = BACKGROUND
            _text(self._picture, _ROUTE_BANNER, _MARGIN, height - 7, ACCENT, 0.5)
        if self._panel_width and self._drawn is not record:
            self._drawn = record
            _draw_panel(self._picture[:, -self._panel_width :], record, self._playthrough)
        return self._picture

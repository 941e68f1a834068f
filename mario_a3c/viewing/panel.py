"""Draws what the agent sees, chooses, expects and wonders at."""

import cv2
import numpy as np

from mario_a3c.games.episodes import MARIO_FACTS, facts_in
from mario_a3c.playing.person import Person
from mario_a3c.playing.player import RoutePlayer
from mario_a3c.playing.watching import RECENT_STEPS, StepRecord, WatchedGame

Colour = tuple[int, int, int]

BACKGROUND: Colour = (20, 22, 30)
TEXT: Colour = (232, 232, 232)
MUTED: Colour = (150, 155, 170)
TRACK: Colour = (42, 46, 60)
BAR: Colour = (104, 136, 252)
ACCENT: Colour = (252, 160, 68)

HEIGHT, WIDTH, _MARGIN = 480, 320, 16
_INNER = WIDTH - 2 * _MARGIN
_FRAMES_TOP, _ACTIONS_TOP, _ACTIONS_HEIGHT, _TRACE_TOP, _TRACE_HEIGHT = 58, 154, 210, 392, 60
_VECTOR_HEIGHT = 68
_SHOWN_FRAMES, _SHOWN_ACTIONS, _SHOWN_DEVIATIONS = 4, 18, 3
_LABEL_WIDTH = 84
_GAP, _SMALLEST_TEXT = 8, 0.25


def write(
    image: np.ndarray, text: str, x: int, y: int, colour: Colour, size: float = 0.42, room: int = 0
) -> None:
    """Text that would be wider than `room` is made smaller."""
    font = cv2.FONT_HERSHEY_SIMPLEX
    while room and size > _SMALLEST_TEXT and cv2.getTextSize(text, font, size, 1)[0][0] > room:
        size -= 0.02
    cv2.putText(image, text, (x, y), font, size, colour, 1, cv2.LINE_AA)


def enlarged(image: np.ndarray, width: int, height: int) -> np.ndarray:
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_NEAREST)


def _draw_frames(panel: np.ndarray, observation: np.ndarray, are_tiles: bool) -> None:
    what = "tiles from RAM, not the screen" if are_tiles else "pixels, oldest first"
    write(panel, f"It sees {what}", _MARGIN, _FRAMES_TOP - 7, MUTED)
    pitch = _INNER // _SHOWN_FRAMES
    side = pitch - 3
    for index, frame in enumerate(np.moveaxis(observation, -1, 0)[-_SHOWN_FRAMES:]):
        left = _MARGIN + index * pitch
        tile = cv2.cvtColor(enlarged(frame, side, side), cv2.COLOR_GRAY2RGB)
        panel[_FRAMES_TOP : _FRAMES_TOP + side, left : left + side] = tile


def _draw_vector(panel: np.ndarray, vector: np.ndarray) -> None:
    write(panel, "What it sees", _MARGIN, _FRAMES_TOP - 7, MUTED)
    right, bottom = _MARGIN + _INNER, _FRAMES_TOP + _VECTOR_HEIGHT
    cv2.rectangle(panel, (_MARGIN, _FRAMES_TOP), (right, bottom), TRACK, cv2.FILLED)
    shown = np.clip(vector[:_INNER] / _SHOWN_DEVIATIONS, -1, 1)
    pitch, middle = _INNER // len(shown), (_FRAMES_TOP + bottom) // 2
    for index, level in enumerate(shown):
        left, end = _MARGIN + index * pitch, middle - round(float(level) * _VECTOR_HEIGHT / 2)
        cv2.rectangle(panel, (left + (pitch > 2), middle), (left + pitch - 1, end), BAR, cv2.FILLED)


def _draw_actions(
    panel: np.ndarray, record: StepRecord, names: tuple[str, ...], only_presses: bool
) -> None:
    continuous = isinstance(record.action, list)
    title = "Actions, from lowest to highest" if continuous else "Action probabilities"
    write(panel, "Buttons" if only_presses else title, _MARGIN, _ACTIONS_TOP - 7, MUTED)
    shown = np.sort(np.argsort(-np.abs(record.levels), kind="stable")[:_SHOWN_ACTIONS])
    pitch = min(30, _ACTIONS_HEIGHT // len(shown))
    left, right = _MARGIN + _LABEL_WIDTH, _MARGIN + _INNER
    write(panel, record.note, right - _LABEL_WIDTH, _ACTIONS_TOP - 7, ACCENT)
    zero = (left + right) // 2 if continuous else left
    for row, action in enumerate(shown):
        top, chosen = _ACTIONS_TOP + row * pitch, not continuous and action == record.action
        bottom, name = top + pitch * 3 // 4, names[action]
        write(panel, name, _MARGIN, (top + bottom) // 2 + 4, ACCENT if chosen else TEXT, 0.4)
        cv2.rectangle(panel, (left, top), (right, bottom), TRACK, cv2.FILLED)
        if length := round(float(record.levels[action]) * (right - zero)):
            colour = ACCENT if chosen else BAR
            cv2.rectangle(panel, (zero, top), (zero + length, bottom), colour, cv2.FILLED)


def _draw_traces(panel: np.ndarray, record: StepRecord) -> None:
    traces = {"Value": (record.values, BAR), "Curiosity": (record.bonuses, ACCENT)}
    traces = {title: trace for title, trace in traces.items() if trace[0]}
    for place, (title, (series, colour)) in enumerate(traces.items()):
        pitch = (_INNER + _GAP) // len(traces)
        left, bottom = _MARGIN + place * pitch, _TRACE_TOP + _TRACE_HEIGHT
        right = left + pitch - _GAP
        cv2.rectangle(panel, (left, _TRACE_TOP), (right, bottom), TRACK, cv2.FILLED)
        write(panel, f"{title} {series[-1]:.2f}", left, _TRACE_TOP - 7, MUTED)
        low, high = min(0.0, *series), max(1.0, *series)
        xs = right - np.arange(len(series))[::-1] * (right - left) / RECENT_STEPS
        ys = bottom - (np.array(series) - low) / (1.1 * (high - low)) * _TRACE_HEIGHT
        points = np.stack([xs, ys], 1).astype(np.int32)
        cv2.polylines(panel, [points], False, colour, 1, cv2.LINE_AA)


def draw_panel(panel: np.ndarray, record: StepRecord, playthrough: WatchedGame) -> None:
    player = playthrough.match.player
    only_presses = isinstance(player, RoutePlayer) or (
        isinstance(player, Person) and not player.agent
    )
    cv2.rectangle(panel, (0, 0), (WIDTH, len(panel)), BACKGROUND, cv2.FILLED)
    title = f"Episode {record.episode + 1}"
    if facts := facts_in(record.info, MARIO_FACTS):
        title += f"   {facts['stage']}   distance {facts['distance']}"
    else:
        title += f"   return {record.total_reward:.1f}"
    write(panel, title, _MARGIN, 26, TEXT, 0.48, room=_INNER)
    _draw_actions(panel, record, playthrough.action_names, only_presses)
    if not only_presses:
        if record.observation.ndim == 1:
            _draw_vector(panel, record.observation)
        else:
            _draw_frames(panel, record.observation, player.spaces.planes)
        _draw_traces(panel, record)
    write(panel, player.caption, _MARGIN, HEIGHT - 9, MUTED, 0.38, room=_INNER)

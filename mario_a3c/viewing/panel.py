"""Beside the game: what the agent is paid for, what it sees and does, and its curiosity at work.

All lengths are in points. The panel has two columns.
"""

import functools

import numpy as np

from mario_a3c.playing.frames import RECENT_STEPS, Frame, StepRecord
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.playing.person import YOU, Person
from mario_a3c.playing.player import Player, RoutePlayer
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.settings.config import Config
from mario_a3c.viewing.canvas import ACCENT, BAR, CENTRE, MUTED, RIGHT, TEXT, TRACK, Canvas, Colour
from mario_a3c.viewing.charts import TITLE_HEIGHT, draw_chart
from mario_a3c.viewing.recap import draw_recap, recap_place
from mario_a3c.viewing.stage_strip import draw_strip

WIDTH = 416

_COLUMN_WIDTH = 200
_SECOND_COLUMN = WIDTH - _COLUMN_WIDTH
_HEADLINE_HEIGHT = 42
_SIGHT_HEIGHT = 72
_PAY_HEIGHT = 146
_HINT_HEIGHT = 14
_BUTTONS_HEIGHT = 150
_STRIP_HEIGHT = 40
_ACTIONS_TOP = 33
_ACTION_NAME_WIDTH = 86
_TALLEST_ACTION = 24
_SIGHT_SIDE = 47
_BUTTON_SIDE = 32
_BUTTON_PLACES = {
    "up": (40, 28),
    "left": (8, 60),
    "middle": (40, 60),
    "right": (72, 60),
    "down": (40, 92),
    "B": (170, 60),
    "A": (250, 60),
}

_SHOWN_FRAMES = 4
_SHOWN_ACTIONS = 14
_SHOWN_DEVIATIONS = 3  # of a standardised number, which fill its bar
_CELL_KINDS = 11  # MiniGrid's first planes say what kind of thing each cell holds

_draw_recent = functools.partial(draw_chart, points=RECENT_STEPS)


def draw_panel(canvas: Canvas, game: WatchedGame, frame: Frame) -> None:
    """Bring the panel up to date for this frame."""
    player = game.match.player
    agent = player.agent if isinstance(player, Person) else player
    record = frame.record
    if agent is None or isinstance(agent, RoutePlayer):
        _draw_presses(canvas, game, frame)
    elif frame.frames_since_the_end and record.recap:
        place = recap_place(record.recap, frame.frames_since_the_end)
        if canvas.needs("panel", (record, place)):
            draw_recap(canvas.fill(), record.recap, place)
    elif canvas.needs("panel", record):
        _draw_step(canvas.fill(), game, agent, frame)


def describe_pay(config: Config, is_mario: bool) -> tuple[str, str]:
    """Return a headline and a sentence on what the agent was rewarded for in training."""
    goal = "moving right" if is_mario else "the game's score"
    if config.reward == "flag":
        goal = "reaching the flag"
    if config.curiosity == "none":
        if config.reward == "none":
            return "Paid nothing", "It has neither the game's reward nor curiosity."
        return f"Paid for {goal}", "It has no curiosity: seeing something new earns it nothing."
    if config.reward == "none":
        unpaid = "Moving right" if is_mario else "The score"
        return "Paid for curiosity alone", f"Seeing something new earns a bonus. {unpaid} does not."
    return f"Paid for {goal}, and for curiosity", "Seeing something new earns it a bonus."


def draw_buttons(canvas: Canvas, game: WatchedGame, frame: Frame) -> None:
    """Draw the NES's controller, with the buttons that are held lit."""
    assert isinstance(frame.record.action, int)
    is_over = bool(frame.frames_since_the_end)
    held = [] if is_over else game.action_names[frame.record.action].split("+")
    canvas.text("Buttons", 0, 15, bold=True)
    for name, (x, y) in _BUTTON_PLACES.items():
        canvas.box(x, y, _BUTTON_SIDE, _BUTTON_SIDE, BAR if name in held else TRACK)
    canvas.text("B runs", 186, 110, MUTED, align=CENTRE)
    canvas.text("A jumps", 266, 110, MUTED, align=CENTRE)


def _draw_presses(canvas: Canvas, game: WatchedGame, frame: Frame) -> None:
    """A person or a route has nothing to explain, so this shows the buttons and the stage."""
    if canvas.needs("buttons", (frame.record.action, bool(frame.frames_since_the_end))):
        draw_buttons(canvas.part(0, 0, WIDTH, _BUTTONS_HEIGHT).fill(), game, frame)
    if frame.position:
        strip = canvas.part(0, _BUTTONS_HEIGHT, WIDTH, _STRIP_HEIGHT)
        draw_strip(strip, frame.position.map, {TEXT: frame.position.along})


def _draw_step(canvas: Canvas, game: WatchedGame, agent: Player, frame: Frame) -> None:
    """The actions get whatever height the other parts leave."""
    record = frame.record
    config = agent.checkpoint.config if isinstance(agent, NetworkPlayer) else None
    top = 0
    if config:
        headline, detail = describe_pay(config, is_mario=frame.position is not None)
        canvas.text(headline, 0, 15, TEXT, 15, bold=True)
        canvas.text(detail, 0, 32, MUTED, 11)
        top += _HEADLINE_HEIGHT

    sight = canvas.part(0, top, _COLUMN_WIDTH, _SIGHT_HEIGHT)
    if record.observation.ndim == 1:
        _draw_numbers(sight, record.observation)
    else:
        _draw_planes(sight, record.observation, are_tiles=agent.spaces.planes)
    if record.values:
        chart = canvas.part(_SECOND_COLUMN, top, _COLUMN_WIDTH, _SIGHT_HEIGHT - 6)
        _draw_recent(chart, "Pay it expects (value)", f"{record.value:.2f}", {BAR: record.values})
    top += _SIGHT_HEIGHT

    bottom = canvas.height
    has_game_reward = config is not None and config.reward == "game"
    if config and (record.reading or has_game_reward):
        bottom -= _PAY_HEIGHT
        _draw_pay(canvas.part(0, bottom, WIDTH, _PAY_HEIGHT), record, has_game_reward)
    _draw_actions(canvas.part(0, top, WIDTH, bottom - top - 4), game, record)


def _draw_numbers(canvas: Canvas, observation: np.ndarray) -> None:
    canvas.text("It sees numbers", 0, 12, bold=True)
    bars = canvas.part(0, TITLE_HEIGHT, canvas.width, _SIGHT_SIDE).fill(TRACK)
    middle = bars.height / 2
    heights = middle * np.clip(observation[:_COLUMN_WIDTH] / _SHOWN_DEVIATIONS, -1, 1)
    pitch = bars.width / len(heights)
    for index, height in enumerate(heights.tolist()):
        bars.box(index * pitch, middle - max(height, 0), max(pitch - 1, 1), abs(height), BAR)


def _draw_planes(canvas: Canvas, observation: np.ndarray, are_tiles: bool) -> None:
    what = "tiles from RAM" if are_tiles else "these frames"
    if are_tiles and observation.shape[-1] > _CELL_KINDS:
        what = "the cells ahead"
        kinds = observation[..., :_CELL_KINDS].argmax(-1, keepdims=True)
        observation = (255 * np.sqrt(kinds / _CELL_KINDS)).astype(np.uint8)
    canvas.text(f"It sees {what}", 0, 12, bold=True)
    for index, plane in enumerate(np.moveaxis(observation, -1, 0)[-_SHOWN_FRAMES:]):
        canvas.part(index * (_SIGHT_SIDE + 4), TITLE_HEIGHT, _SIGHT_SIDE, _SIGHT_SIDE).image(plane)


def _draw_actions(canvas: Canvas, game: WatchedGame, record: StepRecord) -> None:
    """Draw a row for each action: its name, the policy's bar, and the inverse model's bar."""
    guess = record.reading.guess if record.reading else None
    policy_width = canvas.width if guess is None else _COLUMN_WIDTH
    _write_action_heading(canvas.part(0, 0, policy_width, _ACTIONS_TOP), game, record)
    if guess is not None:
        heading = canvas.part(_SECOND_COLUMN, 0, _COLUMN_WIDTH, _ACTIONS_TOP)
        used = heading.text("Inverse model", 0, 12, bold=True)
        if isinstance(record.action, int):
            name = f"{game.action_names[guess.argmax()]}?"
            heading.text(name, _COLUMN_WIDTH, 12, ACCENT, align=RIGHT, room=_COLUMN_WIDTH - used)
        heading.text("guesses the action from its effect", 0, 27, MUTED, 11)

    shown = _actions_to_show(record)
    pitch = min(_TALLEST_ACTION, (canvas.height - _ACTIONS_TOP) / len(shown))
    size = 11 if pitch >= 15 else 10
    is_signed = isinstance(record.action, list)
    for row, action in enumerate(shown):
        top = _ACTIONS_TOP + row * pitch
        is_chosen = action == record.action
        colour = TEXT if is_chosen else MUTED
        name = game.action_names[action]
        baseline = top + pitch / 2 + 4
        canvas.text(name, 0, baseline, colour, size, bold=is_chosen, room=_ACTION_NAME_WIDTH - 4)
        room = canvas.part(_ACTION_NAME_WIDTH, top, policy_width - _ACTION_NAME_WIDTH, pitch)
        _draw_bar(room, record.levels[action], BAR, is_chosen, is_signed)
        if guess is not None:
            room = canvas.part(_SECOND_COLUMN, top, _COLUMN_WIDTH, pitch)
            _draw_bar(room, guess[action], ACCENT, is_chosen, is_signed)


def _write_action_heading(canvas: Canvas, game: WatchedGame, record: StepRecord) -> None:
    heading = "Your action" if record.note == YOU else "Its action"
    hint = "From lowest to highest"
    if isinstance(record.action, int):
        heading += f": {game.action_names[record.action]}"
        hint = "Each action's probability"
    if game.match.game.has_buttons:
        hint = "A is jump, B is run"
    if record.note and record.note != YOU:
        hint = f"{record.note}. {hint}"
    canvas.text(heading, 0, 12, bold=True)
    canvas.text(hint, 0, 27, MUTED, 11)


def _actions_to_show(record: StepRecord) -> list[int]:
    """If there is no room for all, return the chosen action and the likeliest, in their order."""
    weights = np.abs(record.levels).astype(float)
    if isinstance(record.action, int):
        weights[record.action] += 1
    return sorted(np.argsort(-weights, kind="stable")[:_SHOWN_ACTIONS].tolist())


def _draw_bar(
    canvas: Canvas, level: float, colour: Colour, is_chosen: bool, is_signed: bool
) -> None:
    """A probability grows from the left, and a signed level, from -1 to 1, from the middle."""
    width = canvas.width - 2
    thickness = 0.72 * canvas.height
    top = (canvas.height - thickness) / 2
    if is_chosen:
        canvas.box(0, top - 1, canvas.width, thickness + 2, TEXT)
    canvas.box(1, top, width, thickness, TRACK)
    zero = width / 2 if is_signed else 0
    length = (width - zero) * min(max(float(level), -1), 1)
    canvas.box(1 + zero + min(length, 0), top, abs(length), thickness, colour)


def _draw_pay(canvas: Canvas, record: StepRecord, has_game_reward: bool) -> None:
    """Draw curiosity's parts, as far as the bonus has them, and the bonus beside the reward."""
    reward = f"{record.reward:.4f}"
    if not record.reading:
        _draw_recent(canvas, "The game's reward for this step", reward, {BAR: record.rewards})
        return
    if record.lookalikes:
        _draw_memory(canvas.part(0, 0, _COLUMN_WIDTH, canvas.height), record)
        canvas = canvas.part(_SECOND_COLUMN, 0, _COLUMN_WIDTH, canvas.height)

    top = 0.0
    if record.surprises:
        top = canvas.height / 2
        chart = canvas.part(0, 0, canvas.width, top - _HINT_HEIGHT - 2)
        surprise = f"{record.surprises[-1]:.1f}x usual"
        _draw_recent(chart, "Forward model", surprise, {ACCENT: record.surprises}, usual=1)
        canvas.text("its surprise at the next frame", 0, top - 5, MUTED, 11)

    lines = {BAR: record.rewards} if has_game_reward else {}
    lines[ACCENT] = record.bonuses
    chart = canvas.part(0, top, canvas.width, canvas.height - top - _HINT_HEIGHT)
    _draw_recent(chart, "Curiosity's bonus", f"{record.reading.bonus:.4f}", lines)
    if has_game_reward:
        canvas.text(f"and the game's reward, {reward}", 0, canvas.height - 3, BAR, 11)
    else:
        canvas.text("for this step", 0, canvas.height - 3, MUTED, 11)


def _draw_memory(canvas: Canvas, record: StepRecord) -> None:
    assert record.reading and record.lookalikes
    canvas.text("The most similar memory", 0, 12, bold=True)
    ago = record.reading.nearest
    captions = "now", "1 step ago" if ago == 1 else f"{ago} steps ago"
    for left, picture, caption in zip((0, 102), record.lookalikes, captions, strict=True):
        canvas.part(left, TITLE_HEIGHT, 98, 92).image(picture)
        canvas.text(caption, left + 49, 125, TEXT, 11, align=CENTRE, room=98)
    canvas.text("the less alike, the more it is paid", 0, canvas.height - 3, MUTED, 11)

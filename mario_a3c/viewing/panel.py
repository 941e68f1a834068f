"""Beside the game: what the agent is paid for, what it sees and does, and its curiosity at work.

All lengths are in points. The panel has two columns.
"""

from collections.abc import Sequence

import numpy as np

from mario_a3c.playing.frames import Frame, StepRecord
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.playing.person import YOU, Person
from mario_a3c.playing.player import Player, RoutePlayer
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.settings.config import Config
from mario_a3c.viewing import curiosity_panel
from mario_a3c.viewing.canvas import ACCENT, BAR, CENTRE, MUTED, RIGHT, TEXT, TRACK, Canvas, Colour
from mario_a3c.viewing.charts import TITLE_HEIGHT, draw_numbers, draw_recent
from mario_a3c.viewing.recap import draw_recap, recap_place
from mario_a3c.viewing.stage_strip import draw_strip

WIDTH = 328  # beside the game. Below it, the panel is wider

_COLUMN_GAP = 12
_HEADLINE_HEIGHT = 42
_SIGHT_HEIGHT = 72
_BUTTONS_HEIGHT = 150
_STRIP_HEIGHT = 40
_ACTIONS_TOP = 33
_ACTION_NAME_WIDTH = 70
_TALLEST_ACTION = 24
_LOWEST_ACTION = 12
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
_CLEAR_LEAD = 0.05  # in probability, which a guess needs over the next best to be named
_CELL_KINDS = 11  # MiniGrid's first planes say what kind of thing each cell holds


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


def name_guess(guess: np.ndarray, action_names: Sequence[str]) -> str:
    """Name the inverse model's likeliest action, unless another is about as likely."""
    runner_up, best = np.sort(np.append(guess, 0))[-2:]
    if best - runner_up < _CLEAR_LEAD:
        return "unsure"
    return f"{action_names[int(guess.argmax())]}?"


def draw_buttons(canvas: Canvas, game: WatchedGame, frame: Frame) -> None:
    """Draw the NES's controller, with the buttons that are held lit."""
    assert isinstance(frame.record.action, int)
    is_over = bool(frame.frames_since_the_end)
    held = [] if is_over else game.action_names[frame.record.action].split("+")
    canvas.text("Buttons", 0, 15, bold=True)
    for name, (x, y) in _BUTTON_PLACES.items():
        canvas.box(x, y, _BUTTON_SIDE, _BUTTON_SIDE, BAR if name in held else TRACK)
    is_mario = not game.match.game.is_unknown
    canvas.text("B runs" if is_mario else "B", 186, 110, MUTED, align=CENTRE)
    canvas.text("A jumps" if is_mario else "A", 266, 110, MUTED, align=CENTRE)
    if not is_mario:
        for name, x in (("select", 186), ("start", 266)):
            canvas.text(name.title(), x, 15, BAR if name in held else MUTED, align=CENTRE)


def _draw_presses(canvas: Canvas, game: WatchedGame, frame: Frame) -> None:
    """A person or a route has nothing to explain, so this shows the buttons and the stage."""
    if canvas.needs("buttons", (frame.record.action, bool(frame.frames_since_the_end))):
        draw_buttons(canvas.part(0, 0, canvas.width, _BUTTONS_HEIGHT).fill(), game, frame)
    if frame.position:
        strip = canvas.part(0, _BUTTONS_HEIGHT, canvas.width, _STRIP_HEIGHT)
        draw_strip(strip, frame.position.map, {TEXT: frame.position.along})


def _columns(canvas: Canvas) -> tuple[float, float]:
    """Return the width of each column, and the x of the second."""
    width = (canvas.width - _COLUMN_GAP) / 2
    return width, width + _COLUMN_GAP


def _draw_step(canvas: Canvas, game: WatchedGame, agent: Player, frame: Frame) -> None:
    """The actions get whatever height the other parts leave."""
    record = frame.record
    config = agent.checkpoint.config if isinstance(agent, NetworkPlayer) else None
    column_width, second_column = _columns(canvas)
    top = 0
    if config:
        headline, detail = describe_pay(config, is_mario=frame.position is not None)
        canvas.text(headline, 0, 15, TEXT, 15, bold=True)
        canvas.text(detail, 0, 32, MUTED, 11)
        top += _HEADLINE_HEIGHT

    sight = canvas.part(0, top, column_width, _SIGHT_HEIGHT)
    if record.observation.ndim == 1:
        sight.text("It sees numbers", 0, 12, bold=True)
        draw_numbers(sight.part(0, TITLE_HEIGHT, sight.width, _SIGHT_SIDE), record.observation, BAR)
    else:
        _draw_planes(sight, record.observation, are_tiles=agent.spaces.planes)
    if record.values:
        chart = canvas.part(second_column, top, column_width, _SIGHT_HEIGHT - 6)
        draw_recent(chart, "Expected pay", f"{record.value:.2f}", {BAR: record.values})
    top += _SIGHT_HEIGHT

    bottom = canvas.height
    has_game_reward = config is not None and config.reward == "game"
    if config and (record.reading or has_game_reward):
        bottom -= curiosity_panel.HEIGHT
        foot = canvas.part(0, bottom, canvas.width, curiosity_panel.HEIGHT)
        curiosity_panel.draw_pay(foot, record, has_game_reward, column_width)
    _draw_actions(canvas.part(0, top, canvas.width, bottom - top - 4), game, record)


def _draw_planes(canvas: Canvas, observation: np.ndarray, are_tiles: bool) -> None:
    what = "tiles from RAM" if are_tiles else "these frames"
    if are_tiles and observation.shape[-1] > _CELL_KINDS:
        what = "the cells ahead"
        kinds = observation[..., :_CELL_KINDS].argmax(-1, keepdims=True)
        observation = (255 * np.sqrt(kinds / _CELL_KINDS)).astype(np.uint8)
    canvas.text(f"It sees {what}", 0, 12, bold=True)
    planes = np.moveaxis(observation, -1, 0)[-_SHOWN_FRAMES:]
    pitch = min(_SIGHT_SIDE + 4, canvas.width / len(planes))
    for index, plane in enumerate(planes):
        canvas.part(index * pitch, TITLE_HEIGHT, pitch - 4, _SIGHT_SIDE).image(plane)


def _draw_actions(canvas: Canvas, game: WatchedGame, record: StepRecord) -> None:
    """Draw a row for each action: its name, the policy's bar, and the inverse model's bar."""
    column_width, second_column = _columns(canvas)
    guess = record.reading.guess if record.reading else None
    policy_width = canvas.width if guess is None else column_width
    _write_action_heading(canvas.part(0, 0, policy_width, _ACTIONS_TOP), game, record)
    if guess is not None:
        heading = canvas.part(second_column, 0, column_width, _ACTIONS_TOP)
        used = heading.text("Inverse model", 0, 12, bold=True)
        if isinstance(record.action, int):
            name = name_guess(guess, game.action_names)
            heading.text(name, column_width, 12, ACCENT, align=RIGHT, room=column_width - used - 3)
        heading.text("guesses from the effect alone", 0, 27, MUTED, 11)

    shown = _actions_to_show(record, int((canvas.height - _ACTIONS_TOP) // _LOWEST_ACTION))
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
            room = canvas.part(second_column, top, column_width, pitch)
            _draw_bar(room, guess[action], ACCENT, is_chosen, is_signed)


def _write_action_heading(canvas: Canvas, game: WatchedGame, record: StepRecord) -> None:
    heading = "Your action" if record.note == YOU else "Its action"
    hint = "From lowest to highest"
    if isinstance(record.action, int):
        heading += f": {game.action_names[record.action]}"
        hint = "Each action's probability"
    if game.match.game.has_buttons and not game.match.game.is_unknown:
        hint = "A is jump, B is run"
    if record.note and record.note != YOU:
        hint = f"{record.note}. {hint}"
    canvas.text(heading, 0, 12, bold=True)
    canvas.text(hint, 0, 27, MUTED, 11)


def _actions_to_show(record: StepRecord, most: int) -> list[int]:
    """If there is no room for all, return the chosen action and the likeliest, in their order."""
    weights = np.abs(record.levels).astype(float)
    if isinstance(record.action, int):
        weights[record.action] += 1
    return sorted(np.argsort(-weights, kind="stable")[:most].tolist())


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

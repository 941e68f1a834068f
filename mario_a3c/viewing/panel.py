"""Beside the game: what the agent is paid for, what it sees and does, and its curiosity at work."""

from collections.abc import Mapping, Sequence

import numpy as np

from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.playing.person import YOU, Person
from mario_a3c.playing.player import RoutePlayer
from mario_a3c.playing.watching import RECENT_STEPS, Frame, StepRecord, WatchedGame
from mario_a3c.settings.config import Config
from mario_a3c.viewing.canvas import ACCENT, BAR, CENTRE, MUTED, RIGHT, TEXT, TRACK, Canvas, Colour
from mario_a3c.viewing.stage_strip import draw_strip

WIDTH = 416

_HALF, _GAP = 200, 16  # two columns
_HEADLINE_HEIGHT, _SIGHT_HEIGHT, _CHARTS_HEIGHT, _HINT = 42, 72, 146, 14
_SHOWN_FRAMES, _SHOWN_ACTIONS, _SHOWN_DEVIATIONS = 4, 14, 3
_NAME_WIDTH, _TALLEST_ROW = 86, 24
_BUTTONS_HEIGHT, _STRIP_HEIGHT = 150, 40
_CELL_KINDS = 11  # MiniGrid's first planes


def draw_panel(canvas: Canvas, game: WatchedGame, frame: Frame) -> None:
    player, record = game.match.player, frame.record
    agent = player.agent if isinstance(player, Person) else player
    if agent is None or isinstance(agent, RoutePlayer):
        if canvas.needs("buttons", record.action):
            draw_buttons(canvas.part(0, 0, WIDTH, _BUTTONS_HEIGHT).fill(), game, record)
        if mario := frame.position:
            strip = canvas.part(0, _BUTTONS_HEIGHT, WIDTH, _STRIP_HEIGHT)
            draw_strip(strip, mario.map, {TEXT: mario.along})
        return
    if not canvas.needs("panel", record):
        return
    canvas.fill()
    top, bottom = 0, canvas.height
    config = agent.checkpoint.config if isinstance(agent, NetworkPlayer) else None
    if config:
        headline, detail = describe_pay(config, is_mario=frame.position is not None)
        canvas.text(headline, 0, 15, TEXT, 15, bold=True)
        canvas.text(detail, 0, 32, MUTED, 11)
        top += _HEADLINE_HEIGHT
    _draw_sight(canvas.part(0, top, _HALF, _SIGHT_HEIGHT), record.observation, agent.spaces.planes)
    if record.values:
        value = canvas.part(_HALF + _GAP, top, _HALF, _SIGHT_HEIGHT - 6)
        _draw_chart(value, "Pay it expects (value)", f"{record.value:.2f}", {BAR: record.values})
    top += _SIGHT_HEIGHT
    if config and (record.reading or config.reward == "game"):
        bottom -= _CHARTS_HEIGHT
        _draw_pay(canvas.part(0, bottom, WIDTH, _CHARTS_HEIGHT), record, config.reward == "game")
    _draw_actions(canvas.part(0, top, WIDTH, bottom - top - 4), game, record)


def describe_pay(config: Config, is_mario: bool) -> tuple[str, str]:
    """Return a headline and a sentence."""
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


def draw_buttons(canvas: Canvas, game: WatchedGame, record: StepRecord) -> None:
    assert isinstance(record.action, int)
    held = game.action_names[record.action].split("+")
    canvas.text("Buttons", 0, 15, bold=True)
    places = {"up": (40, 28), "left": (8, 60), "right": (72, 60), "down": (40, 92)}
    for name, (x, y) in (places | {"B": (170, 60), "A": (250, 60)}).items():
        canvas.box(x, y, 32, 32, BAR if name in held else TRACK)
    canvas.box(40, 60, 32, 32, TRACK)
    canvas.text("B runs", 186, 110, MUTED, align=CENTRE)
    canvas.text("A jumps", 266, 110, MUTED, align=CENTRE)


def _draw_sight(canvas: Canvas, observation: np.ndarray, are_planes: bool) -> None:
    if observation.ndim == 1:
        canvas.text("It sees numbers", 0, 12, bold=True)
        bars = canvas.part(0, 19, canvas.width, 47).fill(TRACK)
        shown = np.clip(observation[:_HALF] / _SHOWN_DEVIATIONS, -1, 1) * bars.height / 2
        pitch = bars.width / len(shown)
        for index, level in enumerate(shown.tolist()):
            top = bars.height / 2 - max(level, 0)
            bars.box(index * pitch, top, max(pitch - 1, 1), abs(level), BAR)
        return
    what = "tiles from RAM" if are_planes else "these frames"
    if are_planes and observation.shape[-1] > _CELL_KINDS:
        kinds = observation[..., :_CELL_KINDS].argmax(-1, keepdims=True)
        what, observation = "the cells ahead", (255 * np.sqrt(kinds / _CELL_KINDS)).astype(np.uint8)
    canvas.text(f"It sees {what}", 0, 12, bold=True)
    for index, plane in enumerate(np.moveaxis(observation, -1, 0)[-_SHOWN_FRAMES:]):
        canvas.part(index * 51, 19, 47, 47).image(plane)


def _draw_chart(
    canvas: Canvas, title: str, now: str, lines: Mapping[Colour, Sequence[float]], usual: float = 0
) -> None:
    """The last seconds, on an axis that takes in 0 and `usual`, which is ruled."""
    end = canvas.text(title, 0, 12, bold=True, room=canvas.width - 44)
    canvas.text(now, canvas.width, 12, list(lines)[-1], align=RIGHT, room=canvas.width - end - 4)
    plot = canvas.part(0, 19, canvas.width, canvas.height - 19).fill(TRACK)
    low = min(0, *map(min, lines.values()))
    span = max(2 * usual, *map(max, lines.values())) - low or 1

    def heights(series: Sequence[float]) -> np.ndarray:
        return plot.height - 3 - (np.array(series) - low) / span * (plot.height - 6)

    plot.box(0, heights([usual])[0], plot.width, 1, (80, 85, 102))
    for colour, series in lines.items():
        xs = plot.width * (1 - np.arange(len(series))[::-1] / (RECENT_STEPS - 1))
        plot.line(np.stack([xs, heights(series)], 1), colour)


def _draw_actions(canvas: Canvas, game: WatchedGame, record: StepRecord) -> None:
    """A row for each action: the policy's bar, and beside it the inverse model's."""
    names, continuous = game.action_names, isinstance(record.action, list)
    guess = record.reading.guess if record.reading else None
    width = canvas.width if guess is None else _HALF
    who = "Your action" if record.note == YOU else "Its action"
    if isinstance(record.action, int):
        who += f": {names[record.action]}"
    canvas.text(who, 0, 12, bold=True, room=width)
    hint = "From lowest to highest" if continuous else "Each action's probability"
    if game.match.game.has_buttons:
        hint = "A is jump, B is run"
    if record.note and record.note != YOU:
        hint = f"{record.note}. {hint}"
    canvas.text(hint, 0, 27, MUTED, 11, room=width)
    columns = [(_NAME_WIDTH, width - _NAME_WIDTH - 1, record.levels, BAR)]
    if guess is not None:
        left = _HALF + _GAP
        columns.append((left, _HALF - 1, guess, ACCENT))
        end = canvas.text("Inverse model", left, 12, bold=True)
        if not continuous:
            canvas.text(
                f"{names[guess.argmax()]}?", WIDTH, 12, ACCENT, align=RIGHT, room=WIDTH - end
            )
        canvas.text("guesses the action from its effect", left, 27, MUTED, 11)
    weights = np.abs(record.levels)
    if not continuous:
        weights = weights + (np.arange(len(weights)) == record.action)
    shown = np.sort(np.argsort(-weights, kind="stable")[:_SHOWN_ACTIONS]).tolist()
    pitch = min(_TALLEST_ROW, (canvas.height - 33) / len(shown))
    for row, action in enumerate(shown):
        top, chosen = 33 + row * pitch, action == record.action
        middle, thickness = top + pitch / 2, 0.72 * pitch
        colour, size = TEXT if chosen else MUTED, 11 if pitch >= 15 else 10
        canvas.text(names[action], 0, middle + 4, colour, size, bold=chosen, room=_NAME_WIDTH - 4)
        for left, room, levels, colour in columns:
            if chosen:
                canvas.box(left - 1, middle - thickness / 2 - 1, room + 2, thickness + 2, TEXT)
            canvas.box(left, middle - thickness / 2, room, thickness, TRACK)
            zero, full = (left + room / 2, room / 2) if continuous else (left, room)
            length = full * min(max(float(levels[action]), -1), 1)
            canvas.box(
                zero + min(length, 0), middle - thickness / 2, abs(length), thickness, colour
            )


def _draw_pay(canvas: Canvas, record: StepRecord, has_game_reward: bool) -> None:
    """Curiosity's parts, as far as the bonus has them, and the bonus beside the game's reward."""
    reward = f"{record.reward:.4f}"
    if not record.reading:
        _draw_chart(canvas, "The game's reward for this step", reward, {BAR: record.rewards})
        return
    left = _HALF + _GAP if record.lookalikes else 0
    if record.lookalikes:
        _draw_memory(canvas.part(0, 0, _HALF, canvas.height), record)
    width, top = canvas.width - left, canvas.height / 2 if record.surprises else 0
    if record.surprises:
        now, lines = f"{record.surprises[-1]:.1f}x usual", {ACCENT: record.surprises}
        _draw_chart(
            canvas.part(left, 0, width, top - _HINT - 2), "Forward model", now, lines, usual=1
        )
        canvas.text("its surprise at the next frame", left, top - 5, MUTED, 11)
    lines = {BAR: record.rewards} if has_game_reward else {}
    chart, bonus = canvas.part(left, top, width, canvas.height - top - _HINT), record.reading.bonus
    _draw_chart(chart, "Curiosity's bonus", f"{bonus:.4f}", lines | {ACCENT: record.bonuses})
    if has_game_reward:
        canvas.text(f"and the game's reward, {reward}", left, canvas.height - 3, BAR, 11)
    else:
        canvas.text("for this step", left, canvas.height - 3, MUTED, 11)


def _draw_memory(canvas: Canvas, record: StepRecord) -> None:
    assert record.reading and record.lookalikes
    canvas.text("The most similar memory", 0, 12, bold=True)
    ago = record.reading.nearest
    captions = "now", "1 step ago" if ago == 1 else f"{ago} steps ago"
    for left, picture, caption in zip((0, 102), record.lookalikes, captions, strict=True):
        canvas.part(left, 19, 98, 92).image(picture)
        canvas.text(caption, left + 49, 125, TEXT, 11, align=CENTRE, room=98)
    canvas.text("the less alike, the more it is paid", 0, canvas.height - 3, MUTED, 11)

"""Wrappers that change which buttons are pressed."""

import re
from collections.abc import Sequence
from typing import Any

import gymnasium as gym
from gymnasium.utils import RecordConstructorArgs
from mario_a3c.wrappers.base import Options, Reset, Step, check_share

# Each button's bit in the controller's byte.
_BUTTON_BITS = {
    "noop": 0,
    "up": 16,
    "down": 32,
    "left": 64,
    "right": 128,
    "A": 1,
    "B": 2,
    "select": 4,
    "start": 8,
}
_MOST_ACTIONS = 256
_MOST_FRAMES = 100_000  # that `parse_presses` reads

_RIGHT_ONLY = ("noop", "right", "right+A", "right+B", "right+A+B")
_SIMPLE = (*_RIGHT_ONLY, "A", "left")
_COMPLEX = (*_SIMPLE, "left+A", "left+B", "left+A+B", "down", "up")
# Enough for every stage of Super Mario Bros. `down` enters pipes, and elsewhere waits.
_FEW = ("down", "right+B", "right+A+B", "A", "left")
# For a game of which nothing is known, so it favours no direction. Start pauses most games, so it
# is one action only, and is never held with another button.
_GENERAL = (
    *("noop", "A", "B", "start"),
    *("left", "left+A", "left+B", "left+A+B"),
    *("right", "right+A", "right+B", "right+A+B"),
    *("up", "up+A", "down", "down+A"),
)
_EVERY = tuple(
    "+".join(name for name, bit in _BUTTON_BITS.items() if byte & bit) or "noop"
    for byte in range(_MOST_ACTIONS)
)

GENERAL = "general"
EVERY_PRESS = "every"  # in which an action is the controller's byte itself

# Saved agents index into these, so their order can never change.
ACTION_SETS: dict[str, tuple[str, ...]] = {
    "few": _FEW,
    "right-only": _RIGHT_ONLY,
    "simple": _SIMPLE,
    "complex": _COMPLEX,
    "paper": (*_COMPLEX, "B", "A+B"),
    GENERAL: _GENERAL,
    # Select most often picks a game for two, whose second player would never get a press.
    "with-select": (*_GENERAL, "select"),
    EVERY_PRESS: _EVERY,
}


# A set's name, or for each action its buttons: "right+A", or ["right", "A"] as nes-py has them.
Actions = str | Sequence[str | Sequence[str]]


def action_names(actions: Actions) -> tuple[str, ...]:
    """Return each action as text such as "right+A", or raise ValueError."""
    if isinstance(actions, str) and actions in ACTION_SETS:
        return ACTION_SETS[actions]
    if not isinstance(actions, list | tuple) or not 0 < len(actions) <= _MOST_ACTIONS:
        raise ValueError(
            f"actions must be one of {', '.join(ACTION_SETS)}, or a list of 1 to {_MOST_ACTIONS} "
            f"such as ['noop', 'right+A']; not {actions!r}"
        )
    return tuple(map(_action_name, actions))


def _action_name(action: Any) -> str:
    buttons = action if isinstance(action, list | tuple) else str(action).split("+")
    spellings = {button.lower(): button for button in _BUTTON_BITS}
    try:
        names = [spellings[str(button).strip().lower()] for button in buttons]
    except KeyError:
        raise ValueError(f"the buttons are {', '.join(_BUTTON_BITS)}; not {action!r}") from None
    without_repeats = dict.fromkeys(names)
    return "+".join(without_repeats) or "noop"


def button_bytes(actions: Actions) -> list[int]:
    """Return the controller's byte for each action."""
    return [
        sum(_BUTTON_BITS[button] for button in action.split("+"))
        for action in action_names(actions)
    ]


def has_button(actions: Actions, button: str) -> bool:
    return any(byte & _BUTTON_BITS[button] for byte in button_bytes(actions))


def parse_presses(text: str) -> bytes:
    """Return the byte of each frame of text such as "noop*60 start right+A*8", or ValueError."""
    presses = b""
    for word in text.split():
        match = re.fullmatch(r"([^*]+)(?:\*([0-9]{1,9}))?", word)
        if not match:
            raise ValueError(f"a press is buttons and frames, as in right+A*8; not {word!r}")
        frames = int(match[2] or 1)
        if len(presses) + frames > _MOST_FRAMES:
            raise ValueError(f"presses may last for {_MOST_FRAMES:,} frames at most")
        presses += bytes(button_bytes([match[1]])) * frames
    return presses


class ActionSet(gym.ActionWrapper, RecordConstructorArgs):
    """Offer a few actions in place of the NES controller's 256 button bytes.

    Args:
        name: a key of `ACTION_SETS`, or a list such as ["noop", "right", "right+A"].
    """

    def __init__(self, env: gym.Env, name: Actions = "simple") -> None:
        RecordConstructorArgs.__init__(self, name=name)
        gym.ActionWrapper.__init__(self, env)
        if env.action_space != gym.spaces.Discrete(256):
            raise ValueError(f"ActionSet needs the 256 NES button bytes, not {env.action_space}")
        self.action_names = action_names(name)
        self._buttons = button_bytes(name)
        self.action_space = gym.spaces.Discrete(len(self._buttons))

    def action(self, action: int) -> int:
        if not 0 <= action < len(self._buttons):
            raise ValueError(f"action {action} is not in {self.action_space}")
        return self._buttons[action]


class StickyActions(gym.Wrapper, RecordConstructorArgs):
    """With this probability, repeat the last action in place of the new one.

    This keeps an agent from memorising one sequence of presses (Machado et al. 2018).
    """

    def __init__(self, env: gym.Env, probability: float = 0.25) -> None:
        RecordConstructorArgs.__init__(self, probability=probability)
        gym.Wrapper.__init__(self, env)
        check_share("probability", probability)
        self.probability = probability
        self._last_action: Any = None

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        self._last_action = None
        return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> Step:
        if self._last_action is None or self.np_random.random() >= self.probability:
            self._last_action = action
        return self.env.step(self._last_action)

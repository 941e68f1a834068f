"""The NES's buttons, from the keyboard and any gamepad."""

import pygame
from pygame._sdl2 import controller

_KEYS = {
    pygame.K_LEFT: "left",
    pygame.K_RIGHT: "right",
    pygame.K_UP: "up",
    pygame.K_DOWN: "down",
    pygame.K_x: "A",
    pygame.K_z: "B",
    pygame.K_RETURN: "start",
    pygame.K_RSHIFT: "select",
}
_PAD_BUTTONS = {
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: "left",
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: "right",
    pygame.CONTROLLER_BUTTON_DPAD_UP: "up",
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: "down",
    pygame.CONTROLLER_BUTTON_A: "A",
    pygame.CONTROLLER_BUTTON_B: "B",
    pygame.CONTROLLER_BUTTON_X: "B",
    pygame.CONTROLLER_BUTTON_START: "start",
    pygame.CONTROLLER_BUTTON_BACK: "select",
}
_STICK = {
    pygame.CONTROLLER_AXIS_LEFTX: ("left", "right"),
    pygame.CONTROLLER_AXIS_LEFTY: ("up", "down"),
}
_HALF_TILT = 16_000  # a stick's axis runs from -32,768 to 32,767


class Controls:
    """Give it every event, and ask it for the buttons once a step."""

    def __init__(self) -> None:
        self._held: dict[tuple[str, int], str] = {}  # the NES's button, by what is holding it
        self._tapped: set[str] = set()  # since the last step, though perhaps let go again
        self._pads: list[controller.Controller] = []

    def open_gamepads(self) -> None:
        """SDL then sends an event for each gamepad, now or when it is plugged in."""
        controller.init()

    def handle(self, event: pygame.event.Event) -> bool:
        """Return whether the event pressed a button."""
        if event.type in (pygame.KEYDOWN, pygame.KEYUP):
            is_down = event.type == pygame.KEYDOWN
            return self._set(("key", event.key), _KEYS.get(event.key), is_down)
        if event.type in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
            is_down = event.type == pygame.CONTROLLERBUTTONDOWN
            return self._set(("pad", event.button), _PAD_BUTTONS.get(event.button), is_down)
        if event.type == pygame.CONTROLLERAXISMOTION and event.axis in _STICK:
            negative, positive = _STICK[event.axis]
            way = positive if event.value > 0 else negative
            return self._set(("stick", event.axis), way, abs(event.value) > _HALF_TILT)
        if event.type == pygame.CONTROLLERDEVICEADDED:
            self._pads.append(controller.Controller(event.device_index))
        return False

    def _set(self, source: tuple[str, int], button: str | None, is_down: bool) -> bool:
        if button and is_down:
            self._held[source] = button
            self._tapped.add(button)
        else:
            self._held.pop(source, None)
        return source in self._held

    def buttons(self) -> set[str]:
        """Return those that are held, or were tapped since the last call."""
        buttons = self._tapped | set(self._held.values())
        self._tapped = set()
        return buttons

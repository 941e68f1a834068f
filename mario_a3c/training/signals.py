"""What Ctrl+C, a kill and a closed terminal do."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterator
from typing import NoReturn

_HANG_UP = getattr(signal, "SIGHUP", None) or signal.Signals["SIGBREAK"]  # Windows has no SIGHUP

_last_acts: list[Callable[[], None]] = []


class Stopped(KeyboardInterrupt):
    """Raised once a signal has been honoured."""

    def __init__(self, signal_number: int) -> None:
        super().__init__()
        self.exit_status = 128 + signal_number


@contextlib.contextmanager
def before_sudden_exit(act: Callable[[], None]) -> Iterator[None]:
    """Within this block, `exit_at_once` calls `act` first."""
    _last_acts.append(act)
    try:
        yield
    finally:
        _last_acts.remove(act)


def exit_at_once(number: int) -> NoReturn:
    """End the process as this signal would, without unwinding."""
    for act in _last_acts:
        act()
    os._exit(128 + number)  # safe, because files are only ever replaced whole


def unwind(number: int) -> NoReturn:
    """Handle a signal as Python handles Ctrl+C, so that `finally` blocks run."""
    raise Stopped(number)


@contextlib.contextmanager
def on_signals(handle: Callable[[int], None]) -> Iterator[None]:
    """Within this block, call `handle` with the number of each signal that asks us to stop."""
    if threading.current_thread() is not threading.main_thread():  # which alone gets signals
        yield
        return
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(_HANG_UP) != signal.SIG_IGN:  # as `nohup` leaves it
        numbers.append(_HANG_UP)

    def receive(number: int, _: object) -> None:
        signal.signal(_HANG_UP, signal.SIG_IGN)  # a closing terminal sends it more than once
        handle(number)

    previous = {number: signal.signal(number, receive) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextlib.contextmanager
def caught_signals() -> Iterator[list[int]]:
    """Yield a list that the first signal is added to. A second one ends the process at once."""
    received: list[int] = []

    def handle(number: int) -> None:
        if received:
            exit_at_once(number)
        received.append(number)

    with on_signals(handle):
        yield received

"""What a game may offer the archive: states that it can go on from, as plain bytes."""

import abc
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.games.maps import Spot

DAMAGED = "a saved state is damaged, or is of another game"
ZONES = 5  # along each side of the screen, to say where the player is
NO_ZONE = -1


class Players(NamedTuple):
    """What trying the buttons shows of the player, in each of N states."""

    has_control: np.ndarray  # [N] of bool: the buttons change the picture within a moment
    zones: np.ndarray  # [N]: where he is, counted row by row, or NO_ZONE if that does not show


class SavedStates(abc.ABC):
    """A state comes from `Batch.save_state`, and goes into a reset as its option "state"."""

    # Whether a reset needs a seed to start a game that can be saved, from power-on.
    needs_seeds = False
    # Whether no rules tell of a death, so that the archive has to find out by trying the buttons.
    is_unknown = False

    @abc.abstractmethod
    def pack(self, state: Any) -> bytes:
        """Return it as a few bytes that mean the same in any process, and hold no code."""

    @abc.abstractmethod
    def unpack(self, packed: bytes) -> Any:
        """Return the state again. Bytes that are no state of this game raise an `InputError`."""

    def may_recur(self, state: Any) -> bool:
        """Return False in a stage that is made for one episode. It would flood the archive."""
        return True

    def screen(self, state: Any) -> np.ndarray | None:
        """Return what the game showed then, as RGB, if that can be told. It is for people."""
        return None

    def spot(self, state: Any) -> Spot | None:
        """Return where the player was, in a game that has an `Atlas`. It is for people."""
        return None

    # These three serve a game that `is_unknown`.

    def find_players(self, states: Sequence[Any]) -> Players:
        """Return what the buttons do from each of N states."""
        raise NotImplementedError

    def are_in_scenes(self, states: Sequence[Any]) -> np.ndarray:
        """Return [N]: whether the buttons will change nothing for a while, as after a death."""
        raise NotImplementedError

    def past_scene(self, state: Any) -> tuple[Any, bytes]:
        """Return the state at the end of the scene that this one is in, and the presses to it."""
        raise NotImplementedError

    # The rest serve a game with buttons, whose play can be kept as a route.

    def fits(self, env: str) -> bool:
        """Return whether this game can go on from the states of a route through `env`."""
        return False

    def route_env(self, state: Any) -> str | None:
        """Return the `env` of a route from power-on to this state, if one would replay."""
        return None

    def progress(self, state: Any) -> tuple[int, ...]:
        """Return numbers that compare higher the further a state is. Only a film may use them."""
        return ()

    def is_victory(self, state: Any) -> bool:
        """Return whether the game has just been won. Only a film or a report may use that."""
        return False

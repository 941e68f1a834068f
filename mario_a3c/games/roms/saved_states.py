"""A ROM's saved states as plain bytes, for the archive."""

import functools
from collections.abc import Sequence

import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.games import rom_files
from mario_a3c.games.roms.control import Control
from mario_a3c.games.roms.session import RomState
from mario_a3c.games.saved_states import DAMAGED, Players, SavedStates
from mario_a3c.nes import snapshots
from mario_a3c.nes.cartridge import load_cartridge
from mario_a3c.nes.console import Console


class RomStates(SavedStates):
    """A state is the buttons of its last frame, in one byte, and then its snapshot."""

    is_unknown = True

    def __init__(self, env_id: str) -> None:
        self._env_id = env_id

    @functools.cached_property
    def _digest(self) -> str:
        return rom_files.look_up(self._env_id).digest

    def pack(self, state: RomState) -> bytes:
        return bytes([state.buttons]) + snapshots.to_bytes(state.snapshot)

    def unpack(self, packed: bytes) -> RomState:
        if not packed:
            raise InputError(DAMAGED)
        return RomState(snapshots.from_bytes(packed[1:]), packed[0], self._digest)

    @functools.cached_property
    def _console(self) -> Console:
        return Console(load_cartridge(rom_files.look_up(self._env_id)))

    @functools.cached_property
    def _control(self) -> Control:
        return Control(self._console.cartridge)

    def find_players(self, states: Sequence[RomState]) -> Players:
        return self._control.find_players([state.snapshot for state in states])

    def are_in_scenes(self, states: Sequence[RomState]) -> np.ndarray:
        return self._control.are_in_scenes([state.snapshot for state in states])

    def past_scene(self, state: RomState) -> tuple[RomState, bytes]:
        snapshot, presses = self._control.play_out_scene(state.snapshot)
        return RomState(snapshot, presses[-1], self._digest), presses

    def screen(self, state: RomState) -> np.ndarray:
        self._console.restore(state.snapshot)
        return self._console.rgb()

    def fits(self, env: str) -> bool:
        return rom_files.without_name(env) == rom_files.without_name(self._env_id)

    def route_env(self, state: RomState) -> str:
        return self._env_id

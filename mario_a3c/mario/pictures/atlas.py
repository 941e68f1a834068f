"""The stages of one `--env`, and where in them a game's Mario is."""

from typing import Any

from mario_a3c.games.batch import Batch
from mario_a3c.games.maps import Atlas, Spot, Sprites
from mario_a3c.mario.pictures.panorama import MarioMap, centre_of
from mario_a3c.mario.pictures.sprites import pose_of
from mario_a3c.mario.rules import ram
from mario_a3c.mario.stages.levels import ANY_GENERATED, LOST_STAGES, STAGES, stage_name
from mario_a3c.mario.stages.pool import StagePool


class MarioAtlas(Atlas):
    """A whole game has all the stages of its ROM, and any other has those that it lists."""

    def __init__(self, pool: StagePool) -> None:
        levels = pool.levels
        self._is_whole_game = levels[0].whole_game
        self._game = levels[0].game
        if self._is_whole_game:
            installed = LOST_STAGES if self._game.lost_levels else STAGES
            levels = [self._game.stage_at(level.world, level.stage) for level in installed]
        self.maps = {
            pool.key(level): None if level == ANY_GENERATED else MarioMap(level) for level in levels
        }

    def sprites(self) -> Sprites:
        """Mario looks the same on every stage."""
        return MarioMap(self._game.stage_at(1, 1)).sprites()

    def spot(self, games: Batch, slot: int, first_stage: str) -> Spot:
        return spot_in(games.ram(slot), None if self._is_whole_game else first_stage)


def spot_in(memory: Any, stage: str | None) -> Spot:
    """Read Mario's spot from RAM. In a whole game `stage` is None, and that is read too."""
    if stage is None:
        stage = stage_name(*ram.stage(memory))
    return Spot(stage, ram.area(memory), *centre_of(memory), pose_of(memory))

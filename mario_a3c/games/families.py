"""From an id to its game."""

import pkgutil

from mario_a3c.games.game import Game

# The first that claims an id gets it. They are named and not imported, so that the rest of the
# package depends on `Game` alone.
FAMILIES = (
    "mario_a3c.mario.game:MarioGame",
    "mario_a3c.games.roms.game:RomGame",
    "mario_a3c.games.four_rooms:FourRoomsGame",
    "mario_a3c.games.doom:DoomGame",
    "mario_a3c.games.minigrid:MiniGridGame",
    "mario_a3c.games.atari:AtariGame",
    "mario_a3c.games.registered:RegisteredGame",
)


def find_game(env_id: str) -> Game:
    """Return the game of an `--env`. This imports no `module:` prefix.

    It builds nothing, except that a ROM's file is played for a moment, to see if it is Mario.
    """
    families = map(pkgutil.resolve_name, FAMILIES)
    family = next(family for family in families if family.claims(env_id))
    return family(env_id)

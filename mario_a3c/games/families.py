"""From an id to its game."""

from mario_a3c.games.atari import AtariGame
from mario_a3c.games.doom import DoomGame
from mario_a3c.games.four_rooms import FourRoomsGame
from mario_a3c.games.game import Game
from mario_a3c.games.mario.game import MarioGame
from mario_a3c.games.mario.sequels import SequelGame
from mario_a3c.games.minigrid import MiniGridGame
from mario_a3c.games.registered import RegisteredGame

# The first that claims an id gets it.
FAMILIES: list[type[Game]] = [
    SequelGame,
    MarioGame,
    FourRoomsGame,
    DoomGame,
    MiniGridGame,
    AtariGame,
    RegisteredGame,
]


def find_game(env_id: str) -> Game:
    """This imports no module that the id names, and builds nothing yet."""
    return next(family for family in FAMILIES if family.claims(env_id))(env_id)

from mario_a3c.games.mario.session import GameSession as Playthrough
from mario_a3c.games.mario.session import SavedState

__all__ = ["Playthrough", "SavedState"]

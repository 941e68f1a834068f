"""The settings of any game, and of how an agent sees and plays it."""

from dataclasses import dataclass

from mario_a3c.parts import read_part
from mario_a3c.settings.conditions import Condition, read_by_the_game, turned_on
from mario_a3c.settings.fields import setting

PLAY_SETTINGS = ("sticky", "sticky_frames", "noops", "emulator")  # chosen when an agent plays

# A user's wrapper may have made a vector out of frames, so with one we cannot tell.
_IMAGES = Condition(
    lambda run: not run.sees_a_vector or run.config.wrapper, "on {game.id}, which shows no images"
)
_NO_GRID = Condition(lambda run: not run.sees_a_grid, "on {game.id}")
_NO_TILES = Condition(lambda run: run.config.observation != "tiles", "on tiles")
_MAY_SHOW_FLOATS = Condition(
    lambda run: not run.game.has_buttons or run.config.wrapper or run.config.inner_wrapper,
    "on {game.id}, whose frames are bytes",
)
_MAY_PAY = Condition(
    lambda run: not run.game.is_unknown or run.config.wrapper or run.config.inner_wrapper,
    "on {game.short_id}, which pays nothing unless a wrapper of yours does",
)


@dataclass(frozen=True, kw_only=True)
class GameSettings:
    """The game"""

    # fmt: off
    env: str = setting("SuperMarioBros-1-1-v0", "a stage such as 1-1, a list of stages, all, "
                       "generated, a drawn stage (.txt or folder), a ROM (.nes or .zip), or any "
                       "Gymnasium id")
    wrapper: str = setting("", "your own Gymnasium wrapper, as module:Class, after our "
                           "preprocessing", read=read_part)
    inner_wrapper: str = setting("", "the same, before our preprocessing", read=read_part)
    reward: str = setting("game", "what the game pays", "game", "flag", "none",
                          applies=[_MAY_PAY], off="none")
    frame_skip: int = setting(4, "frames that an action is held for", 1, 60, fixed=True,
                              applies=[_IMAGES, _NO_GRID], off=1)
    frame_size: int = setting(42, "side of the frame that the agent sees", 14, 256, fixed=True,
                              applies=[_IMAGES, _NO_GRID, _NO_TILES])
    frame_stack: int = setting(4, "frames in an observation", 1, 16, fixed=True,
                               applies=[_IMAGES, _NO_GRID, _NO_TILES], off=1)
    float_images: bool = setting(True, "take a picture of floats for frames, and not for a vector",
                                 fixed=True, applies=[_MAY_SHOW_FLOATS], off=None)
    noops: int = setting(30, "most no-op frames before a console's training episode", 0, 600,
                         applies=[read_by_the_game("noops")])
    sticky: float = setting(0.0, "chance that the last action is repeated", 0, 1)
    noise: float = setting(0.0, "share of the agent's view that is filled with noise", 0, 1)
    noise_kind: str = setting("static", "that noise: static, or a picture that moves by itself",
                              "static", "video", applies=[turned_on("noise")])
    episode_steps: int = setting(0, "cut training episodes at this length; 0 never", 0, 10**9)
    goal_episodes: int = setting(0, "FourRooms-v0: each environment moves its goal after so many "
                                 "episodes; 0 never", 0, 10**9, needs="FourRooms-v0")
    # fmt: on

    @property
    def frame_shape(self) -> tuple[int, int, int]:
        return self.frame_size, self.frame_size, self.frame_stack

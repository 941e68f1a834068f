"""The settings of any game, and of how an agent sees and plays it."""

from dataclasses import dataclass

from mario_a3c.parts import read_part
from mario_a3c.settings.fields import setting

PLAY_SETTINGS = ("sticky", "sticky_frames", "noops", "emulator")  # chosen when an agent plays


@dataclass(frozen=True, kw_only=True)
class GameSettings:
    """The game"""

    # fmt: off
    env: str = setting("SuperMarioBros-1-1-v0", "a stage such as 1-1, a list of stages, all, "
                       "generated, a drawn stage (.txt or folder), or any Gymnasium id")
    wrapper: str = setting("", "your own Gymnasium wrapper, as module:Class, after our "
                           "preprocessing", read=read_part)
    inner_wrapper: str = setting("", "the same, before our preprocessing", read=read_part)
    reward: str = setting("game", "what the game pays", "game", "flag", "none")
    frame_skip: int = setting(4, "frames that an action is held for", 1, 60, fixed=True)
    frame_size: int = setting(42, "side of the frame that the agent sees", 14, 256, fixed=True)
    frame_stack: int = setting(4, "frames in an observation", 1, 16, fixed=True)
    float_images: bool = setting(True, "take a picture of floats for frames, and not for a vector",
                                 fixed=True)
    noops: int = setting(30, "most no-op frames before a console's training episode", 0, 600)
    sticky: float = setting(0.0, "chance that the last action is repeated", 0, 1)
    noise: float = setting(0.0, "share of the agent's view that is filled with noise", 0, 1)
    noise_kind: str = setting("static", "that noise: static, or a picture that moves by itself",
                              "static", "video")
    episode_steps: int = setting(0, "cut training episodes at this length; 0 never", 0, 10**9)
    goal_episodes: int = setting(0, "FourRooms-v0: each environment moves its goal after so many "
                                 "episodes; 0 never", 0, 10**9, needs="FourRooms-v0")
    # fmt: on

    @property
    def frame_shape(self) -> tuple[int, int, int]:
        return self.frame_size, self.frame_size, self.frame_stack

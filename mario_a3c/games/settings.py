"""The settings of a game, and of how an agent sees and plays it."""

from dataclasses import dataclass

from mario_a3c.parts import read_part
from mario_a3c.settings import setting

PLAY_SETTINGS = ("sticky", "sticky_frames", "noops", "emulator")  # chosen when an agent plays
# Help that a training run on Mario's stages may have, and a score never has.
STARTS = ("route_starts", "rewind_starts", "deep_starts", "varied_starts")
STAKES = ("clear_bonus", "death_penalty", "maze_help")


@dataclass(frozen=True, kw_only=True)
class GameSettings:
    """The game"""

    # fmt: off
    env: str = setting("SuperMarioBros-1-1-v0", "a stage such as 1-1, a list of stages, all, "
                       "generated, or any Gymnasium id")
    emulator: str = setting("builtin", "the NES that runs the game", "builtin", "nes-py")
    wrapper: str = setting("", "your own Gymnasium wrapper, as module:Class", read=read_part)
    reward: str = setting("game", "what the game pays", "game", "flag", "none")
    actions: str = setting("simple", "the NES button combinations on offer",
                           "right-only", "simple", "complex", "paper", fixed=True)
    observation: str = setting("pixels", "what a Mario agent sees: the screen, a square of it "
                               "that follows Mario, or a grid around him that is read from RAM",
                               "pixels", "closeup", "tiles", fixed=True)
    frame_skip: int = setting(4, "frames that an action is held for", 1, 60, fixed=True)
    frame_size: int = setting(42, "side of the frame that the agent sees", 14, 256, fixed=True)
    frame_stack: int = setting(4, "frames in an observation", 1, 16, fixed=True)
    noops: int = setting(30, "most no-op frames before a console's training episode", 0, 600)
    sticky: float = setting(0.0, "chance that the last action is repeated", 0, 1)
    sticky_frames: float = setting(0.0, "chance, on each frame, that the buttons of the frame "
                                   "before stay down", 0, 1)
    noise: float = setting(0.0, "share of the agent's view that is filled with static", 0, 1)
    episode_steps: int = setting(0, "cut training episodes at this length; 0 never", 0, 10**9)
    stall_steps: int = setting(150, "with game reward, cut a training episode after so many "
                               "steps without progress; 0 never", 0, 10**9)
    deep_starts: float = setting(0.0, "share of a stage's training episodes that start where "
                                 "earlier ones got to, most often just before a failure", 0, 1)
    varied_starts: bool = setting(False, "start training episodes as the whole game may: big or "
                                  "small, at the midway point, and with other dice")
    clear_bonus: float = setting(0.0, "added in training to the reward for a clear", 0, 1000)
    death_penalty: float = setting(0.0, "taken in training from the reward for a death", 0, 1000)
    maze_help: bool = setting(False, "in training, count a warp or a wrong turn as a death, and "
                              "at times show the way down the pipes of 8-4")
    goal_episodes: int = setting(0, "FourRooms-v0: each environment moves its goal after so many "
                                 "episodes; 0 never", 0, 10**9)
    route_starts: float = setting(0.0, "share of episodes that start along a route", 0, 1,
                                  retired=True)
    rewind_starts: float = setting(0.0, "share of episodes that start just before a recent "
                                   "failure", 0, 1, retired=True)
    # fmt: on

    @property
    def frame_shape(self) -> tuple[int, int, int]:
        return self.frame_size, self.frame_size, self.frame_stack

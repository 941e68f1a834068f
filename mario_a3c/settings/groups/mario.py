"""The settings that only NES games read."""

from dataclasses import dataclass
from typing import Any

from mario_a3c.settings.conditions import (
    Condition,
    Requirement,
    a_reward,
    read_by_the_game,
)
from mario_a3c.settings.fields import setting
from mario_a3c.settings.groups.game import GameSettings

STICKY_FRAMES = 0.25  # of the protocol by which an agent is scored

# Help that a training run on Mario's stages may have, and a score never has.
SHAPING_SETTINGS = ("clear_bonus", "death_penalty", "maze_help")
COACHING_SETTINGS = ("varied_starts", *SHAPING_SETTINGS)

_WITH_START = ("general", "with-select", "every")  # the choices of `actions` for any NES game
_STAGES = "Mario's stages"
_GAME_REWARD = Condition(lambda run: run.config.reward == "game", "with reward {config.reward}")
_READS_MEMORY = a_reward("{name} must read Mario's memory")
_TELLS_PROGRESS = a_reward("{name} tells how the game is going")
_TILES_HAVE_A_REWARD = Requirement(
    lambda config: config.observation != "tiles" or config.reward != "none",
    "tiles are read from Mario's memory, so they need a reward",
    "reward",
)
_A_WAY_IN = Condition(
    lambda run: not run.game.is_unknown or run.config.can_pass_a_title,
    "on {game.short_id}, where {config.actions} has no Start to pass the title with",
)


def _read_presses(name: str, value: Any) -> str:
    """`RomGame.check` reads each press."""
    return " ".join(str(value).split())


@dataclass(frozen=True, kw_only=True)
class MarioSettings(GameSettings):
    """Mario, and other NES games"""

    # fmt: off
    emulator: str = setting("builtin", "the NES that runs the game", "builtin", "nes-py",
                            applies=[read_by_the_game("emulator")])
    actions: str = setting("simple", "the NES button combinations on offer",
                           "few", "right-only", "simple", "complex", "paper", *_WITH_START,
                           fixed=True, applies=[read_by_the_game("actions"), _A_WAY_IN])
    lead_in: str = setting("", "a ROM: presses from power-on until the agent takes over, such as "
                           "'noop*60 start*2'", read=_read_presses, off="",
                           applies=[read_by_the_game("lead_in")])
    observation: str = setting("pixels", "what the agent sees: the screen, a square of it that "
                               "follows Mario, or a grid around him that is read from RAM",
                               "pixels", "closeup", "tiles", fixed=True,
                               needs="Super Mario Bros. and Lost Levels",
                               requires=[_TILES_HAVE_A_REWARD])
    sticky_frames: float = setting(0.0, "chance, on each frame, that the buttons of the frame "
                                   "before stay down", 0, 1, needs="NES games")
    stall_steps: int = setting(150, "with game reward, cut a training episode after so many "
                               "steps without progress; 0 never", 0, 10**9,
                               applies=[read_by_the_game("stall_steps"), _GAME_REWARD])
    varied_starts: bool = setting(False, "start training episodes as the whole game may: big or "
                                  "small, at the midway point, and with other dice", needs=_STAGES,
                                  requires=[_READS_MEMORY])
    clear_bonus: float = setting(0.0, "added in training to the reward for a clear", 0, 1000,
                                 needs=_STAGES, requires=[_TELLS_PROGRESS])
    death_penalty: float = setting(0.0, "taken in training from the reward for a death", 0, 1000,
                                   needs=_STAGES, requires=[_TELLS_PROGRESS])
    maze_help: bool = setting(False, "in training, count a warp or a wrong turn as a death",
                              needs=_STAGES, requires=[_TELLS_PROGRESS])
    # fmt: on

    @property
    def can_pass_a_title(self) -> bool:
        """Whether a game that is played from power-on can get to its first stage."""
        return self.actions in _WITH_START or bool(self.lead_in)


def describe_protocol(sticky_frames: float) -> str:
    return f"sticky frames {sticky_frames:g}" if sticky_frames else "no sticky frames"

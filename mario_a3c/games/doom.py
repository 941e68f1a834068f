"""The mazes of the ICM paper: ViZDoom's "my way home", from any start or from a far one."""

import importlib
import importlib.util
import os
import tempfile
import weakref
from pathlib import Path
from typing import Any

import cv2
import gymnasium as gym
import numpy as np

from mario_a3c import wrappers
from mario_a3c.errors import InputError, RunError
from mario_a3c.games import orphans, registry
from mario_a3c.games.batch import Batch, EnvBatch
from mario_a3c.games.filming import FrameListener
from mario_a3c.games.game import Game, with_inner_wrapper
from mario_a3c.settings.groups.game import GameSettings
from mario_a3c.wrappers.base import Options, Reset, Step

# x, y and degrees. The dense maze keeps the map's own random starts.
STARTS = {"doom-dense": None, "doom-sparse": (240, -176, 0), "doom-very-sparse": (544, -672, 180)}

_TICS = 2100  # Doom's frames in an episode, by the map's own settings
_SQUARE = 32  # the side of a place, for coverage. It is the player's width
_BUTTONS = ("TURN_LEFT", "TURN_RIGHT", "MOVE_FORWARD", "TURN_LEFT_RIGHT_DELTA")
# Each action's value for each button. The last button only serves to face the right way at a start.
_PRESSES = ([0, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0])
# Unless its settings have these sections, Doom makes a folder in the current one, or fails.
_CONFIG = "".join(f"[{game}.AutoExec]\n" for game in ("Doom", "Heretic", "Hexen", "Strife", "Chex"))


def _started_engine(vizdoom: Any, config: Path) -> Any:
    engine = vizdoom.DoomGame()
    engine.load_config(os.path.join(vizdoom.scenarios_path, "my_way_home.cfg"))
    engine.set_window_visible(False)
    engine.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
    engine.set_screen_format(vizdoom.ScreenFormat.RGB24)
    engine.set_available_buttons([getattr(vizdoom.Button, name) for name in _BUTTONS])
    engine.set_living_reward(0)
    engine.add_game_args("+sv_cheats 1")  # for `warp`
    config.write_text(_CONFIG)
    engine.set_doom_config_path(str(config))
    engine.init()
    orphans.watch("vizdoom")
    return engine


def _shut_down(engine: Any, folder: tempfile.TemporaryDirectory[str]) -> None:
    engine.close()  # which saves its settings in the folder
    folder.cleanup()


class Maze(gym.Env):
    """A step is one tic, and shows gray uint8 [120, 160]. The armour at the goal pays 1."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 35}  # noqa: RUF012
    action_names = ("nothing", "left", "right", "forward")

    def __init__(self, name: str, on_frame: FrameListener | None = None) -> None:
        self.observation_space = gym.spaces.Box(0, 255, (120, 160), np.uint8)
        self.action_space = gym.spaces.Discrete(len(_PRESSES))
        self.render_mode = "rgb_array"
        self._start = STARTS[name]
        self._on_frame = on_frame
        self._vizdoom = importlib.import_module("vizdoom")
        folder = tempfile.TemporaryDirectory(prefix="mario-a3c-doom-")
        self._engine = _started_engine(self._vizdoom, Path(folder.name, "doom.ini"))
        self._shut_down = weakref.finalize(self, _shut_down, self._engine, folder)

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        super().reset(seed=seed)
        self._engine.set_seed(int(self.np_random.integers(2**31)))
        self._engine.new_episode()
        if self._start:
            x, y, degrees = self._start
            self._engine.send_game_command(f"warp {x} {y}")
            self._engine.make_action([0, 0, 0, self._variable("ANGLE") - degrees])
        return self._look()

    def step(self, action: int) -> Step:
        return self.hold(action, 1)

    def hold(self, action: int, frames: int) -> Step:
        """Repeat the action. Unless a watcher wants each frame, Doom draws only the last."""
        tics_by_call = [1] * frames if self._on_frame else [frames]
        reward = 0.0
        for tics in tics_by_call:
            try:
                reward += self._engine.make_action(_PRESSES[action], tics)
            except self._vizdoom.ViZDoomUnexpectedExitException as error:
                raise RunError("Doom's process has ended") from error
            observation, info = self._look()
            if self._on_frame:
                self._on_frame(self._screen.copy())
            is_over = self._engine.is_episode_finished()
            if is_over:
                break
        has_arrived = reward > 0
        return observation, reward, has_arrived, is_over and not has_arrived, info

    def render(self) -> Any:
        return self._screen

    def close(self) -> None:
        self._shut_down()

    def _look(self) -> Reset:
        if state := self._engine.get_state():  # the end of an episode has no picture
            self._screen = state.screen_buffer
        x = self._variable("POSITION_X")
        y = self._variable("POSITION_Y")
        info = {"x": x, "y": y, "place": (int(x // _SQUARE), int(y // _SQUARE))}
        return cv2.cvtColor(self._screen, cv2.COLOR_RGB2GRAY), info

    def _variable(self, name: str) -> float:
        return self._engine.get_game_variable(getattr(self._vizdoom.GameVariable, name))


class _ShortFirstEpisode(gym.Wrapper):
    """Truncate the first episode after so many steps. With 0, none is truncated."""

    def __init__(self, env: gym.Env, steps: int) -> None:
        super().__init__(env)
        self._limit = steps
        self._steps = 0

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._steps += 1
        if terminated or truncated:
            self._limit = 0
        return observation, reward, terminated, truncated or self._steps == self._limit, info


class DoomGame(Game):
    """The ids in `STARTS`: the mazes of Pathak et al. 2017."""

    def __init__(self, env_id: str) -> None:
        super().__init__(env_id.lower())

    @classmethod
    def claims(cls, env_id: str) -> bool:
        return env_id.lower() in STARTS

    def training_batch(self, settings: GameSettings, size: int) -> Batch:
        """Stagger the games. Nearly every episode runs out of time, so they would stay in step."""
        full_length = _TICS // settings.frame_skip
        lengths = np.linspace(0, full_length, size, endpoint=False, dtype=int).tolist()
        return EnvBatch([_ShortFirstEpisode(self.make_env(settings), steps) for steps in lengths])

    def _paced_env(self, settings: GameSettings, on_frame: FrameListener | None) -> gym.Env:
        if not importlib.util.find_spec("vizdoom"):
            raise InputError(f"{self.id} needs ViZDoom; run: {registry.install_command('doom')}")
        maze = with_inner_wrapper(Maze(self.id, on_frame), settings)
        return wrappers.FrameSkip(maze, settings.frame_skip)

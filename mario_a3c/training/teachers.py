"""The agent that `--teacher` names: whether it can teach this student, and what it is shown."""

import dataclasses
from typing import TYPE_CHECKING

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.games.batch import Batch
from mario_a3c.games.families import find_game
from mario_a3c.games.game import Game
from mario_a3c.games.spaces import Spaces
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.settings.config import Config
from mario_a3c.storage.agent_file import Checkpoint, read_checkpoint
from mario_a3c.storage.library import find_checkpoint
from mario_a3c.storage.run_directory import RunDirectory

if TYPE_CHECKING:
    from mario_a3c.learners.teaching import Teacher


def find_teacher(config: Config, spaces: Spaces, run: RunDirectory | None) -> Checkpoint | None:
    """A run keeps a copy, which serves for as long as the setting stays as it is."""
    if not config.teacher:
        return None
    is_kept = run and run.is_run and run.teacher.exists()
    if run and is_kept and run.settings()["teacher"] == config.teacher:
        teacher = read_checkpoint(run.teacher)
    else:
        teacher = find_checkpoint(config.teacher).without_optimizer()
    if teacher.config.has_options or spaces.continuous:
        raise InputError("a teacher needs discrete actions, and no options")
    if teacher.config.encoder:  # only the student's own is at hand
        own = parts.with_own_code(teacher.config, {"encoder": config.encoder})
        teacher = dataclasses.replace(teacher, config=own)
        parts.find("encoder", teacher.config.encoder)
    for name in ("actions", "frame_skip", *(() if teacher.spaces.planes else ("observation",))):
        if (theirs := getattr(teacher.config, name)) != getattr(config, name):
            raise InputError(f"the teacher has {name} = {theirs}, so its student needs the same")
    has_tiles = teacher.spaces.planes and find_game(config.env).has_tiles
    if teacher.spaces != spaces and not (has_tiles and not config.wrapper):
        raise InputError(
            f"a teacher must see tiles, or what its student sees; this one has {teacher.spaces}, "
            f"and the student {spaces}"
        )
    return teacher


def build_teacher(
    agent: Checkpoint, game: Game, spaces: Spaces, games: Batch
) -> tuple["Teacher", Batch]:
    """Return the teacher, and the games to play so that it sees them."""
    from mario_a3c.learners.teaching import Teacher

    view = games.observations
    if agent.spaces != spaces:
        games, view = game.with_tiles(games)
    return Teacher(NetworkPlayer(agent).policy, view), games

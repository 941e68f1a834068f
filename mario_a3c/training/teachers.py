"""The agent that `--teacher` or `--load` names, and whether a teacher suits its student."""

import dataclasses
import os

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.games.families import find_game
from mario_a3c.games.spaces import Spaces
from mario_a3c.settings.config import Config
from mario_a3c.settings.fields import parse_path
from mario_a3c.storage.agent_file import Checkpoint, read_checkpoint
from mario_a3c.storage.library import find_checkpoint
from mario_a3c.storage.route_file import ROUTE_SUFFIX
from mario_a3c.storage.run_directory import RunDirectory


def find_weights(source: str | os.PathLike[str], purpose: str) -> Checkpoint:
    """Return the agent that a flag such as `--load` names, which must have a network."""
    path = parse_path("the agent", source)
    if path.suffix.lower() == ROUTE_SUFFIX and path.is_file():
        raise InputError(
            f"{source} is a route, which holds only presses; {purpose} needs a trained agent"
        )
    return find_checkpoint(source)


def find_teacher(config: Config, spaces: Spaces, run: RunDirectory | None) -> Checkpoint | None:
    """Return the teacher of a student with these settings and spaces, if it has one."""
    if not config.teacher:
        return None
    if run and _has_a_copy(run, config.teacher):
        teacher = read_checkpoint(run.teacher)
    else:
        teacher = find_weights(config.teacher, "--teacher").without_optimizer()
    if teacher.config.has_options or spaces.continuous:
        raise InputError("a teacher needs discrete actions, and no options")
    if teacher.config.encoder:  # the only code at hand is the student's encoder
        with_code = parts.with_own_code(teacher.config, {"encoder": config.encoder})
        teacher = dataclasses.replace(teacher, config=with_code)
        parts.find("encoder", teacher.config.encoder)
    _check_it_suits(teacher, config, spaces)
    return teacher


def _has_a_copy(run: RunDirectory, teacher: str) -> bool:
    """A run keeps a copy of its teacher, which serves for as long as the setting is the same."""
    return run.has_checkpoint and run.teacher.exists() and run.settings()["teacher"] == teacher


def _check_it_suits(teacher: Checkpoint, student: Config, spaces: Spaces) -> None:
    sees_tiles = teacher.spaces.planes
    shared = ["actions", "frame_skip"]
    if not sees_tiles:
        shared.append("observation")
    for name in shared:
        theirs = getattr(teacher.config, name)
        if theirs != getattr(student, name):
            raise InputError(f"the teacher has {name} = {theirs}, so its student needs the same")
    gets_its_own_view = sees_tiles and find_game(student.env).has_tiles and not student.wrapper
    if teacher.spaces != spaces and not gets_its_own_view:
        raise InputError(
            f"a teacher must see tiles, or what its student sees; this one has {teacher.spaces}, "
            f"and the student {spaces}"
        )

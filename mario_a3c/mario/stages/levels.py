"""The ways to name a Mario stage, and where its ROM is."""

import functools
import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mario_a3c.errors import InputError
from mario_a3c.games import drawings, rom_files
from mario_a3c.games.drawings import Drawing
from mario_a3c.mario.stages.drawn import files
from mario_a3c.mario.stages.hacks import keeps_marios_memory
from mario_a3c.nes.rom_file import RomSource, read_rom

_ID = re.compile(
    # "SuperMarioBros2-1-v0" is World 2-1 of the first game; only "2-1-1" means Lost Levels.
    r"(?:(?:ppaquette/)?SuperMarioBros(?P<lost>2(?=-\w+-\d+-v|-v))?-?)?"
    r"(?:(?P<world>\d{1,4}|[A-Z])-(?P<stage>\d{1,4}))?(?:-?v(?P<version>\d+))?",
    re.IGNORECASE | re.ASCII,
)

_GENERATED_ID = re.compile(r"generated(?:-(?!(?:.*-)?v\d+$)(?P<seed>.*))?", re.IGNORECASE)
# What may follow a user's ROM, as in hack.nes/1-2.
_WHOLE_ROM = "mario"
_IN_A_ROM = re.compile(rf"(?P<rom>.*?)(?:/(?P<part>{_WHOLE_ROM}|\d{{1,4}}-\d{{1,4}}))?", re.DOTALL)

ALL = "all"
LOST_LEVELS = "lost-levels"
GENERATED = "generated"
LOST_PREFIX = "lost-"
# Training never draws a generated stage that scoring can draw.
SCORING_SEEDS = range(100_000)
TRAINING_SEEDS = range(100_000, 2**32)
STAGES_IN_A_WORLD = 4
_ANY_SEED = -1


@dataclass(frozen=True)
class Level:
    """A stage of the game, a generated one or a drawn one. With none of these, the whole game."""

    lost_levels: bool = False
    world: int = 0
    stage: int = 0
    seed: int | None = None  # of a generated stage
    drawing: Drawing | None = None
    own_rom: str = ""  # the id of a user's copy or hack of the game, in place of the installed ROM

    @property
    def game(self) -> "Level":
        """The whole game of the same ROM."""
        return Level(self.lost_levels, own_rom=self.own_rom)

    @property
    def title(self) -> str:
        """Of its ROM, for people."""
        if self.own_rom:
            return rom_files.name_of(self.own_rom)
        return "Lost Levels" if self.lost_levels else "Super Mario Bros."

    @property
    def rom(self) -> RomSource:
        return rom_files.look_up(self.own_rom) if self.own_rom else rom_path(self.lost_levels)

    @property
    def is_original(self) -> bool:
        """Whether it is the ROM's own, and so neither generated nor drawn."""
        return self.seed is None and self.drawing is None

    @property
    def whole_game(self) -> bool:
        return self.world == 0 and self.is_original

    @property
    def last_world(self) -> int:
        """The Lost Levels ROM holds four worlds. Its package lists 13, but the rest are garbage."""
        return 4 if self.lost_levels else 8

    def stage_at(self, world: int, stage: int) -> "Level":
        """Return that stage of the same ROM, or the nearest: a glitch can lead to world 36."""
        world = min(world, self.last_world)
        return Level(self.lost_levels, world, min(stage, STAGES_IN_A_WORLD), own_rom=self.own_rom)

    @property
    def following(self) -> "Level":
        """The stage that this one's flag or axe leads to."""
        if self.stage < STAGES_IN_A_WORLD:
            return self.stage_at(self.world, self.stage + 1)
        return self.stage_at(self.world + 1, 1)

    @property
    def name(self) -> str:
        """For people, such as 1-2, generated-17 or hills."""
        if self.drawing:
            return self.drawing.name
        if self.seed is None:
            return stage_name(self.world, self.stage)
        return GENERATED if self.seed == _ANY_SEED else f"{GENERATED}-{self.seed}"

    @property
    def id(self) -> str:
        """The full `--env`, such as SuperMarioBros-1-2-v0 or hills@3f09c2b1aa."""
        if self.drawing:
            return drawings.id_of([self.drawing])
        if self.seed is not None:
            return self.name
        if self.own_rom:
            return f"{self.own_rom}/{_WHOLE_ROM if self.whole_game else self.name}"
        stage = "" if self.whole_game else f"-{self.name}"
        title = "SuperMarioBros2" if self.lost_levels else "SuperMarioBros"
        return f"{title}{stage}-v0"

    @property
    def short_id(self) -> str:
        """The shortest `--env` that means this level."""
        if self.own_rom:
            return self.title if self.whole_game else f"{self.title}/{self.name}"
        return self.id if self.whole_game or self.lost_levels or self.drawing else self.name


ANY_GENERATED = Level(seed=_ANY_SEED)  # stands for a new stage in each episode
STAGES = [Level(False, world, stage) for world in range(1, 9) for stage in range(1, 5)]
LOST_STAGES = [Level(True, world, stage) for world in range(1, 5) for stage in range(1, 5)]
_GROUPS = {ALL: STAGES, LOST_LEVELS: LOST_STAGES}


def stage_name(world: int, stage: int) -> str:
    return f"{world}-{stage}"


def stage_grid(names: Collection[str]) -> list[list[str]]:
    """Lay stages out with a row for each world, and then the others. A gap is empty text."""
    originals = [level.name for level in STAGES]
    cells = [name if name in names else "" for name in originals]
    cells += [name for name in names if name not in originals]
    firsts = range(0, len(cells), STAGES_IN_A_WORLD)
    rows = [cells[first : first + STAGES_IN_A_WORLD] for first in firsts]
    return [row for row in rows if any(row)]


def _generated_level(env_id: str, seed: str | None) -> Level:
    if seed is None:
        return ANY_GENERATED
    if not re.fullmatch(r"[0-9]{1,10}", seed) or int(seed) >= TRAINING_SEEDS.stop:
        raise InputError(
            f"there is no stage {env_id!r}; a seed is a whole number from 0 to "
            f"{TRAINING_SEEDS[-1]}, as in generated-17"
        )
    return Level(seed=int(seed))


def _rom_and_part(env_id: str) -> tuple[str, str] | None:
    """Split the file or id of a user's ROM from what follows it. Return None for any other env."""
    match = _IN_A_ROM.fullmatch(env_id)
    assert match
    rom = match["rom"]
    if rom_files.is_id(rom) or rom_files.is_file_name(rom):
        return rom, match["part"] or ""
    return None


def _level_in_rom(rom: str, part: str) -> Level | None:
    """A stored id says whether its ROM is Mario, so only a file has to be played to find out."""
    if rom_files.is_id(rom):
        rom_id = rom
        is_mario = bool(part)
    else:
        rom_id = rom_files.open_file(rom)
        is_mario = keeps_marios_memory(rom_files.look_up(rom_id))
    if part and not is_mario:
        raise InputError(f"{rom} is not Super Mario Bros., so it starts only at power-on")
    if not is_mario:
        return None
    game = Level(_lost_levels_digest().startswith(rom_files.digest_of(rom_id)), own_rom=rom_id)
    if part in ("", _WHOLE_ROM):
        return game
    return _checked_stage(game, *part.split("-"))


@functools.cache
def _lost_levels_digest() -> str:
    return read_rom(rom_path(lost_levels=True)).digest


def _checked_stage(game: Level, world: str, stage: str) -> Level:
    world_number = int(world) if world.isdigit() else 0
    if not (1 <= world_number <= game.last_world and 1 <= int(stage) <= STAGES_IN_A_WORLD):
        raise InputError(
            f"there is no stage {world}-{int(stage)}; stages run from 1-1 to {game.last_world}-4"
        )
    return game.stage_at(world_number, int(stage))


def parse_level(env_id: str) -> Level | None:
    """Return the level that this id names, or None if it is not one of Mario's."""
    if in_a_rom := _rom_and_part(env_id):
        return _level_in_rom(*in_a_rom)
    if generated := _GENERATED_ID.fullmatch(env_id):
        return _generated_level(env_id, generated["seed"])
    if re.fullmatch(r"SuperMarioBros2?RandomStages(-v\d+)?", env_id, re.IGNORECASE):
        raise InputError(f"in place of {env_id}, list the stages: --env 1-1,1-2 or --env all")
    if lost := re.fullmatch(rf"{LOST_PREFIX}(\d+-\d+)", env_id, re.IGNORECASE):
        env_id = f"SuperMarioBros2-{lost[1]}-v0"
    match = _ID.fullmatch(env_id)
    if not match or not (match["world"] or "mario" in env_id.lower()):
        return None
    if match["version"] not in (None, "0"):
        raise InputError(f"{env_id!r} does not exist; Mario has only -v0 ids")
    game = Level(lost_levels=bool(match["lost"]))
    return _checked_stage(game, match["world"], match["stage"]) if match["world"] else game


def parse_levels(env_id: str) -> list[Level]:
    """Return the levels of an id, a group or a list of them; none if the game is not Mario."""
    if in_a_rom := _rom_and_part(env_id):
        level = _level_in_rom(*in_a_rom)
        return [level] if level else []
    is_one_file = os.path.exists(env_id)  # a file's name may have a comma
    names = [env_id] if is_one_file else [name.strip() for name in env_id.split(",")]
    drawings.check_count(len(names))
    levels: list[Level | None] = []
    paths = []
    drawn: set[Drawing] = set()
    for name in dict.fromkeys(names):
        if drawings.is_id(name):
            drawn.update(drawings.look_up(name))
        elif files.is_path(name):
            paths.append(name)
        else:
            levels += _GROUPS.get(name.lower()) or [parse_level(name)]
    drawn.update(files.read_drawings(paths))
    drawings.check_count(len(drawn))
    if len({drawing.name for drawing in drawn}) < len(drawn):
        raise InputError(f"two different stages in {env_id!r} have the same name")
    levels += [Level(drawing=drawing) for drawing in drawn]
    known = {level for level in levels if level}
    if len(names) > 1 and (None in levels or any(level.whole_game for level in known)):
        raise InputError(
            f"a list must be of Mario's stages, such as 1-1,1-2 or all,generated; not {env_id!r}"
        )
    return sorted(known, key=_place_in_list)


def _place_in_list(level: Level) -> tuple[Any, ...]:
    """The game's own come first, then generated ones, then drawn ones, with lvl-2 before lvl-10."""
    drawn_name = ""
    if level.drawing:
        drawn_name = re.sub(r"\d+", lambda number: number[0].zfill(10), level.name)
    is_generated = level.seed is not None
    place = (level.lost_levels, level.world, level.stage, level.seed or 0)
    return drawn_name, is_generated, *place, level.name


def short_id(levels: list[Level]) -> str:
    """Return the shortest `--env` for a list: a whole group, or all drawings, get one name."""
    names = {level: level.short_id for level in levels}
    for name, group in _GROUPS.items():
        if names.keys() >= set(group):
            names |= dict.fromkeys(group, name)
    drawn = {level: level.drawing for level in levels if level.drawing}
    if drawn:
        names |= dict.fromkeys(drawn, drawings.id_of(drawn.values()))
    return ",".join(dict.fromkeys(names.values()))


@functools.cache
def rom_path(lost_levels: bool) -> Path:
    """Return the file of one of the two installed games."""
    folder = rom_files.installed_folder()
    if not lost_levels:
        return folder / "super-mario-bros.nes"
    path = folder / "super-mario-bros-lost-levels.nes"
    return path if path.exists() else folder / "super-mario-bros-2.nes"  # its name in 7.x

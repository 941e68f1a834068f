"""An area under construction, from left to right, within what the game can run."""

from collections.abc import Callable, Mapping

from mario_a3c.mario.stages.generator import codes
from mario_a3c.mario.stages.generator.codes import (
    GROUND,
    PAGE,
    Backdrop,
    Block,
    Entrance,
    Kind,
    Scenery,
    Sprite,
    Style,
    Terrain,
)
from mario_a3c.mario.stages.generator.dice import Dice
from mario_a3c.mario.stages.generator.encoding import END_OF_OBJECTS, Area, Entry, position

HARDEST = 100

_COLUMNS = 32 * PAGE
_OBJECTS_AT_ONCE = 3
_SPRITES_AT_ONCE = 5
_MOST_OBJECTS = 96  # of 126, which leaves room for an ending and for page skips
_SPRITE_LIFE = 24  # columns that scroll by while a sprite holds its slot
_PLANT_LEAD = 5  # a plant takes its slot this many columns sooner than other sprites
_MOST_MISFITS = 12  # pieces that did not fit, after which a stretch is full
# The sprites that take more than one of the game's slots.
_SLOTS: dict[int, int] = {
    Sprite.TWO_GOOMBAS: 2,
    Sprite.THREE_GOOMBAS: 3,
    Sprite.TWO_KOOPAS: 2,
    Sprite.THREE_KOOPAS: 3,
    Sprite.LONG_FIRE_BAR: 2,
    Sprite.BOWSER: 2,
}
_BROUGHT_BY_OBJECTS = (Sprite.PLANT, Sprite.SPRING)  # take a slot, but are not listed

Piece = Callable[["Course"], None]


class Course:
    """Pieces build at column `x` and move it on. Each leaves Mario somewhere to stand.

    `difficulty` runs from 0 to `HARDEST`. `world` and `stage` count from 0. A piece need not mind
    the game's limits on objects and sprites, because `attempt` takes back one that passes them.
    """

    def __init__(self, dice: Dice, difficulty: int, world: int, stage: int) -> None:
        self.dice = dice
        self.difficulty = difficulty
        self.world = world
        self.stage = stage
        self.kind = Kind.OVERWORLD
        self.entrance = Entrance.STANDING
        self.clock = 400
        self.backdrop = Backdrop.PLAIN
        self.scenery = Scenery.NONE
        self.style = Style.TREES
        self.enemy_kinds: list[Sprite] = []  # that the pieces draw from
        self.walker_chance = self.scaled(0, 70)  # in percent, between two pieces
        self.spacing = dice.pick((0, 1, 2, 2, 4, 8))  # the most spare columns between them
        self.free_slots = _SPRITES_AT_ONCE
        self.x = 0
        self.goal = 0  # the column of the flag or the axe
        self.floor = GROUND  # the row of the last foothold
        self.runway = PAGE  # and its width
        self.terrain = codes.FIELD
        self._first_page = 0
        self._first_landscape = 0
        self._objects: list[Entry] = []
        self._sprites: list[Entry] = []
        self._required_columns: list[int] = []  # of the sprites that must find a slot
        self._objects_in_column = bytearray(_COLUMNS)
        self._is_over_a_limit = False

    def begin(self, terrain: Terrain, page: int = 0) -> None:
        """Choose the terrain and the page that the area starts with."""
        self.terrain = terrain
        self.floor = terrain[1]
        self._first_page = page
        self._first_landscape = self.scenery << 4 | codes.TERRAINS[terrain]
        self.x = page * PAGE

    def area(self) -> Area:
        """Return what has been built, ready to be encoded."""
        looks = self.entrance, self.backdrop, self.style, self._first_landscape
        sprites = [sprite for sprite in self._sprites if sprite.code not in _BROUGHT_BY_OBJECTS]
        return Area(self.kind, self.clock, *looks, self._first_page, self._objects, sprites)

    def scaled(self, easy: int, hard: int) -> int:
        """Return a number from `easy` to `hard`. Hard stages still have some easy parts."""
        share = self.dice.between(self.difficulty // 4, min(self.difficulty + 25, HARDEST))
        return easy + ((hard - easy) * share + self.dice.below(HARDEST)) // HARDEST

    def sometimes(self, easy: int, hard: int) -> bool:
        """Toss a coin whose odds, in percent, follow the difficulty."""
        return self.dice.chance(easy + (hard - easy) * self.difficulty // HARDEST)

    def put(self, column: int, what: tuple[int, int], size: int = 1, width: int = 1) -> None:
        """Add an object, given as its row and code, that covers `width` columns."""
        row, code = what
        self._objects.append(Entry(column, row, code + size - 1))
        self._is_over_a_limit |= position(column, row) == END_OF_OBJECTS
        for covered in range(column, column + width):
            self._objects_in_column[covered] += 1
            self._is_over_a_limit |= self._objects_in_column[covered] > _OBJECTS_AT_ONCE

    def across(self, column: int, what: tuple[int, int], width: int) -> None:
        """Add an object whose size is its width."""
        self.put(column, what, width, width)

    def pillar(
        self, column: int, top: int, end: int = GROUND, of: Block = Block.STONE_COLUMN
    ) -> None:
        """Add a column of blocks from row `top` down to just above row `end`."""
        self.put(column, (top, of), end - top)

    def pipe(self, column: int, height: int) -> None:
        """Add a pipe on the ground, and count the slot that its plant will take."""
        self.put(column, (GROUND - height, Block.PIPE), height, width=2)
        if self.world or self.stage:  # the game grows no plants in 1-1
            self._sprites.append(Entry(column, GROUND - height, Sprite.PLANT))

    def set_terrain(self, terrain: Terrain, scenery: Scenery | None = None) -> None:
        """Change the ceiling and the floor from `x` on. The game does so one column late."""
        if terrain != self.terrain:
            row, code = codes.NEW_TERRAIN
            shown = self.scenery if scenery is None else scenery
            self.put(self.x - 1, (row, code | shown << 4 | codes.TERRAINS[terrain]))
            self.terrain = terrain

    def set_backdrop(self, column: int, backdrop: Backdrop) -> None:
        row, code = codes.NEW_BACKDROP
        self.put(column, (row, code | backdrop))

    def signal(self, column: int, what: tuple[int, int]) -> None:
        """Add a command, such as to stop scrolling. It moves on if its byte would end the list."""
        if position(column, what[0]) == END_OF_OBJECTS:
            column += 1
        self.put(column, what)

    def stand(self, row: int, width: int) -> None:
        """Move `x` past a foothold of this row and width, which the next jump starts from."""
        self.x += width
        self.floor = row
        self.runway = width

    def enemy(self, column: int, row: int, sprite: Sprite) -> None:
        """Add an enemy, unless the game would drop it: on the first screen, or with no slot."""
        needed = self._slots_used(column - PAGE, column + PAGE) + _SLOTS.get(sprite, 1)
        if column > PAGE and needed <= self.free_slots:
            self._sprites.append(Entry(column, row, sprite))

    def required_sprite(self, column: int, row: int, sprite: Sprite) -> None:
        """Add a sprite that the stage cannot do without."""
        self._sprites.append(Entry(column, row, sprite))
        self._required_columns.append(column)
        self._is_over_a_limit |= column <= PAGE

    def attempt(self, piece: Piece, end: int = _COLUMNS, objects: int = _COLUMNS) -> bool:
        """Add a piece, and take it back if it passes `end` or one of the game's limits."""
        before = {**vars(self), "_objects_in_column": self._objects_in_column.copy()}
        before |= {
            name: before[name].copy() for name in ("_objects", "_sprites", "_required_columns")
        }
        piece(self)
        lacks_a_slot = any(
            self._slots_used(column - _SPRITE_LIFE, column + _PLANT_LEAD) > self.free_slots
            for column in self._required_columns
            if column + _PLANT_LEAD >= before["x"]
        )
        is_too_large = self.x > end or len(self._objects) > objects
        fits = not (self._is_over_a_limit or lacks_a_slot or is_too_large)
        if not fits:
            vars(self).update(before)
        return fits

    def fill(self, pieces: Mapping[Piece, tuple[int, int]], end: int) -> None:
        """Add pieces up to a column. Each has a weight in the easiest stages and in the hardest."""
        bag: list[Piece] = []
        for piece, (easy, hard) in pieces.items():
            weight = easy + ((hard - easy) * self.difficulty + HARDEST // 2) // HARDEST
            liking = self.dice.pick((1, 1, 2, 4))  # so that each stage has its favourite pieces
            bag += [piece] * (max(weight, 0) * liking)
        misfits = 0
        while self.x < end - 4 and misfits < _MOST_MISFITS:
            fits = self.attempt(self.dice.pick(bag), end, _MOST_OBJECTS)
            misfits = 0 if fits else misfits + 1

    def finish(self, ending: Piece) -> None:
        """Add a piece that must fit. The floor goes on until it does."""
        while not self.attempt(ending):
            self.x += 1

    def _slots_used(self, first: int, last: int) -> int:
        """Return how many slots the sprites from column `first` to `last` take."""
        return sum(
            _SLOTS.get(code, 1) for column, _, code in self._sprites if first <= column <= last
        )

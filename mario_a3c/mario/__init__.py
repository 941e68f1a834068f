"""Everything that knows Super Mario Bros. and Lost Levels. Imports point down this list.

gym/        Mario-v0, for other people's learners
game.py     `MarioGame`, through which the rest of the product sees all of this
batch/      many games at once, in compiled code
coaching/   help in training: where episodes start, and shaped rewards
pictures/   maps and endings, for a watcher
search/     finds routes, for `explore`
env.py      one game as a Gymnasium environment, with wrappers.py and lives.py
session.py  how an episode begins and is saved, for both env.py and batch/
views/      what an agent sees; kinds.py is the table of observations
stages/     real, generated and drawn stages, and how to boot into one
rules/      where the game keeps its state, and what a frame earns
"""

from pathlib import Path

SOURCES = Path(__file__).parent  # compiled code is cached until a file in here changes

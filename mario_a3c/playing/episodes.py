"""The one loop that plays episodes: for scores, validation, windows, videos and traces."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mario_a3c.games.batch import Batch
from mario_a3c.games.episodes import Episode
from mario_a3c.playing.player import Choices, Player
from mario_a3c.terminal import warn
from mario_a3c.wrappers.base import Options

# Separate streams of seeds, so that no agent is scored on the episodes that picked it.
EVALUATION = 0
VALIDATION = 1

_NOT_TRAINING = 0xE7A1  # any constant: it keeps these seeds apart from those of training


class Turn(NamedTuple):
    """One step of each of the S games that are still being played, in a batch of B."""

    seen: np.ndarray  # [B, ...]: the observations before the step
    choices: Choices
    rewards: np.ndarray  # [S]
    terminated: np.ndarray  # [S]
    finished: list[Episode]  # each with its number, under "episode"
    numbers: dict[int, int]  # for each slot that was stepped, the number of its episode


def play(
    player: Player,
    games: Batch,
    numbers: Iterable[int],
    seed: int,
    stream: int = EVALUATION,
    goes_on: Callable[[], bool] = lambda: False,
    stages: Sequence[Options] = (None,),
) -> Iterator[Turn]:
    """Play the episodes with these numbers side by side, and yield after every step.

    An episode's seeds come from its number, so it plays the same in a batch of any size. A game
    that has ended is reset only after its last turn has been yielded.

    `goes_on` says that the next episode is not a fresh start, but the game's next life.
    `stages` has the reset options of each stage. The numbers take the stages in turn, and the
    episodes of one such round have the same seeds.
    """
    waiting = iter(numbers)
    playing: dict[int, int] = {}  # the episode's number, by slot
    generators: dict[int, np.random.Generator] = {}
    warned_of: set[str] = set()

    def start_next(slot: int) -> None:
        number = next(waiting, None)
        if number is None:
            return
        round_number, stage = divmod(number, len(stages))
        generator = np.random.default_rng([seed, stream, round_number, _NOT_TRAINING])
        env_seed = int(generator.integers(2**63))
        games.reset(slot, None if goes_on() else env_seed, stages[stage] or player.start_options)
        player.reset(slot, generator)
        playing[slot] = number
        generators[slot] = generator

    for slot in range(len(games)):
        start_next(slot)
    while playing:
        stepped = dict(playing)
        slots = np.array(list(stepped))
        seen = games.observations.copy()
        choices = player.act(seen, slots, games.info)
        rewards, terminated, truncated = games.step(choices.actions, slots)

        ended = slots[terminated | truncated].tolist()
        finished = []
        for slot in ended:
            record = games.episode(slot)
            if record:  # a whole game with lives left has none yet
                places = games.take_coverage([slot]).as_record()
                finished.append({"episode": playing.pop(slot), **record, **places})
            broken = games.not_finite(slot)
            if broken and broken not in warned_of:
                warned_of.add(broken)
                warn(f"the environment's {broken} was not finite, which cut an episode short")
        yield Turn(seen, choices, rewards, terminated, finished, stepped)

        for slot in ended:
            if slot in playing:  # with the next life of a whole game
                games.reset(slot)
                player.reset(slot, generators[slot])
            else:
                start_next(slot)

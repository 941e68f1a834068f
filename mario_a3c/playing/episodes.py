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
EVALUATION, VALIDATION = 0, 1


class Turn(NamedTuple):
    """One step of each game that is still being played."""

    seen: np.ndarray  # before the step, for every slot
    choices: Choices
    rewards: np.ndarray
    terminated: np.ndarray
    finished: list[Episode]  # each with its number, under "episode"


def play(
    player: Player,
    games: Batch,
    numbers: Iterable[int],
    seed: int,
    stream: int = EVALUATION,
    goes_on: Callable[[], bool] = lambda: False,
    stages: Sequence[Options] = (None,),
) -> Iterator[Turn]:
    """Play these episodes side by side. Each has its own seeds, so company does not change it.

    `goes_on` says that the next episode is not a fresh start, but the game's next life.
    With `stages`, each a reset's options, the numbers go round them, and a round shares its seeds.
    """
    waiting, playing = iter(numbers), dict[int, int]()
    generators: dict[int, np.random.Generator] = {}
    warned_of: set[str | None] = {None}

    def start_next(slot: int) -> None:
        if (number := next(waiting, None)) is not None:
            own_number, stage = divmod(number, len(stages))
            generator = generators[slot] = np.random.default_rng([seed, stream, own_number, 0xE7A1])
            env_seed, playing[slot] = int(generator.integers(2**63)), number
            games.reset(
                slot, None if goes_on() else env_seed, stages[stage] or player.start_options
            )
            player.reset(slot, generator)

    for slot in range(len(games)):
        start_next(slot)
    while playing:
        slots, seen = np.array(list(playing)), games.observations.copy()
        choices = player.act(seen, slots, games.info)
        rewards, terminated, truncated = games.step(choices.actions, slots)
        ended = slots[terminated | truncated].tolist()
        records = {slot: games.episode(slot) for slot in ended}
        finished = [
            {"episode": playing.pop(slot), **own, **games.take_coverage([slot]).as_record()}
            for slot, own in records.items()
            if own
        ]
        for broken in {games.not_finite(slot) for slot in ended} - warned_of:
            warned_of.add(broken)
            warn(f"the environment's {broken} was not finite, which cut an episode short")
        yield Turn(seen, choices, rewards, terminated, finished)
        for slot in ended:
            if slot in playing:  # with the next life of a whole game
                games.reset(slot)
                player.reset(slot, generators[slot])
            else:
                start_next(slot)

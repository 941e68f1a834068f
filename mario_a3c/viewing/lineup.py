"""Who is in a film: from what the user named to a match for each player, with its own parts."""

import dataclasses
import os
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.games.episodes import Episode
from mario_a3c.playing.agent import Agent
from mario_a3c.playing.evaluation import by_stage
from mario_a3c.playing.match import NETWORK_PARTS, Match, is_route, prepare
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.settings.fields import parse_path
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.library import RANDOM, find_checkpoint
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.terminal import flag
from mario_a3c.viewing.labels import name_of


class Entrant(NamedTuple):
    """One player of a film."""

    name: str
    match: Match
    age: int | None = None  # in steps, if it is one of a run's ages
    is_young: bool = False  # an age before the run's last, which may stand still for minutes

    @property
    def heading(self) -> str:
        return self.name if self.age is None else f"After {self.age:,} steps"

    @property
    def caption(self) -> str:
        """The player's own, but without an age that the heading gives."""
        caption = self.match.player.caption
        return caption if self.age is None else caption.replace(f"{self.age:,} steps", "trained", 1)


class Lineup(NamedTuple):
    players: list[Entrant]  # who are seen playing
    ghosts: list[Entrant]  # whom each of them races

    def by_stage(self) -> list["Lineup"]:
        """Return the same lineup on each stage of its game in turn."""
        everyone = self.players + self.ghosts
        count = len(self.players)
        lineups = []
        for matches in zip(*(by_stage(entrant.match) for entrant in everyone), strict=True):
            moved = [one._replace(match=m) for one, m in zip(everyone, matches, strict=True)]
            lineups.append(Lineup(moved[:count], moved[count:]))
        return lineups

    def for_users(self, entrant: Entrant, episode: Episode) -> Episode:
        """Return the episode as `record` does, with what tells its player from the others."""
        record = {key: value for key, value in episode.items() if key not in ("episode", "places")}
        if len(self.players) > 1 and any(player.age is None for player in self.players):
            record["agent"] = entrant.name
        if entrant.age is not None:
            record["age"] = entrant.age
        return record


def as_list(given: Any) -> list[Any]:
    """An option that may be repeated is None, one thing, or a list of them."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]


def line_up(
    agent: Any, opponents: Sequence[Any], ghosts: Sequence[Any], options: dict[str, Any]
) -> Lineup:
    """Prepare them all for the same game. `options` are `prepare`'s, and a part may be a list."""
    sources = [agent, *opponents, *ghosts]
    own_options = _deal_options(sources, options)
    host = _host_among(sources)
    matches = {host: prepare(sources[host], **own_options[host])}
    for place, source in enumerate(sources):
        if place != host:
            own_options[place]["env"] = matches[host].game.id
            matches[place] = prepare(source, **own_options[place])
    names = _distinct_names([agent, *opponents]) + _distinct_names(ghosts)
    entrants = [Entrant(name, matches[place]) for place, name in enumerate(names)]
    count = 1 + len(opponents)
    return Lineup(entrants[:count], entrants[count:])


def run_of(source: Any) -> RunDirectory:
    if isinstance(source, str | os.PathLike):
        run = RunDirectory(parse_path("the run", source))
        if run.is_run:
            return run
    raise InputError("a learning film needs a run directory")


def at_ages(entrant: Entrant, run: RunDirectory, shares: Sequence[float]) -> list[Entrant]:
    """Return the run's agent as it was after each share of its steps, youngest first."""
    checkpoints = run.at_ages(shares)
    if len(checkpoints) < 2:
        raise InputError(f"{run.path} has saved only one age so far")
    match = entrant.match
    assert isinstance(match.player, NetworkPlayer)
    ages = []
    for checkpoint in checkpoints:
        with_parts = _with_parts_of(match.player.checkpoint, checkpoint)
        own_match = match._replace(player=NetworkPlayer(with_parts, match.player.greedy))
        is_young = checkpoint is not checkpoints[-1]
        if is_young:  # the archive is as the run left it
            own_match = own_match._replace(archive=None)
        ages.append(Entrant(entrant.name, own_match, checkpoint.step, is_young))
    return ages


def _with_parts_of(named: Checkpoint, younger: Checkpoint) -> Checkpoint:
    """The user's encoder and bonus, which were named for a run, serve at each of its ages."""
    own = {
        kind: getattr(named.config, kind)
        for kind in NETWORK_PARTS
        if isinstance(getattr(named.config, kind), parts.Part)
        and parts.is_users(getattr(younger.config, kind))
    }
    checkpoint = Agent(dataclasses.replace(younger.config, **own), younger).checkpoint
    assert checkpoint
    return checkpoint


def _distinct_names(sources: Sequence[Any]) -> list[str]:
    """Two runs each have a `best.safetensors`, so the second of those is "best (2)"."""
    names = []
    uses = Counter[str]()
    for name in map(name_of, sources):
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return names


def _host_among(sources: Sequence[Any]) -> int:
    """Return whose game all play if none is named: a route's, or else the first agent's."""
    routes = [place for place, source in enumerate(sources) if is_route(source)]
    agents = [place for place, source in enumerate(sources) if source not in (None, RANDOM)]
    return [*routes, *agents, 0][0]


def _deal_options(sources: Sequence[Any], options: dict[str, Any]) -> list[dict[str, Any]]:
    """Return each source's options. One that suits only some of them goes to those alone.

    If it suits nobody, everyone gets it, so that `prepare` treats it as for a single player.
    """
    dealt = [dict(options) for _ in sources]
    has_own_start = [is_route(source) for source in sources]
    has_no_policy = [is_route(source) or source == RANDOM for source in sources]
    for name, is_unsuited in (("noops", has_own_start), ("greedy", has_no_policy)):
        if not all(is_unsuited):
            for place in range(len(sources)):
                if is_unsuited[place]:
                    dealt[place].pop(name, None)
    for kind in parts.KINDS:
        hands = _deal_parts(kind, as_list(options.get(kind)), sources)
        for own, part in zip(dealt, hands, strict=True):
            own[kind] = part
    return dealt


def _deal_parts(kind: str, given: list[Any], sources: Sequence[Any]) -> list[Any]:
    """Return the part of this kind that each source gets, or None.

    A part goes to the agents that were trained with it. One that no agent's file names goes to an
    agent that still lacks its own, since its module may have moved, or else to the first player.
    """
    if not given:
        return [None] * len(sources)
    names = [_name_of_part(kind, part) for part in given]
    needs = [_part_needed_by(source, kind) for source in sources]
    hands: list[Any] = [None] * len(sources)
    spare = list(range(len(given)))
    for place, need in enumerate(needs):
        fitting = [index for index, name in enumerate(names) if need and name == need]
        if fitting:  # two lambdas have the same name, so one that is not yet dealt comes first
            index = next((index for index in fitting if index in spare), fitting[0])
            hands[place] = given[index]
            spare = [other for other in spare if other != index]

    takers = [place for place, need in enumerate(needs) if need and hands[place] is None]
    if hands[0] is None and 0 not in takers:
        takers.append(0)
    if len(spare) > len(takers):
        raise InputError(f"{flag(kind)} {names[spare[-1]]} is for no player of this film")
    for place, index in zip(takers, spare, strict=False):
        hands[place] = given[index]
    return hands


def _name_of_part(kind: str, part: Any) -> str:
    is_built_in = isinstance(part, str) and not parts.is_users(part)
    return part if is_built_in else parts.read_part(kind, part)


def _part_needed_by(source: Any, kind: str) -> str:
    """Return the name of the user's part that it was trained with and has no code for, if any."""
    if isinstance(source, Agent):
        name = getattr(source.config, kind)
    elif isinstance(source, str | os.PathLike) and source != RANDOM and not is_route(source):
        name = getattr(find_checkpoint(source).config, kind)
    else:
        return ""
    return name if parts.is_users(name) and not isinstance(name, parts.Part) else ""

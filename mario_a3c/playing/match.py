"""From what a user names to a player, and the game that it is to play by the protocol."""

import dataclasses
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.games import rom_files
from mario_a3c.games.batch import Batch
from mario_a3c.games.families import find_game
from mario_a3c.games.game import Game
from mario_a3c.games.registry import import_named_module
from mario_a3c.games.routes import Route
from mario_a3c.games.spaces import Spaces
from mario_a3c.playing.agent import Agent, load_agent
from mario_a3c.playing.nearest_place import OpenArchive, archive_of
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.playing.player import OutsidePlayer, Player, RandomPlayer, RoutePlayer
from mario_a3c.settings.config import Config, merged, parse_setting
from mario_a3c.settings.fields import parse_number, parse_path
from mario_a3c.settings.groups.game import PLAY_SETTINGS
from mario_a3c.settings.groups.mario import COACHING_SETTINGS, MarioSettings
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.library import shipped_agents
from mario_a3c.storage.route_file import ROUTE_SUFFIX, read_route
from mario_a3c.terminal import flag

NETWORK_PARTS = ("curiosity", "encoder")  # the kinds of own part that are in an agent, not its game

_MOST_EPISODES = 100_000
_MOST_LIVES = 1000
_FRAMES_AFTER_A_ROUTE = 180  # one that stops short would otherwise idle until the clock ran out

# How an agent was trained must not change its score. So these settings go back to their defaults,
# and no episode is cut short.
_TRAINING_SETTINGS = ("reward", "emulator", "goal_episodes", "sticky", "sticky_frames")
_WITHOUT_TRAINING_AIDS = {
    name: getattr(MarioSettings, name) for name in (*_TRAINING_SETTINGS, *COACHING_SETTINGS)
} | {"episode_steps": 0, "stall_steps": 0}


class Match(NamedTuple):
    """A player, the game that it plays, and that game's settings."""

    player: Player
    game: Game
    settings: MarioSettings
    seed: int = 0
    lives: int = 0  # if an episode is a whole game
    archive: OpenArchive | None = None  # of the run that the player is from, for the panel

    def counting_lives(self, games: Batch) -> Batch:
        return self.game.with_lives(games, self.lives) if self.lives else games


def parse_episodes(episodes: Any) -> int:
    return parse_number("episodes", episodes, int, 1, _MOST_EPISODES)


def prepare(
    source: Any,
    *,
    env: str | None = None,
    seed: int = 0,
    greedy: bool = False,
    lives: int | None = None,
    **asked: Any,
) -> Match:
    """Return the match that a user asks for. Nothing is played, and no network is built yet.

    `source` is an agent's name or path, a route or its path, an object with `reset` and `act`, or
    None for the agent that ships for `env`. `asked` has the user's own parts and settings of the
    game. A setting that is None is left to the evaluation protocol.
    """
    if lives is not None:
        lives = parse_number("lives", lives, int, 1, _MOST_LIVES)
    seed = parse_setting("seed", seed)
    for name in asked.keys() - {*PLAY_SETTINGS, *parts.KINDS}:
        raise TypeError(f"unexpected keyword argument {name!r}")
    asked = {name: value for name, value in asked.items() if value is not None}
    if env is not None:
        env = parse_setting("env", env)
        import_named_module(env)

    if source is None:
        env = env or MarioSettings.env
        source = _shipped_for(find_game(env))
    if is_route(source):
        match = _route_match(source, env, greedy, asked)
    else:
        match = _agent_match(source, env, greedy, asked)
    if lives:
        _check_has_lives(match)
    return match._replace(seed=seed, lives=lives or 0)


def is_route(source: Any) -> bool:
    if not isinstance(source, str | os.PathLike):
        return isinstance(source, Route)
    path = parse_path("the agent", source)
    return path.suffix.lower() == ROUTE_SUFFIX and not path.is_dir()


def input_files(sources: Iterable[Any], env: str | None) -> list[Path]:
    """Return the agents, routes and drawn stages among these that are files or folders."""
    names = [source for source in sources if isinstance(source, str | os.PathLike)]
    if env:
        names += [env, *(name.strip() for name in str(env).split(","))]
    return [Path(path) for path in map(os.path.expanduser, names) if os.path.exists(path)]


def check_fit(checkpoint: Checkpoint, env: str, offered: Spaces) -> None:
    """Refuse a game whose observations or actions are not those that the agent was trained with."""
    if offered != checkpoint.spaces:
        raise InputError(
            f"the agent does not fit {env}: it was trained on {checkpoint.config.env} "
            f"with {checkpoint.spaces}, and this has {offered}"
        )


def _route_match(source: Any, env: str | None, greedy: bool, asked: dict[str, Any]) -> Match:
    route = source if isinstance(source, Route) else read_route(parse_path("the agent", source))
    if env and not find_game(env).has_id(route.env):
        stage = find_game(route.env).short_id
        raise InputError(f"the route is through {stage}; leave out --env")
    config = Config.plain(env=route.env, actions=route.action_set, frame_skip=route.frame_skip)
    game = find_game(env or route.env)
    settings = _by_protocol(game, config, {"sticky_frames": 0} | asked)
    has_no_effect = {kind: kind in asked for kind in NETWORK_PARTS}
    has_no_effect["greedy"] = greedy
    has_no_effect["noops"] = "noops" in asked and settings.noops > 0
    for name, is_asked in has_no_effect.items():
        if is_asked:
            raise InputError(f"a route has its own start and presses; leave out {flag(name)}")
    player = RoutePlayer(route, game.spaces(settings))
    steps = len(route.actions) + _FRAMES_AFTER_A_ROUTE // route.frame_skip
    return Match(player, game, dataclasses.replace(settings, episode_steps=steps))


def _agent_match(source: Any, env: str | None, greedy: bool, asked: dict[str, Any]) -> Match:
    archive = archive_of(source)
    if isinstance(source, str | os.PathLike):
        source = load_agent(source)
    source = _with_own_networks(source, asked)
    config = getattr(source, "config", None)
    if not isinstance(config, Config):
        config = Config.plain()
    game = find_game(env or config.env)
    rom_files.refuse_namesake(config.env, game.id)
    if not game.has_buttons:  # it may wrap Mario and bring his view, so its spaces must decide
        config = dataclasses.replace(config, observation=MarioSettings.observation)
    settings = _by_protocol(game, config, asked)
    player = _player_for(source, game, game.spaces(settings), greedy)
    if archive and find_game(config.env).id != game.id:
        archive = None  # its places are another game's
    return Match(player, game, settings, archive=archive)


def _with_own_networks(source: Any, asked: dict[str, Any]) -> Any:
    """Return the agent with the code of the user's own encoder and bonus, if those were named."""
    own = parts.trust(**{kind: asked[kind] for kind in NETWORK_PARTS if kind in asked})
    if not own:
        return source
    for kind, part in own.items():
        trained_with = getattr(source.config, kind) if type(source) is Agent else ""
        if not parts.is_users(trained_with) or not parts.is_users(part):
            raise InputError(f"{kind} is only for an agent that was trained with one of your own")
    return Agent(dataclasses.replace(source.config, **own), source.checkpoint)


def _by_protocol(game: Game, config: Config, asked: dict[str, Any]) -> MarioSettings:
    """Return the game's settings: the agent's own, then the protocol's, then the user's."""
    chosen = {name: asked[name] for name in PLAY_SETTINGS if name in asked}
    chosen |= parts.trust(**{kind: asked.get(kind) for kind in parts.WRAPPERS})
    changes = merged(_WITHOUT_TRAINING_AIDS, game.protocol, chosen)
    settings = dataclasses.replace(config.game_settings, **changes, env=game.id)
    game.check(settings)
    return settings


def _player_for(source: Any, game: Game, spaces: Spaces, greedy: bool) -> Player:
    if not all(callable(getattr(source, method, None)) for method in ("reset", "act")):
        raise InputError(f"a player needs reset and act methods; {type(source).__name__} lacks one")
    if type(source) is not Agent:  # a subclass may act in a way of its own
        return OutsidePlayer(source, spaces, greedy)
    if not source.checkpoint:
        return RandomPlayer(spaces, greedy)
    if source.config.encoder:
        parts.find("encoder", source.config.encoder)  # refuses now if the user has not named it
    check_fit(source.checkpoint, game.id, spaces)
    return NetworkPlayer(source.checkpoint, greedy)


def _shipped_for(game: Game) -> Path:
    """A shipped agent is named after its environment, without a namespace such as `ALE/`."""
    shipped = shipped_agents()
    name = game.short_id.removeprefix("ALE/")
    if name in shipped:
        return shipped[name]
    if game.default_agent:
        return shipped[game.default_agent]
    game.spaces(Config(env=game.id))  # an unknown env says so first
    raise InputError(f"no agent ships for {game.id}; name one, or train one with that --env")


def _check_has_lives(match: Match) -> None:
    game = match.game
    if not game.is_whole_game:
        raise InputError(f"lives are for a whole game, --env SuperMarioBros-v0; not for {game.id}")
    if match.settings.wrapper:
        raise InputError("lives are counted in the plain game, so it cannot have a wrapper")

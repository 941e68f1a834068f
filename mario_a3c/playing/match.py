"""From what a user names to a player, and the game that it is to play by the protocol."""

import dataclasses
import os
from pathlib import Path
from typing import Any, NamedTuple

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.games.batch import Batch
from mario_a3c.games.families import find_game
from mario_a3c.games.game import Game
from mario_a3c.games.registry import import_named_module
from mario_a3c.games.spaces import Spaces
from mario_a3c.playing.agent import Agent, load_agent
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.playing.player import OutsidePlayer, Player, RandomPlayer, RoutePlayer
from mario_a3c.settings.config import Config, merged, parse_setting
from mario_a3c.settings.fields import parse_number, parse_path
from mario_a3c.settings.groups.game import PLAY_SETTINGS
from mario_a3c.settings.groups.mario import SHAPING_SETTINGS, START_SETTINGS, MarioSettings
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.library import shipped_agents
from mario_a3c.storage.route_file import ROUTE_SUFFIX, read_route

_MOST_EPISODES = 100_000
_MOST_LIVES = 1000
_FRAMES_AFTER_A_ROUTE = 180  # one that stops short would otherwise idle until the clock ran out
_SLIPS = ("sticky", "sticky_frames")
_CUTS = ("episode_steps", "stall_steps")
_FOR_TRAINING_ONLY = {
    name: getattr(MarioSettings, name)
    for name in ("reward", "goal_episodes", *_SLIPS, *START_SETTINGS, *SHAPING_SETTINGS)
} | dict.fromkeys(_CUTS, 0)


class Match(NamedTuple):
    player: Player
    game: Game
    settings: MarioSettings
    seed: int = 0
    lives: int = 0  # if an episode is a whole game

    def counting_lives(self, games: Batch) -> Batch:
        return self.game.with_lives(games, self.lives) if self.lives else games


def parse_episodes(episodes: Any) -> int:
    return parse_number("episodes", episodes, int, 1, _MOST_EPISODES)


def prepare(source: Any, *, lives: int | None = None, **asked: Any) -> Match:
    """`asked` has a user's parts, and settings of the game. None leaves one to the protocol."""
    if lives is None:
        return _prepare(source, **asked)
    lives = parse_number("lives", lives, int, 1, _MOST_LIVES)
    game = (match := _prepare(source, **asked)).game
    if not game.is_whole_game:
        raise InputError(f"lives are for a whole game, --env SuperMarioBros-v0; not for {game.id}")
    if match.settings.wrapper:
        raise InputError("lives are counted in the plain game, so it cannot have a wrapper")
    return match._replace(lives=lives)


def _prepare(
    source: Any,
    /,
    *,
    env: str | None = None,
    seed: int = 0,
    greedy: bool = False,
    **asked: Any,
) -> Match:
    seed = parse_setting("seed", seed)
    own_parts = {kind: asked.pop(kind, None) for kind in parts.KINDS}
    for name in asked.keys() - set(PLAY_SETTINGS):
        raise TypeError(f"unexpected keyword argument {name!r}")
    if env is not None:
        import_named_module(env := parse_setting("env", env))

    def by_protocol(config: Config, **defaults: Any) -> tuple[Game, MarioSettings, Spaces]:
        game = find_game(env or config.env)
        chosen = {name: value for name, value in asked.items() if value is not None}
        chosen |= parts.trust(**{kind: own_parts[kind] for kind in parts.WRAPPERS})
        changes = merged(
            _FOR_TRAINING_ONLY, game.protocol, {"emulator": game.emulator}, defaults, chosen
        )
        game.check(settings := dataclasses.replace(config.game_settings, **changes, env=game.id))
        return game, settings, game.spaces(settings)

    if source is None:
        source = _shipped_for(find_game(env := env or MarioSettings.env))
    if isinstance(source, str | os.PathLike):
        path = parse_path("the agent", source)
        if path.suffix.lower() == ROUTE_SUFFIX and not path.is_dir():
            route = read_route(path)
            if env and find_game(env).id != route.env:
                raise InputError(
                    f"{source} is a route through {find_game(route.env).short_id}; leave out --env"
                )
            own = Config.plain(env=route.env, actions=route.action_set, frame_skip=route.frame_skip)
            game, settings, spaces = by_protocol(own, sticky_frames=0)
            steps = len(route.actions) + _FRAMES_AFTER_A_ROUTE // route.frame_skip
            settings = dataclasses.replace(settings, episode_steps=steps)
            return Match(RoutePlayer(route, spaces), game, settings, seed)
        # The wrappers are for the game that is played, which may not be the agent's own.
        source = load_agent(source, curiosity=own_parts["curiosity"], encoder=own_parts["encoder"])
    config = getattr(source, "config", None)
    game, settings, spaces = by_protocol(config if isinstance(config, Config) else Config.plain())
    return Match(_player_for(source, game, spaces, greedy), game, settings, seed)


def _player_for(source: Any, game: Game, spaces: Spaces, greedy: bool) -> Player:
    if not all(callable(getattr(source, method, None)) for method in ("reset", "act")):
        raise InputError(f"a player needs reset and act methods; {type(source).__name__} lacks one")
    if type(source) is not Agent:
        return OutsidePlayer(source, spaces, greedy)
    if not source.checkpoint:
        return RandomPlayer(spaces, greedy)
    if source.config.encoder:
        parts.find("encoder", source.config.encoder)
    check_fit(source.checkpoint, game.id, spaces)
    return NetworkPlayer(source.checkpoint, greedy)


def _shipped_for(game: Game) -> Path:
    """An agent's name is its environment's, without a namespace such as `ALE/`."""
    if path := shipped_agents().get(game.short_id.removeprefix("ALE/")):
        return path
    if game.default_agent:
        return shipped_agents()[game.default_agent]
    game.spaces(Config(env=game.id))  # an unknown env says so first
    raise InputError(f"no agent ships for {game.id}; name one, or train one with that --env")


def check_fit(checkpoint: Checkpoint, env: str, offered: Spaces) -> None:
    if offered != checkpoint.spaces:
        raise InputError(
            f"the agent does not fit {env}: it was trained on {checkpoint.config.env} "
            f"with {checkpoint.spaces}, and this has {offered}"
        )

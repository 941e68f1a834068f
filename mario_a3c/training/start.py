"""Gives a run its settings, and refuses what cannot work before anything is written."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.games.families import find_game
from mario_a3c.games.game import Game
from mario_a3c.games.registry import import_named_module
from mario_a3c.games.spaces import Spaces
from mario_a3c.machine import usable_memory
from mario_a3c.playing.match import check_fit
from mario_a3c.settings.conditions import Situation
from mario_a3c.settings.config import FIXED_SETTINGS, Config
from mario_a3c.settings.conflicts import KEPT_ON_RESUME, inapplicable, without_effect
from mario_a3c.settings.groups.learner import OPTION_ALGOS
from mario_a3c.settings.groups.network import MOST_WEIGHTS
from mario_a3c.settings.resolve import Request, resolve
from mario_a3c.settings.table import Settings
from mario_a3c.storage.agent_file import Checkpoint

_BYTES_PER_ACTIVATION = 3 * 4  # itself, its gradient, and at times a copy, each a float32


@dataclasses.dataclass(frozen=True)
class Plan:
    """A run that can be trained."""

    config: Config
    spaces: Spaces
    inapplicable: dict[str, str]  # each setting that makes no difference to it, and why
    pointless: list[str]  # those of them that the user asked for
    notices: list[str]  # to tell the user as it starts

    def refuse_pointless(self, also_in: Sequence["Plan"] = ()) -> None:
        """Refuse a setting that was asked for and has no effect, here or in any of `also_in`."""
        for name in self.pointless:
            if all(name in other.inapplicable for other in also_in):
                raise InputError(f"{name} has no effect {self.inapplicable[name]}; leave it out")


def with_typed(request: Request, typed: Settings) -> Request:
    """Add settings from the command line. The user typed them, so their modules are imported."""
    import_named_module(typed.get("env", ""))
    own_parts = parts.trust(**{kind: typed.get(kind) for kind in parts.KINDS})
    return request.with_settings({**typed, **own_parts})


def plan(request: Request, saved: Settings | None, donor: Checkpoint | None) -> Plan:
    """Plan a new run, one that resumes with the `saved` settings, or one that loads `donor`."""
    algo = request.chosen.get("algo")
    if saved and algo in OPTION_ALGOS and algo != saved["algo"]:
        # Said first, because the run's other settings may not go with options either.
        raise InputError(f"the saved run has algo = {saved['algo']}, not {algo}; leave it out")
    resolved = resolve(request, saved, donor.config if donor else None)
    game = find_game(resolved.values["env"])
    values: dict[str, Any] = {**resolved.values, "env": game.id}
    config = Config(**values)
    situation = Situation(config, game, _checked_spaces(config, game))
    unused = without_effect(situation)

    # A preset may be used on another game. What it cannot do there stays out of config.toml.
    undone = {name: resolved.unasked[name] for name in unused if name in resolved.from_preset}
    config = Config(**values | undone)

    # Saying what holds anyway is harmless, as when the command that began a run resumes it.
    anyway = resolved.unasked | (vars(donor.config) if donor else {})
    changed = [name for name, value in request.chosen.items() if value != anyway[name]]
    pointless = [name for name in changed if name in unused]

    notices = [game.rules_note] if game.rules_note else []
    if request.preset and saved:
        notices.append(f"A resumed run keeps its own settings, not the preset {request.preset}'s.")
    elif request.preset and donor:
        notices.append("The loaded agent keeps its own network, whatever the preset's is.")
    return Plan(config, situation.spaces, inapplicable(situation), pointless, notices)


def _checked_spaces(config: Config, game: Game) -> Spaces:
    """Build the game, and return its spaces if these settings can be trained on them."""
    game.check(config)
    if config.reward == "none" and not config.curiosity_weight:
        raise InputError(
            "with no reward and a curiosity_weight of 0, there is nothing to learn from"
        )
    for kind in parts.KINDS:
        name = getattr(config, kind)
        if parts.is_users(name):
            parts.find(kind, name)
    spaces = game.spaces(config)
    if config.has_options and spaces.continuous:
        raise InputError(f"{config.algo} needs discrete actions, and {config.env} has none")
    weights = config.least_weights(spaces.shape)
    if weights > MOST_WEIGHTS:
        raise InputError(
            f"the policy would have over {weights:,} weights, and {MOST_WEIGHTS:,} is the most; "
            "use larger strides or smaller layers"
        )
    _check_memory(config, spaces)
    return spaces


def _check_memory(config: Config, spaces: Spaces) -> None:
    rollout_steps = config.rollout * config.envs_per_thread
    minibatches = 1 if config.has_options else config.minibatches
    update_steps = max(rollout_steps // minibatches, config.envs_per_thread)
    # Curiosity looks at the whole rollout at once.
    input_steps = update_steps if config.curiosity == "none" else rollout_steps
    inputs = input_steps * math.prod(spaces.shape)
    activations = update_steps * config.activations(spaces.shape)
    workers = config.threads if config.backend == "threads" else 1  # Ray's may be elsewhere
    needed = _BYTES_PER_ACTIVATION * workers * (inputs + activations)
    usable = usable_memory()
    if needed > usable:
        raise InputError(
            f"learning would need about {needed / 1e9:,.0f} GB of memory for activations, and "
            f"there are {usable / 1e9:.0f}; use smaller frames or layers, larger strides, or a "
            "lower rollout, envs_per_thread or threads"
        )


def check_compatible(saved: Checkpoint, config: Config, spaces: Spaces, resuming: bool) -> None:
    """Refuse settings that the saved weights do not fit, or that a resumed run must not change."""
    fixed = FIXED_SETTINGS
    if saved.config.has_options or config.has_options:  # only a3c and appo share a network
        fixed = ["algo", *fixed]
    kept = KEPT_ON_RESUME if resuming else ()
    for name in (*fixed, *kept):
        theirs = getattr(saved.config, name)
        ours = getattr(config, name)
        if name in parts.KINDS:
            ours = saved.name_for_part(ours)
        if theirs != ours:
            fix = "leave it out" if name in fixed else "start a new run with --load"
            owner = "run" if resuming else "agent"
            raise InputError(f"the saved {owner} has {name} = {theirs}, not {ours}; {fix}")
    check_fit(saved, config.env, spaces)

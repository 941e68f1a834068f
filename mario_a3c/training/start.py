"""Gives a run its settings, and refuses what cannot work before anything is written."""

import dataclasses
import math
from collections.abc import Sequence

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.games.families import find_game
from mario_a3c.games.spaces import Spaces
from mario_a3c.machine import usable_memory
from mario_a3c.playing.match import check_fit
from mario_a3c.settings.config import FIXED_SETTINGS, Config, Request, defaults_for, resolved_config
from mario_a3c.settings.conflicts import KEPT_ON_RESUME, without_effect
from mario_a3c.settings.groups.learner import OPTION_ALGOS
from mario_a3c.settings.groups.network import MOST_WEIGHTS
from mario_a3c.storage import migrate
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.run_directory import RunDirectory


@dataclasses.dataclass(frozen=True)
class Plan:
    config: Config
    spaces: Spaces
    pointless: dict[str, str]  # each chosen setting that has no effect, and why
    notices: list[str]

    def refuse_pointless(self, also_in: Sequence["Plan"] = ()) -> None:
        for name, reason in self.pointless.items():
            if all(name in other.pointless for other in also_in):
                raise InputError(f"{name} has no effect {reason}; leave it out")


def plan(request: Request, run: RunDirectory | None, donor: Checkpoint | None) -> Plan:
    saved = run.settings() if run and run.is_run else None
    loaded = donor.config if donor else None
    if saved and saved["algo"] != (algo := request.chosen.get("algo")) and algo in OPTION_ALGOS:
        # Said first, because the run's other settings may not go with options either.
        raise InputError(f"the saved run has algo = {saved['algo']}, not {algo}; leave it out")
    config = resolved_config(request, saved, loaded)
    game, spaces = find_game(config.env), checked_spaces(config)
    unused = without_effect(config, game, spaces)
    config = resolved_config(request, saved, loaded, unused)  # so that config.toml is true
    # Saying again what holds anyway is harmless, as when the command that began a run resumes it.
    anyway = saved or defaults_for(game, vars(config)) | (vars(loaded) if loaded else {})
    chosen = {name for name, value in request.chosen.items() if value != anyway[name]}
    notices = []
    if request.preset and saved:
        notices.append(f"A resumed run keeps its own settings, not the preset {request.preset}'s.")
    elif request.preset and loaded:
        notices.append("The loaded agent keeps its own network, whatever the preset's is.")
    return Plan(config, spaces, {name: unused[name] for name in unused if name in chosen}, notices)


def checked_spaces(config: Config) -> Spaces:
    game = find_game(config.env)
    game.check(config)
    if config.reward == "none" and not config.curiosity_weight:
        raise InputError(
            "with no reward and a curiosity_weight of 0, there is nothing to learn from"
        )
    for kind in parts.KINDS:
        if parts.is_users(name := getattr(config, kind)):
            parts.find(kind, name)
    spaces = game.spaces(config)
    if config.has_options and spaces.continuous:
        raise InputError(f"{config.algo} needs discrete actions, and {config.env} has none")
    if (size := config.least_weights(spaces.shape)) > MOST_WEIGHTS:
        raise InputError(
            f"the policy would have over {size:,} weights, and {MOST_WEIGHTS:,} is the most; "
            "use larger strides or smaller layers"
        )
    _check_memory(config, spaces)
    return spaces


def _check_memory(config: Config, spaces: Spaces) -> None:
    """Learning holds each activation, its gradient, and at times a copy, all as float32."""
    steps = config.rollout * config.envs_per_thread
    at_once = steps if config.has_options else steps // config.minibatches
    at_once = max(at_once, config.envs_per_thread)
    inputs = math.prod(spaces.shape) * (at_once if config.curiosity == "none" else steps)
    workers = config.threads if config.backend == "threads" else 1  # Ray's may be elsewhere
    needed = 3 * 4 * workers * (inputs + at_once * config.activations(spaces.shape))
    if needed > (usable := usable_memory()):
        raise InputError(
            f"learning would need about {needed / 1e9:,.0f} GB of memory for activations, and "
            f"there are {usable / 1e9:.0f}; use smaller frames or layers, larger strides, or a "
            "lower rollout, envs_per_thread or threads"
        )


def _fixed(*configs: Config) -> list[str]:
    """a3c and appo train the same network, and each of the others has its own."""
    return ["algo"] * any(config.has_options for config in configs) + FIXED_SETTINGS


def check_compatible(saved: Checkpoint, config: Config, spaces: Spaces, resuming: bool) -> None:
    fixed = _fixed(saved.config, config)
    for name in (*fixed, *(KEPT_ON_RESUME if resuming else ())):
        theirs, ours = getattr(saved.config, name), getattr(config, name)
        if name in parts.KINDS:
            ours = migrate.part_name_in(saved.format_version, ours)
        if theirs != ours:
            fix = "leave it out" if name in fixed else "start a new run with --load"
            owner = "run" if resuming else "agent"
            raise InputError(f"the saved {owner} has {name} = {theirs}, not {ours}; {fix}")
    check_fit(saved, config.env, spaces)

"""`export`: an agent without its optimiser, and a card that says what it is and how it scores."""

import dataclasses
import os
import re
from pathlib import Path

from mario_a3c import parts
from mario_a3c.config import SETTINGS, Config, module_flags
from mario_a3c.errors import InputError
from mario_a3c.playing.agent import load_agent
from mario_a3c.playing.match import Match, parse_episodes, prepare
from mario_a3c.reports.scorecard import STICKY_FRAMES, Table, lineage_table, score_table
from mario_a3c.settings import parse_path
from mario_a3c.storage.agent_file import SUFFIX, Checkpoint, read_checkpoint, write_checkpoint
from mario_a3c.storage.atomic import prepare_output, write_whole
from mario_a3c.terminal import printable, quoted

_MARK = "<!-- Written by mario-a3c export -->"


def export(
    agent: str | os.PathLike[str],
    path: str | os.PathLike[str],
    *,
    env: str | None = None,
    episodes: int = 100,
    seed: int = 0,
    **own_parts: parts.Part,
) -> Path:
    """Write the agent file, and beside it the card, whose path is returned."""
    output, episodes = parse_path("the agent", path), parse_episodes(episodes)
    if output.suffix != SUFFIX:
        raise InputError(f"cannot write {output}: the name must end in {SUFFIX}")
    loaded, card = load_agent(agent, **own_parts), output.with_suffix(".md")
    if not (checkpoint := loaded.checkpoint):
        raise InputError("the random policy has no weights to export")
    _check_nothing_is_lost(output, card)
    match = prepare(loaded, env=env, seed=seed)
    prepare_output(output)
    text = _card(output, checkpoint, match, episodes)
    write_checkpoint(output, checkpoint.without_optimizer())
    write_whole(card, text.encode(errors="replace"))
    return card


def _card(output: Path, agent: Checkpoint, match: Match, episodes: int) -> str:
    config, game = agent.config, match.game
    played = dataclasses.replace(config, env=game.id)
    scoring = f"{printable(quoted(f'./{output.name}'))}{module_flags(played)}"
    if game.id != config.env and not parts.is_users(game.id):
        scoring += f" --env {quoted(game.id)}"
    scoring += f" --episodes {episodes} --seed {match.seed}"
    scoring += f" --sticky-frames {STICKY_FRAMES}" * ("sticky_frames" in game.reads)
    each = " a stage" * bool(game.stages)
    start = ", and started from the weights before it" * (len(agent.lineage) > 1)
    picked = "picked by its score in validation" if agent.score else "not picked by any score"
    paragraphs = [
        f"{_MARK}\n# {_escaped(output.stem)}",
        _escaped(f"{agent.caption}. It plays {config.env}, with {agent.spaces}."),
        "## Scores",
        f"On {_escaped(game.id)}, over {episodes} episodes{each}, with 95% intervals.",
        _markdown(score_table(match, episodes)),
        f"    mario-a3c eval {scoring}",
        "## Lineage",
        "Each run that its weights went through, oldest first.",
        _markdown(lineage_table(agent)),
        f"This checkpoint was {picked}. The last run had these settings{start}:",
        f"    mario-a3c train{module_flags(config)}{_setting_flags(config)}",
    ]
    return "\n\n".join(paragraphs) + "\n"


def _check_nothing_is_lost(output: Path, card: Path) -> None:
    if card.exists() and not card.read_bytes().startswith(_MARK.encode()):
        raise InputError(f"the card would replace {card}, which is not one; choose another name")
    if output.is_file() and (there := read_checkpoint(output)).part("optimizer"):
        raise InputError(f"{output} is a checkpoint of step {there.step:,}; choose another name")


def _setting_flags(config: Config) -> str:
    flags, defaults = "", Config()
    for name in SETTINGS:
        value, flag = getattr(config, name), name.replace("_", "-")
        if (value == getattr(defaults, name) and name != "threads") or parts.is_users(str(value)):
            continue
        if isinstance(value, bool):
            flags += f" --{flag}" if value else f" --no-{flag}"
        else:
            flags += f" --{flag} {quoted(str(value))}"
    return flags


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&!#~]", r"\\\g<0>", printable(text))


def _markdown(table: Table) -> str:
    titles, *rows = ([_escaped(cell) for cell in row] for row in table)
    return "\n".join(f"| {' | '.join(row)} |" for row in (titles, ["---"] * len(titles), *rows))

"""`export`: an agent to give away, and a card that says what it is and how it scores."""

import os
import re
from pathlib import Path

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.games import drawings as drawn_stages
from mario_a3c.playing.agent import load_agent
from mario_a3c.playing.match import Match, parse_episodes, prepare
from mario_a3c.playing.onnx_export import export_onnx
from mario_a3c.reports.anonymous import env_for_command, part_name, without_paths
from mario_a3c.reports.scorecard import Table, lineage_table, protocol, score_table
from mario_a3c.settings.config import Config, flags_for
from mario_a3c.settings.fields import parse_path
from mario_a3c.storage.agent_file import SUFFIX, Checkpoint, checkpoint_bytes
from mario_a3c.storage.library import RANDOM, files_of_agent, find_checkpoint
from mario_a3c.storage.outputs import check_output, write_outputs
from mario_a3c.terminal import flag, printable, quoted

_EPISODES = 100
_EARLIER_AGENT = "EARLIER-AGENT"


def export(
    agent: str | os.PathLike[str],
    path: str | os.PathLike[str],
    *,
    env: str | None = None,
    episodes: int = _EPISODES,
    seed: int = 0,
    sticky_frames: float | None = None,
    **own_parts: parts.Given,
) -> Path:
    """Write an agent without its optimiser or any local path, to give away.

    Args:
        agent: an agent file, a run directory or the name of a shipped agent.
        path: a .safetensors file, which gets a .md card beside it; or an .onnx file.
        env, episodes, seed, sticky_frames: how it is scored for the card, as in `evaluate`.
        own_parts: your own `encoder`, `curiosity`, `wrapper` or `inner_wrapper`, for that score.

    Returns:
        The path of the card, or of the .onnx file.
    """
    output = parse_path("the agent", path)
    episodes = parse_episodes(episodes)
    is_onnx = output.suffix.lower() == ".onnx"
    if output.suffix != SUFFIX and not is_onnx:
        raise InputError(f"cannot write {output}: the name must end in {SUFFIX} or .onnx")
    if agent == RANDOM:
        raise InputError("the random policy has no weights to export")
    stored = find_checkpoint(agent)
    if is_onnx:
        if (env, episodes, str(seed), sticky_frames) != (None, _EPISODES, "0", None):
            raise InputError("an .onnx file has no card, so it takes no options for a score")
        check_output(output, inputs=files_of_agent(agent))
        export_onnx(without_paths(stored), output)
        return output

    # The parts that are named now only serve to score it. The file says what its runs had.
    player = load_agent(agent, **own_parts)
    match = prepare(player, env=env, seed=seed, sticky_frames=sticky_frames)
    card = output.with_suffix(".md")
    for file in (output, card):
        check_output(file, inputs=files_of_agent(agent))
    exported = without_paths(stored.without_optimizer())

    typed_env = None if env is None else os.fspath(env)
    scored_on = env_for_command(match.game.id, typed_env)
    is_own_env = match.game.id == exported.config.env
    trained_on = scored_on if is_own_env else env_for_command(exported.config.env)
    paragraphs = [
        f"# {_escaped(output.stem)}",
        _escaped(f"{exported.caption}. It plays {exported.config.env}, with {exported.spaces}."),
        *_scores_section(output, exported.config, player.config, match, scored_on, episodes),
        *_lineage_section(exported, trained_on, had_paths=exported.config != stored.config),
    ]
    text = "\n\n".join(paragraphs) + "\n"
    write_outputs({output: checkpoint_bytes(exported), card: text.encode(errors="replace")})
    return card


def _scores_section(
    output: Path, trained: Config, scored: Config, match: Match, env: str, episodes: int
) -> list[str]:
    """Score the agent. Return the paragraphs that give the result, and the command to repeat it."""
    text = f"On {match.game.id}: {protocol(match, episodes)}"
    words = ["eval", f"./{output.name}"]
    if match.game.id != trained.env or parts.is_users(match.game.id):
        words += ["--env", env]
    for kind in ("encoder", *parts.WRAPPERS):
        name = part_name(getattr(scored, kind))
        if not name:
            continue
        words += [flag(kind), name]
        if name != getattr(trained, kind):
            text += f" It was scored with {flag(kind)} {name}, which its training did not have."
    words += ["--episodes", str(episodes), "--seed", str(match.seed)]
    if match.game.has_buttons:
        words += ["--sticky-frames", str(match.settings.sticky_frames)]
    table = score_table(match, episodes)
    return ["## Scores", _escaped(text), _markdown(table), _command(words)]


def _lineage_section(agent: Checkpoint, env: str, had_paths: bool) -> list[str]:
    """Return the paragraphs that list its runs, and the command to repeat the last."""
    flags = flags_for(agent.config, agent.spaces)
    words = ["train", *(env if word == agent.config.env else word for word in flags)]
    picked = "picked by its score in validation" if agent.score else "not picked by any score"
    text = f"This checkpoint was {picked}."
    if len(agent.lineage) > 1:
        words += ["--load", _EARLIER_AGENT]
        text += f" {_EARLIER_AGENT} is the agent that the last run started from."
    if had_paths or drawn_stages.ids_in(agent.config.env):
        text += " Files are given by their names alone."
    return [
        "## Lineage",
        "Each run that its weights went through, oldest first.",
        _markdown(lineage_table(agent)),
        f"{text} This command repeats the last run:",
        _command(words),
    ]


def _command(words: list[str]) -> str:
    line = " ".join(map(quoted, words))
    return f"    mario-a3c {printable(line)}"


def _escaped(text: str) -> str:
    """Put a backslash before each character that Markdown would act on."""
    return re.sub(r"[\\`*_\[\]<>|&!#~]", r"\\\g<0>", printable(text))


def _markdown(table: Table) -> str:
    titles, *rows = ([_escaped(cell) for cell in row] for row in table)
    rule = ["---"] * len(titles)
    return "\n".join(f"| {' | '.join(row)} |" for row in (titles, rule, *rows))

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
from mario_a3c.reports.anonymous import part_name, without_paths
from mario_a3c.reports.scorecard import Table, lineage_table, protocol, score_table
from mario_a3c.settings.config import Config, flags_for
from mario_a3c.settings.fields import parse_path
from mario_a3c.storage.agent_file import SUFFIX, Checkpoint, checkpoint_bytes
from mario_a3c.storage.library import RANDOM, find_checkpoint
from mario_a3c.storage.outputs import check_output, write_output
from mario_a3c.terminal import flag, printable, quoted

_EPISODES = 100
_MOST_FILES = 10  # that a command lists; more are given as a folder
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
    """Write the agent file and its card, and return the card's path; or an .onnx file, and its."""
    output, episodes = parse_path("the agent", path), parse_episodes(episodes)
    is_onnx = output.suffix.lower() == ".onnx"
    if output.suffix != SUFFIX and not is_onnx:
        raise InputError(f"cannot write {output}: the name must end in {SUFFIX} or .onnx")
    if agent == RANDOM:
        raise InputError("the random policy has no weights to export")
    if is_onnx:
        if (env, episodes, str(seed), sticky_frames) != (None, _EPISODES, "0", None):
            raise InputError("an .onnx file has no card, so it takes no options for a score")
        check_output(output, inputs=[agent])
        export_onnx(without_paths(find_checkpoint(agent)), output)
        return output
    # The parts that are named now serve to score it. The file says only what its runs had.
    stored, loaded = find_checkpoint(agent), load_agent(agent, **own_parts)
    match = prepare(loaded, env=env, seed=seed, sticky_frames=sticky_frames)
    for file in (output, card := output.with_suffix(".md")):
        check_output(file, inputs=[agent])
    gift = without_paths(stored.without_optimizer())
    paragraphs = [
        f"# {_escaped(output.stem)}",
        _escaped(f"{gift.caption}. It plays {gift.config.env}, with {gift.spaces}."),
        *_scores(output, gift, loaded.config, match, episodes),
        *_lineage(gift, had_paths=gift.config != stored.config),
    ]
    write_output(card, ("\n\n".join(paragraphs) + "\n").encode(errors="replace"))
    write_output(output, checkpoint_bytes(gift))
    return card


def _scores(
    output: Path, gift: Checkpoint, scored: Config, match: Match, episodes: int
) -> list[str]:
    words = ["eval", f"./{output.name}"]
    env, text = match.game.id, protocol(match, episodes)
    if env != gift.config.env or parts.is_users(env):
        words += ["--env", _as_typed(env)]
    for kind in ("encoder", *parts.WRAPPERS):
        if name := part_name(getattr(scored, kind)):
            words += [flag(kind), name]
            if name != getattr(gift.config, kind):
                text += f" It was scored with {flag(kind)} {name}, which its training did not have."
    words += ["--episodes", str(episodes), "--seed", str(match.seed)]
    if match.game.has_buttons:
        words += ["--sticky-frames", str(match.settings.sticky_frames)]
    table = score_table(match, episodes)
    return ["## Scores", _escaped(f"On {env}: {text}"), _markdown(table), _command(words)]


def _lineage(gift: Checkpoint, had_paths: bool) -> list[str]:
    words = ["train", *flags_for(gift.config, gift.spaces)]
    words = [_as_typed(word) if word == gift.config.env else word for word in words]
    picked = "picked by its score in validation" if gift.score else "not picked by any score"
    text = f"This checkpoint was {picked}."
    if len(gift.lineage) > 1:
        words += ["--load", _EARLIER_AGENT]
        text += f" {_EARLIER_AGENT} is the agent that the last run started from."
    if had_paths or drawn_stages.ids_in(gift.config.env):
        text += " Files are given by their names alone."
    return [
        "## Lineage",
        "Each run that its weights went through, oldest first.",
        _markdown(lineage_table(gift)),
        f"{text} This command repeats the last run:",
        _command(words),
    ]


def _as_typed(env: str) -> str:
    """A command needs the files of drawn stages, and not their ids."""
    for drawn_id in drawn_stages.ids_in(env):
        files = [f"{drawing.name}.txt" for drawing in drawn_stages.look_up(drawn_id)]
        env = env.replace(drawn_id, ",".join(files) if len(files) <= _MOST_FILES else "STAGES/")
    return env


def _command(words: list[str]) -> str:
    return f"    mario-a3c {printable(' '.join(map(quoted, words)))}"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&!#~]", r"\\\g<0>", printable(text))


def _markdown(table: Table) -> str:
    titles, *rows = ([_escaped(cell) for cell in row] for row in table)
    return "\n".join(f"| {' | '.join(row)} |" for row in (titles, ["---"] * len(titles), *rows))

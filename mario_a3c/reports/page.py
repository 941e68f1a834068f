"""`report`: one HTML page about runs and agents, or its figure alone, or its curves as a table."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from mario_a3c import parts
from mario_a3c.errors import InputError
from mario_a3c.games.registry import import_named_module
from mario_a3c.reports import charts, curves, markup, sections
from mario_a3c.reports.figure import has_figure, talk_figure
from mario_a3c.reports.runs import Source, Variant, read_variants
from mario_a3c.settings.config import parse_setting
from mario_a3c.settings.fields import parse_path
from mario_a3c.storage.outputs import check_output, write_output

_PAGE_SUFFIXES = (".html", ".htm")
_FIGURE_SUFFIXES = (".png", ".svg")


def report(
    runs: Source | Iterable[Source],
    path: Source | None = None,
    *,
    csv: Source | None = None,
    env: Source | Sequence[Source] | None = None,
    **own_parts: parts.Given,
) -> Path:
    """Write the page (.html) or its figure (.png, .svg) to `path`, and the curves to `csv`.

    `runs` are runs, folders of runs, agents or "random". Each plays its own game, unless `env`
    names another. Those that were trained with parts of your own need them again, to play.
    Return `path`, or else `csv`.
    """
    for name in own_parts.keys() - set(parts.KINDS):
        raise TypeError(f"unexpected keyword argument {name!r}")
    sources = _as_list(runs)
    if not sources:
        raise InputError("a report needs at least one run")
    output = _output_path("the report", path, _PAGE_SUFFIXES + _FIGURE_SUFFIXES)
    table = _output_path("the curves", csv, (".csv",))
    files = [file for file in (output, table) if file]
    if not files:
        raise InputError("name a file to write, with -o or --csv")
    for file in files:
        check_output(file, inputs=sources)
    envs = [parse_setting("env", name) for name in _as_list(env)]
    for name in envs:
        import_named_module(name)

    trusted = parts.trust(**own_parts)
    variants = read_variants(sources, lambda _: trusted)
    if table and not any(variant.runs for variant in variants):
        raise InputError("only a run has curves to write to a CSV file; an agent has none")
    other_game = _other_game(envs, variants)
    if other_game and not output:
        raise InputError(f"the curves are of training, so --env {other_game} needs -o")
    for variant in variants:
        variant.env = other_game
        if other_game and not variant.match:
            raise InputError(f"{variant.name} has no checkpoint to play {other_game} with")

    if output and output.suffix.lower() in _FIGURE_SUFFIXES:
        write_figure(output, variants)
    elif output:
        write_page(output, variants)
    if table:
        curves.write_curves(table, variants)
    return files[0]


def write_figure(path: Path, variants: list[Variant]) -> None:
    write_output(path, charts.encoded(talk_figure(variants), path.suffix[1:].lower()))


def write_page(path: Path, variants: list[Variant], scores: str = "") -> None:
    """Write the HTML page. `scores` is HTML to put under the figure."""
    colours = charts.palette(variants)
    trained = [variant for variant in variants if variant.runs]
    body = markup.chart(talk_figure(variants)) if has_figure(variants) else ""
    body += scores or sections.methods_by_tasks(variants)
    if trained:
        body += sections.training(trained)
        body += sections.more_curves(trained, colours)
    for number, variant in enumerate(variants, 1):
        body += sections.stages(variant) if variant.runs else sections.agent(variant)
        body += sections.stages_found(variant)
        body += sections.maps(variant, colours[variant])
        stem = path.stem if number == 1 else f"{path.stem}-{number}"
        body += sections.options(variant, path.with_name(f"{stem}.npz"))
    write_output(path, markup.document(body))


def _as_list(given: Source | Iterable[Source] | None) -> list[Source]:
    if given is None:
        return []
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def _output_path(what: str, name: Source | None, suffixes: tuple[str, ...]) -> Path | None:
    if name is None:
        return None
    path = parse_path(what, name)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {path}: the name must end in {' or '.join(suffixes)}")
    return path


def _other_game(envs: list[str], variants: list[Variant]) -> str | None:
    """Return the game that all are to play. A variant's own module:Id is only to be imported."""
    own_ids = {variant.config.env.rpartition(":")[2] for variant in variants}
    others = []
    for env in dict.fromkeys(envs):
        module, _, env_id = env.rpartition(":")
        if not (module and env_id in own_ids):
            others.append(env)
    if len(others) > 1:
        raise InputError(
            f"a report plays one --env, not {' and '.join(others)}; list stages with commas"
        )
    return others[0] if others else None

"""Every link, source path and function that the README, the docs and the scripts name is there."""

import ast
import re
import subprocess
import sys

import pytest

from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# CI does not run every script, so nothing else would notice that one names a file that has moved.
SCRIPTS = sorted(path for path in (ROOT / "scripts").iterdir() if path.is_file())
# The docs name a source file from the root, or from inside the package.
BASES = (ROOT, ROOT / "mario_a3c")
SOURCE_FOLDERS = {
    path.name for base in BASES for path in base.iterdir() if (path / "__init__.py").exists()
} | {"benchmarks", "docs", "examples", "scripts", ".ci"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors_of(page):
    """Return the anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def find_source(path):
    return next((base / path for base in BASES if (base / path).exists()), None)


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert not broken


@pytest.mark.parametrize("page", [*PAGES, *SCRIPTS], ids=lambda page: page.name)
def test_source_paths_exist(page):
    paths = re.findall(r"(?<![\w./-])([\w.]+)/([\w./-]*)", page.read_text(encoding="utf-8"))
    ours = [f"{folder}/{rest}".rstrip(".") for folder, rest in paths if folder in SOURCE_FOLDERS]
    assert [path for path in ours if not find_source(path)] == []


def names_in(source):
    """Return the functions, classes and constants that a module or a class defines."""
    names = set()
    for node in source.body:
        if isinstance(node, ast.Assign):
            names.update(map(ast.unparse, node.targets))
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        if isinstance(node, ast.ClassDef):
            names.update(f"{node.name}.{name}" for name in names_in(node))
    return names


def test_the_architecture_names_what_is_in_each_file():
    named = re.findall(r"`([\w.]+)` in `([\w/]+\.py)`", prose_of(ROOT / "docs/architecture.md"))
    assert len(named) > 30
    for name, path in named:
        assert name in names_in(ast.parse(find_source(path).read_text(encoding="utf-8"))), path


def test_the_tables_are_what_the_stored_results_say():
    subprocess.run([sys.executable, ROOT / "benchmarks/publish.py", "--check"], check=True)

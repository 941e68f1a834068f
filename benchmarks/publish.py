"""Measures what has no stored result, and writes the tables of the README and the docs.

Run it on an idle machine. It can be stopped at any time, and resumes. To measure something again,
delete its file in `results/` or in the package's `benchmark/shipped/`, and its folder in `runs/`.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

import harness
from experiments import EXPERIMENTS, PLAYERS
from tables import TABLES

from mario_a3c.benchmark.results import shipped_path
from mario_a3c.benchmark.tasks import FULL, QUICK
from mario_a3c.settings.groups.curiosity import BUILT_IN

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
UNFINISHED = ROOT / "runs/unfinished"

# For each file of results, the scripts that write it.
MEASUREMENTS = {
    **{f"learning/{name}": [f"learning.py {name}"] for name in EXPERIMENTS},
    "exploration": [
        "exploration.py explorer --steps 10M",
        "exploration.py random-play --steps 1M",
        "exploration.py no-archive --steps 1M",
        "exploration.py lost-levels --seeds 0 --steps 5M",
        "exploration.py lost-levels --seeds 1 2 --steps 10M",
    ],
    "stages": ["stages.py"],
    "sequels": ["sequels.py mario-2 --seeds 0 --minutes 8", "sequels.py mario-3 --minutes 3"],
    "scaling": ["scaling.py 2 4 8 16 --seconds 8", "scaling.py 2 --device gpu --seconds 12"],
    **{f"players/{name.replace(' --', '-')}": [f"players.py {name}"] for name in PLAYERS},
    **{name: [f"{name}.py"] for name in ("throughput", "console_speed", "step_profile", "locks")},
}

_TABLE = re.compile(r"(<!-- table: (\w+) -->\n)(?:\|.*\n)*")


def run_script(command: str) -> None:
    script, *arguments = command.split()
    subprocess.run([sys.executable, ROOT / "benchmarks" / script, *arguments], check=True)


def measure_what_is_missing() -> None:
    for name, commands in MEASUREMENTS.items():
        # Some files are filled piece by piece, so one that exists may not be whole.
        unfinished = UNFINISHED / name
        if (harness.RESULTS / f"{name}.json").exists() and not unfinished.exists():
            continue
        unfinished.parent.mkdir(parents=True, exist_ok=True)
        unfinished.touch()
        for command in commands:
            run_script(command)
        unfinished.unlink()


def measure_missing_bonuses() -> None:
    for size, command in ((QUICK, "bonuses.py --quick"), (FULL, "bonuses.py")):
        for name in BUILT_IN:
            if not shipped_path(name, size).exists():
                run_script(f"{command} {name}")


def with_fresh_tables(text: str) -> str:
    """Replace the table under each `<!-- table: NAME -->`."""
    return _TABLE.sub(lambda found: found[1] + harness.markdown(TABLES[found[2]]()), text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only fail if a table is out of date")
    is_check = parser.parse_args().check
    if not is_check:
        measure_what_is_missing()
        measure_missing_bonuses()
        run_script("stages_picture.py")
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        fresh = with_fresh_tables(text)
        if fresh != text and is_check:
            raise SystemExit(f"a table of {page.name} is not what the results say")
        if fresh != text:
            page.write_text(fresh, encoding="utf-8")


if __name__ == "__main__":
    main()

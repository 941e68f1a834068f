"""Finds which drawn stages can be cleared, and scores players on those by the sticky protocol."""

import argparse
import json
from pathlib import Path
from typing import Any

import harness
import scores

from mario_a3c import evaluate
from mario_a3c.mario.search.explorer import Explorer
from mario_a3c.mario.stages.levels import Level, parse_levels, short_id
from mario_a3c.playing.match import prepare
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.settings.groups.mario import STICKY_FRAMES
from mario_a3c.viewing.video import write_video

SEARCH: dict[str, Any] = {"actions": "complex", "frame_skip": 4, "seed": [0]}  # as `explore` has
MOST_ROUNDS = 10_000  # a limit in minutes would depend on the machine
PROTOCOL: dict[str, Any] = {"seed": 7003, "sticky_frames": STICKY_FRAMES}
GIF = Path(__file__).parent.parent / "docs" / "drawn.gif"


def can_be_cleared(level: Level) -> bool:
    explorer = Explorer(level, **SEARCH)
    route = explorer.search(lambda: explorer.rounds < MOST_ROUNDS and not explorer.is_exhausted)
    print(f"{level.name}: {'cleared' if route else 'no route'} after {explorer.rounds} rounds")
    return route is not None


def searched(levels: list[Level], results: Path) -> dict[str, Any]:
    """Return which stages the search cannot clear. It is slow, so a stored answer is reused."""
    asked = {"search": SEARCH | {"most_rounds": MOST_ROUNDS}, "stages": short_id(levels)}
    earlier = json.loads(results.read_text()) if results.exists() else {}
    if all(earlier.get(key) == value for key, value in asked.items()):
        return asked | {"not_cleared": earlier["not_cleared"]}
    return asked | {"not_cleared": [level.name for level in levels if not can_be_cleared(level)]}


def film(stage: Path, path: Path) -> None:
    """Film a small GIF: every fourth frame, up to a moment after the flag."""
    game = WatchedGame(prepare("player-tiles", env=str(stage)))
    frames = list(game.frames(1))
    end = next(number for number, frame in enumerate(frames) if frame.record is frames[-1].record)
    path.unlink(missing_ok=True)  # a checked-out file would not be replaced
    write_video(path, (frame.screen for frame in frames[: end + 80 : 4]), 12)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("agents", nargs="*", default=["player-tiles", "player"])
    parser.add_argument("--episodes", type=int, default=10, help="on each stage")
    parser.add_argument("-o", "--output", type=Path, help="default: in benchmarks/results/drawn/")
    parser.add_argument("--gif", metavar="NAME", help="only film this stage, to docs/drawn.gif")
    options = parser.parse_args()
    if options.gif:
        film(options.folder / f"{options.gif}.txt", GIF)
        return
    path = options.output or harness.RESULTS / f"drawn/{options.folder.resolve().name}.json"
    levels = parse_levels(f"{options.folder}/")
    search = searched(levels, path)
    clearable = [level for level in levels if level.name not in search["not_cleared"]]
    if not clearable:
        raise SystemExit("none of the stages can be cleared")
    asked: dict[str, Any] = PROTOCOL | {"env": short_id(clearable), "episodes": options.episodes}
    players = {}
    for name in options.agents:
        players[name] = scores.published(evaluate(name, **asked))
        players[f"{name} --greedy"] = scores.published(evaluate(name, **asked, greedy=True))
    players["random"] = scores.published(evaluate("random", **asked))
    results = {"machine": harness.machine(), **search, "seed": PROTOCOL["seed"]}
    harness.save(path, results | {"players": players})
    print(f"\n{len(clearable)} of {len(levels)} stages can be cleared.\n")
    harness.print_tables({"Player": name, **scores.cells(score)} for name, score in players.items())


if __name__ == "__main__":
    main()

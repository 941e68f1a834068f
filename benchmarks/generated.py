"""Searches generated stages for a way to the goal, and draws a dozen of them."""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import Any

import cv2
import harness
import numpy as np
from mario_a3c.wrappers.actions import button_bytes

from mario_a3c.games.routes import Route
from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.rules import ram
from mario_a3c.mario.rules.screen import SCREEN_SHAPE, STATUS_BAR_HEIGHT
from mario_a3c.mario.search.explorer import Explorer
from mario_a3c.mario.stages.generator import generate
from mario_a3c.mario.stages.levels import Level, parse_levels

ACTIONS = "complex"
FRAME_SKIP = 4
ROUNDS = 1500
DRAWN_OF_EACH_THEME = 2
SCROLL_LOCK = 0x0723  # set at an exit pipe
PICTURE = Path(__file__).parent.parent / "docs" / "generated.png"


def panorama(route: Route) -> np.ndarray:
    """Stitch the frames along a route. Each column is as it looked just ahead of Mario."""
    mario = MarioEnv(parse_levels(route.env), "builtin")
    buttons = button_bytes(route.action_set)
    mario.reset()
    memory = mario.nes.ram
    height, width = SCREEN_SHAPE
    picture = np.zeros((height - STATUS_BAR_HEIGHT, 32 * width, 3), np.uint8)
    area = ram.area(memory)
    drawn = 0
    end = 0
    for action in route.actions:
        for _ in range(route.frame_skip):
            left = ram.camera_x(memory)  # the screen shows where the camera was one frame ago
            mario.play(buttons[action], 1)
            over = not mario.is_running
            if ram.area(memory) != area:
                area = ram.area(memory)
                drawn = ram.camera_x(memory)
                break  # a cutscene ends its step
            if over or left + width - drawn >= width // 2 or memory[SCROLL_LOCK]:
                start = max(drawn, left)
                end = left + width
                picture[:, start:end] = mario.render()[STATUS_BAR_HEIGHT:, start - left :]
                drawn = end - width // 8
            if over:
                return picture[:, :end]
    raise AssertionError("the route did not end")


def draw(panoramas: list[np.ndarray], path: Path) -> None:
    """Stack them at half size. Dropping pixels keeps the palette, and so the file, small."""
    width = max(picture.shape[1] for picture in panoramas)
    margins = [((0, 12), (0, width - picture.shape[1]), (0, 0)) for picture in panoramas]
    rows = [np.pad(*pair, constant_values=255) for pair in zip(panoramas, margins, strict=True)]
    cv2.imwrite(str(path), np.vstack(rows)[1::2, 1::2, ::-1], [cv2.IMWRITE_PNG_COMPRESSION, 9])


def search(seed: int, rounds: int = ROUNDS) -> tuple[Route | None, Explorer]:
    explorer = Explorer(Level(seed=seed), ACTIONS, FRAME_SKIP, [seed])
    return explorer.search(explorer.for_rounds(rounds)), explorer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stages", type=int, default=200)
    stages: list[dict[str, Any]] = []
    panoramas: dict[str, list[np.ndarray]] = defaultdict(list)
    for seed in range(parser.parse_args().stages):
        stage = generate(seed)
        route, explorer = search(seed)
        if route and len(panoramas[stage.theme]) < DRAWN_OF_EACH_THEME:
            panoramas[stage.theme].append(panorama(route))
        facts = {"theme": stage.theme, "difficulty": stage.difficulty, "length": stage.length}
        stages.append({"seed": seed, **facts, "cleared": bool(route), "rounds": explorer.rounds})
        print(stages[-1], flush=True)
    results = {
        "search": {"actions": ACTIONS, "frame_skip": FRAME_SKIP, "most_rounds": ROUNDS},
        "cleared": sum(row["cleared"] for row in stages),
        "stages": stages,
    }
    harness.save(harness.RESULTS / "generated.json", results)
    draw([picture for theme in sorted(panoramas) for picture in panoramas[theme]], PICTURE)
    print(f"cleared {results['cleared']} of {len(stages)}")


if __name__ == "__main__":
    main()

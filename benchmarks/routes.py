"""Times `mario-a3c explore --env all`, and replays each route that it finds on nes-py."""

import contextlib
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import harness

from mario_a3c.envs import ram as game
from mario_a3c.envs.mario import MarioEnv
from mario_a3c.storage.route_file import Route, read_route
from wrappers.actions import button_bytes


def wins_on_nes_py(route: Route) -> bool:
    buttons = button_bytes(route.action_set)
    with contextlib.closing(MarioEnv(route.level, "nes-py")) as mario:
        mario.start_after(route.waits[0])
        for action in route.actions:
            if any(mario.play(buttons[action], route.frame_skip)[1:]):
                break
        return game.at_goal(mario.nes.ram)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [*harness.COMMAND, "explore", "--env", "all", "--json", "--output", folder]
        start = time.monotonic()
        stages = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["stages"]
        minutes, core_minutes = (time.monotonic() - start) / 60, os.times().children_user / 60
        for found in stages.values():
            path = found.pop("route", None)
            found["wins_on_nes_py"] = bool(path) and wins_on_nes_py(read_route(Path(path)))
    totals = {
        "minutes": minutes,
        "core_minutes": core_minutes,
        **{key: sum(s[key] for s in stages.values()) for key in ("cleared", "wins_on_nes_py")},
    }
    results = {"machine": harness.machine(), **totals, "stages": stages}
    harness.save(harness.RESULTS / "routes.json", results)
    print(totals)


if __name__ == "__main__":
    main()

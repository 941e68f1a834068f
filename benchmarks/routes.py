"""Times `mario-a3c explore --env all`, and replays each route that it finds on nes-py."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import harness
from mario_a3c.games.mario.search.sturdy import play_route

from mario_a3c.storage.route_file import read_route


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [*harness.COMMAND, "explore", "--env", "all", "--json", "--output", folder]
        start = time.monotonic()
        stages = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["stages"]
        minutes, core_minutes = (time.monotonic() - start) / 60, os.times().children_user / 60
        for found in stages.values():
            route = read_route(Path(found.pop("route"))) if found["cleared"] else None
            found["wins_on_nes_py"] = route is not None and play_route(route, 0, "nes-py")[0]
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

"""Every learning experiment, by name, as flags of `mario-a3c compare`."""

from mario_a3c.mario.stages import levels

STAGES = tuple(level.name for level in levels.STAGES)
PLAYERS = (
    *("player-tiles", "player-tiles --greedy", "player", "player --greedy"),
    *("player-curious", "random"),
)
ABLATIONS = {
    "icm": "whole",
    "ablations:RandomEncoder": "with its encoder left random",
    "ablations:NoInverseModel": "without the inverse model",
    "ablations:NoForwardModel": "without the forward model",
    "ablations:NoMemory": "without the memory of the episode",
}

_LAST = "--validate-every 0"  # the last checkpoint is scored, so nothing picks it
_MULTIROOM = f"--env MiniGrid-MultiRoom-N6-v0 --steps 4M {_LAST}"
_CONTROL = "--curiosity none --seeds 0"

# `stages.py` adds the stage.
ON_ONE_STAGE = {
    "default": f"--minutes 5 --threads 2 --seeds 0 {_LAST}",
    "control": f"--minutes 5 --threads 2 --seeds 0 {_LAST} --curiosity none --go-back 0",
}

EXPERIMENTS = {
    "defaults": f"--minutes 1 {_LAST}",
    "no-reward": f"--reward none --minutes 2 {_LAST}",
    "workers": f"--vary threads=2,8 --steps 700k {_LAST}",
    "many-workers": f"--threads 16 --steps 700k {_LAST}",
    "flag": "--reward flag --vary curiosity=icm,none --steps 400k --seeds 0",
    "multiroom": _MULTIROOM,
    "multiroom-none": f"{_MULTIROOM} {_CONTROL}",
    # These two are controls for tasks of the benchmark, which has the runs with curiosity.
    "doorkey-none": f"--env MiniGrid-DoorKey-8x8-v0 --steps 1M {_LAST} {_CONTROL}",
    "doom-none": f"--preset doom --env doom-very-sparse --steps 600k {_LAST} {_CONTROL}",
    "ablations": f"--reward none --steps 100k {_LAST} --vary curiosity={','.join(ABLATIONS)}",
    **{name: f"--preset {name} --seeds 0" for name in ("cartpole", "pendulum")},
}

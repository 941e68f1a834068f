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
_WITH_CURIOSITY = {
    "doom-very-sparse": f"--preset doom --env doom-very-sparse --steps 500k {_LAST}",
    "doorkey": f"--env MiniGrid-DoorKey-8x8-v0 --steps 1M {_LAST}",
    "multiroom": f"--env MiniGrid-MultiRoom-N6-v0 --steps 4M {_LAST}",
}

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
    **_WITH_CURIOSITY,
    **{
        f"{name}-none": f"{flags} --curiosity none --seeds 0"
        for name, flags in _WITH_CURIOSITY.items()
    },
    "doom-sparse": "--preset doom --seeds 0",
    "ablations": f"--reward none --steps 100k {_LAST} --vary curiosity={','.join(ABLATIONS)}",
    "whole-game": "--preset explorer --go-back 0 --threads 3 --seeds 0 --actions complex "
    "--conv-layers 16x4x3,32x3x2,32x3x2 --hidden-size 256 --envs-per-thread 64 --minibatches 4 "
    "--curiosity-update-share 1 --learning-rate 0.0015",
    **{name: f"--preset {name} --seeds 0" for name in ("cartpole", "pendulum")},
}

"""Every learning experiment, by name."""

from typing import NamedTuple

_SHORT = "--steps 300k"  # the budget of every comparison on 1-1
APPO = (
    "--algo appo --no-lstm --envs-per-thread 16 --rollout 32 --epochs 2 --curiosity none "
    "--conv-layers 32x3x2,32x3x2,32x3x2,32x3x2 --validate-every 100k --validate-episodes 20 "
    "--steps 500k"
)
_TRANSFER_STAGES = ("1-2", "1-3")

# Flags of `mario-a3c train`.
TRAINED = {
    "defaults": "",
    "fast": "--preset fast",
    "tiles": "--preset tiles",
    "sturdy": "--preset sturdy --threads 3 --bfloat16",
    "appo": APPO,
    "curious": "--preset curious",
    "icm": "--preset icm",
    "appo-ray": f"{APPO} --backend ray",
    "paper": f"--preset paper {_SHORT}",
    "episodic": f"--preset curious --surprise-power 0 {_SHORT}",
    "icm-episodic": f"--preset curious {_SHORT}",
    "icm-episodic-features": f"--preset curious --novelty-in features {_SHORT}",
    "flag-curious": f"--preset curious --reward flag {_SHORT}",
    "flag-alone": f"--preset curious --reward flag --curiosity none {_SHORT}",
    "noise-icm": "--preset icm --noise 0.4",
    "noise-pixels": "--preset icm --noise 0.4 --curiosity pixels",
    **{
        f"{stage}-{name}": f"--preset curious --env {stage} --steps 100k{load}"
        for stage in _TRANSFER_STAGES
        for name, load in (("tuned", " --load 1-1-curious"), ("scratch", ""))
    },
    "whole-game": "--preset curious --env SuperMarioBros-v0 --episode-steps 0 --minutes 60",
    "cartpole": "--preset cartpole",
    "pendulum": "--preset pendulum",
    "mountain-car": "--preset mountain-car",
    "mountain-car-incurious": "--preset mountain-car --curiosity none",
    "walker": "--preset walker",
    "breakout": "--preset breakout",
}


class Replay(NamedTuple):
    agent: str
    env: str | None = None
    greedy: bool = False
    sticky: float = 0.0
    sticky_frames: float = 0.0


AS_SHIPPED = {
    **{f"{stage}-as-is": Replay("1-1-curious", stage) for stage in _TRANSFER_STAGES},
    "1-1-curious-greedy": Replay("1-1-curious", greedy=True),
    "1-1-curious-sticky": Replay("1-1-curious", sticky=0.25),
    "1-1-curious-frames": Replay("1-1-curious", sticky_frames=0.25),
    "1-1-frames": Replay("1-1", sticky_frames=0.25),
}

# The uniform policy: the preset whose actions and frame skip it has, and a stage if not its own.
RANDOM: dict[str, tuple[str | None, str | None]] = {
    "random": (None, "1-1"),
    "random-14": ("curious", "1-1"),
    "whole-game-random": ("curious", "SuperMarioBros-v0"),
    **{f"{stage}-random": ("curious", stage) for stage in _TRANSFER_STAGES},
    **{
        f"{preset}-random": (preset, None)
        for preset in ("cartpole", "pendulum", "mountain-car", "walker", "breakout")
    },
}

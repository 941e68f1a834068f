"""Every learning experiment, by name, as flags of `mario-a3c compare`."""

WHOLE_GAME = "SuperMarioBros-v0"

_CURIOUS = "--preset curious --threads 2"
_DAZZLED = f"{_CURIOUS} --noise 0.4 --no-blank-static"
_VARIED = "--threads 1 --envs-per-thread 64 --epochs 1 --hidden-size 256 --novelty-in shapes"
_BONUSES = "icm-episodic,episodic,rnd-episodic,counts,icm,e3b,rnd,disagreement,pixels"
_EXPLORER = "--preset explorer --seeds 0"
_AFTER = f"{_EXPLORER} --surprise-power 1.1 --load runs/learning/{{}}/seed=0"
_CAREFUL = (
    "--gamma 0.993 --final-gamma 0.996 --entropy-weight 0.018 --entropy-decay 0.7 "
    "--schedule polynomial"
)
_DOOM = "--preset doom --vary curiosity=counts,none"
_SHORT = "--steps 200k --validate-every 0"  # the last checkpoint is scored, so nothing picks it
_AIMLESS = "--learning-rate 0 --epochs 1 --threads 1 --rollout 8 --episodes 10"
_ELSEWHERE = f"{_CURIOUS} --vary env=1-2,1-3 --steps 100k --validate-every 0 --seeds 0"

EXPERIMENTS = {
    "defaults": "",
    "fast": "--preset fast",
    "tiles": "--preset tiles",
    "sturdy": "--preset sturdy --threads 3 --bfloat16 --seeds 0",
    "curious": f"{_CURIOUS} --bfloat16",
    "bonuses": f"--preset curious --threads 1 --bfloat16 {_SHORT} --episodes 50 "
    f"--vary curiosity={_BONUSES}",
    "icm": "--preset icm --threads 2 --bfloat16",
    "paper": "--preset paper --threads 2 --steps 1.5M --seeds 0",
    "flag": f"{_CURIOUS} {_SHORT} --reward flag --vary curiosity=icm-episodic,none --seeds 0",
    "static": f"{_CURIOUS} --noise 0.4",
    "static-pixels": f"{_CURIOUS} --noise 0.4 --curiosity pixels --seeds 0",
    "static-seen": f"{_DAZZLED} --bfloat16 --vary curiosity=icm-episodic,pixels --seeds 0",
    "static-again": f"{_DAZZLED} --seeds 1,2",
    "static-longer": f"{_DAZZLED} --steps 2M --seeds 0",
    "inverse": f"--preset curious {_SHORT} {_AIMLESS} --vary noise=0,0.4 --seeds 0",
    "tuned": f"{_ELSEWHERE} --load 1-1-curious",
    "scratch": _ELSEWHERE,
    "generated": f"--preset curious {_VARIED} --env generated --curiosity episodic --steps 4M "
    "--validate-every 0 --seeds 0",
    "whole-game": f"{_EXPLORER} --threads 1 --steps 7.5M",
    "further": f"{_AFTER.format('whole-game')} --threads 1 --steps 5.5M",
    "furthest": f"{_AFTER.format('further')} {_CAREFUL} --threads 2 --steps 17M",
    "doom-sparse": _DOOM,
    "doom-very-sparse": f"{_DOOM} --env doom-very-sparse --seeds 0",
    "cartpole": "--preset cartpole --seeds 0",
    "pendulum": "--preset pendulum --seeds 0",
    "mountain-car": "--preset mountain-car --vary curiosity=icm-episodic,none --seeds 0",
    "walker": "--preset walker --seeds 0",
    "breakout": "--preset breakout --seeds 0,1",
}
# Their first seed is scored on the 32 real stages too.
TRANSFERRED = ("curious", "generated")
INVERSE_MODELS = ("inverse", "curious", "static")
MAZES = ("doom-sparse", "doom-very-sparse")

"""Every learning experiment, by name, as flags of `mario-a3c compare`."""

_LAST = "--validate-every 0"  # the last checkpoint is scored, so nothing picks it
_CURIOUS = f"--reward none {_LAST}"
_ABLATIONS = "RandomEncoder", "NoInverseModel", "NoForwardModel", "NoMemory"
_BASELINES = "icm,episodic,pixels,e3b,rnd,disagreement,paper"
_WITH_CURIOSITY = {
    "doom-very-sparse": f"--preset doom --env doom-very-sparse --steps 500k {_LAST}",
    "doorkey": f"--env MiniGrid-DoorKey-8x8-v0 --steps 1M {_LAST}",
    "multiroom": f"--env MiniGrid-MultiRoom-N6-v0 --steps 4M {_LAST}",
}

EXPERIMENTS = {
    "defaults": "--minutes 2",
    "with-and-without": "--minutes 2 --vary curiosity=icm,none",
    "flag": "--reward flag --vary curiosity=icm,none --steps 800k --seeds 0",
    **_WITH_CURIOSITY,
    **{f"{name}-none": f"{flags} --curiosity none" for name, flags in _WITH_CURIOSITY.items()},
    "no-reward": "--reward none --minutes 3",
    "stages": "--vary env=1-2,2-1,4-1 --minutes 5",
    "lstm": f"--vary lstm=true,false --steps 400k {_LAST}",
    "curious": f"{_CURIOUS} --steps 1M",
    "baselines": f"{_CURIOUS} --steps 1M --vary curiosity={_BASELINES}",
    "ablations": f"{_CURIOUS} --steps 200k --vary curiosity=icm,"
    + ",".join(f"ablations:{name}" for name in _ABLATIONS),
    "inverse": f"{_CURIOUS} --steps 200k --learning-rate 0",  # the policy stays uniform
    "static": f"{_CURIOUS} --steps 2M --noise 0.4",
    "video": f"{_CURIOUS} --steps 2M --noise 0.4 --noise-kind video",
    "video-ablations": f"{_CURIOUS} --steps 200k --noise 0.4 --noise-kind video "
    "--vary curiosity=icm,ablations:RandomEncoder,episodic",
    "whole-game": "--preset explorer --go-back 0 --threads 3 --seeds 0",
    "doom-sparse": "--preset doom",
    **{name: f"--preset {name}" for name in ("cartpole", "pendulum")},
}

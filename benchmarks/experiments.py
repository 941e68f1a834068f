"""Every learning experiment, by name."""

_SHORT = "--steps 300k"  # the budget of every comparison on 1-1
_TRANSFER_STAGES = ("1-2", "1-3")

# Flags of `mario-a3c train`.
TRAINED = {
    "defaults": "",
    "fast": "--preset fast",
    "curious": "--preset curious",
    "icm": "--preset icm",
    "fast-ray": "--preset fast --backend ray",
    "paper": f"--preset paper {_SHORT}",
    "episodic": f"--preset curious --surprise-power 0 {_SHORT}",
    "icm-episodic": f"--preset curious {_SHORT}",
    "icm-episodic-features": f"--preset curious --novelty-in features {_SHORT}",
    "flag-curious": f"--preset curious --reward flag {_SHORT}",
    "flag-alone": f"--preset curious --reward flag --curiosity none {_SHORT}",
    "noise-icm": "--preset icm --noise 0.4",
    "noise-pixels": "--preset icm --noise 0.4 --curiosity pixels",
    **{
        f"{stage}-{name}": f"--preset curious --env {stage} --steps 200k{load}"
        for stage in _TRANSFER_STAGES
        for name, load in (("tuned", " --load 1-1-curious"), ("scratch", ""))
    },
    "whole-game": "--preset curious --env SuperMarioBros-v0 --episode-steps 0 --minutes 60",
}

# A shipped agent and a stage.
AS_SHIPPED = {f"{stage}-as-is": ("1-1-curious", stage) for stage in _TRANSFER_STAGES}

# The uniform policy: the preset whose actions and frame skip it has, and a stage.
RANDOM = {
    "random": (None, "1-1"),
    "random-14": ("curious", "1-1"),
    "whole-game-random": ("curious", "SuperMarioBros-v0"),
    **{f"{stage}-random": ("curious", stage) for stage in _TRANSFER_STAGES},
}

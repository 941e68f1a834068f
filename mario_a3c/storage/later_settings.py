"""Each setting that an older file may lack, with the value that does what was done without it."""

REMOVED = ("routes", "imitation_updates", "route_starts", "rewind_starts")

LATER_SETTINGS = {
    "inner_wrapper": "",
    "noise_kind": "static",
    "encoder": "",
    "wrapper": "",
    "observation": "pixels",
    "sticky_frames": 0.0,
    "deep_starts": 0.0,
    "varied_starts": False,
    "clear_bonus": 0.0,
    "death_penalty": 0.0,
    "maze_help": False,
    "entropy_decay": 0.0,
    "final_gamma": 0.0,
    "bfloat16": False,
    "teacher": "",
    "teacher_weight": 4.0,
    "curiosity_critic": False,
    "curiosity_gamma": 0.99,
    "novelty_power": 1.0,
    "novelty_radius": 20.0,
    "self_imitation": 0,
    "boredom": 0.0,
    "endless_curiosity": False,
    "blank_static": False,
}

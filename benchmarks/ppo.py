"""Gives Stable-Baselines3's PPO some minutes on `Mario-v0`, and scores it by the sticky protocol.

Run it on an idle machine, with `.[benchmark]`. PPO has the settings of the example.
"""

import argparse
import time
from typing import Any

import gymnasium as gym
import harness
import numpy as np
import scores
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

from mario_a3c import evaluate


class Player:
    """A Stable-Baselines3 model, as `evaluate` needs it."""

    def __init__(self, model: PPO) -> None:
        self._model = model

    def reset(self) -> None:
        pass

    def act(self, observation: np.ndarray) -> Any:
        return self._model.predict(observation)[0]


def make_mario() -> gym.Env:
    return gym.make("mario_a3c:Mario-v0", stage="1-1", sticky_frames=0.25, stall_steps=150)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=2)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    games = make_vec_env(make_mario, n_envs=16, seed=options.seed)
    settings: Any = {"n_steps": 128, "batch_size": 256, "n_epochs": 4, "ent_coef": 0.01}
    model = PPO("CnnPolicy", games, seed=options.seed, device="cpu", **settings)
    end = time.monotonic() + 60 * options.minutes
    model.learn(10**9, callback=lambda *_: time.monotonic() < end)
    result = {
        "steps": model.num_timesteps,
        **vars(options),
        **scores.published(evaluate(Player(model))),
    }
    harness.save(harness.RESULTS / "ppo.json", result | {"machine": harness.machine()})
    print(result)


if __name__ == "__main__":
    main()

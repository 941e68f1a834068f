"""Train Stable-Baselines3's PPO on World 1-1, and score it.

pip install stable-baselines3
python examples/stable_baselines.py [STEPS]
"""

import sys

import gymnasium as gym
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy


def make_mario() -> gym.Env:
    # Sticky frames keep the agent from learning one sequence of buttons by heart.
    return gym.make("mario_a3c:Mario-v0", stage="1-1", sticky_frames=0.25, stall_steps=150)


if __name__ == "__main__":
    steps = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    games = make_vec_env(make_mario, n_envs=16, seed=0)
    model = PPO(
        "CnnPolicy", games, n_steps=128, batch_size=256, n_epochs=4, ent_coef=0.01, verbose=1
    )
    model.learn(steps)
    mean, deviation = evaluate_policy(model, model.get_env(), 16, deterministic=False)
    print(f"mean return {mean:.1f}, standard deviation {deviation:.1f}")
